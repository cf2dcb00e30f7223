// SPDX-License-Identifier: GPL-2.0-only
/* laws report with several recordings: ranks the hosts. An unreadable recording is skipped. */
#include <math.h>
#include <stdlib.h>

#include "laws/commands.h"
#include "laws/common/recording_report.h"

/* fmax() turns an unknown value, which is NAN, into the lowest one. */
static double benefit_of(const struct report *report)
{
	return fmax(predictions_nic(&report->predicted)->likely.benefit, -INFINITY);
}

static double upper_bound_of(const struct report *report)
{
	return fmax(predictions_nic(&report->predicted)->benefit.high, -INFINITY);
}

/* Hosts whose benefit is unknown come last, in order of its upper bound. */
static int by_benefit(const void *left, const void *right)
{
	const struct report *x = *(const struct report *const *)left,
			    *y = *(const struct report *const *)right;

	return ORDER(benefit_of(y), benefit_of(x))		   ?:
		       ORDER(upper_bound_of(y), upper_bound_of(x)) ?:
								     ORDER(x, y);
}

/* Frees what the fleet table does not use, so that a large fleet fits in memory. */
static void free_details(struct recording_report *s)
{
	free(s->history.points);
	s->history.points = NULL;
	free(s->evaluation.host.interval.deltas);
	s->evaluation.host.interval.deltas = NULL;
	/* This pointed into the rows. */
	s->evaluation.owner.cgroup = s->query.scope.cgroup;
	snapshot_free_rows(&s->sum.end);
}

enum status report_on_fleet(const struct options *options, struct output *output,
			    struct output *page, struct error *error)
{
	struct recording_report *recordings = must(calloc(options->nr_files, sizeof(*recordings)));
	struct fleet fleet = { must(calloc(options->nr_files, sizeof(const struct report *))) };
	enum status status = STATUS_OK;

	for (size_t i = 0; i < options->nr_files; i++) {
		enum status failure = recording_report_make(&recordings[i], options,
							    options->files[i], NULL, error);

		if (failure) {
			tell_user("laws: ", error->message);
			status = failure;
			continue;
		}
		free_details(&recordings[i]);
		fleet.hosts[fleet.count++] = recordings[i].evaluation.report;
	}
	qsort(fleet.hosts, fleet.count, sizeof(const struct report *), by_benefit);

	if (fleet.count && options->json)
		json_fleet(output_begin(output), &fleet);
	else if (fleet.count)
		text_fleet(output_begin(output), &fleet, output->style);
	if (fleet.count && page)
		html_fleet(output_begin(page), &fleet);

	for (size_t i = 0; i < options->nr_files; i++)
		recording_report_free(&recordings[i]);
	free(recordings);
	free(fleet.hosts);
	if (!status)
		return STATUS_OK;
	if (output_flush(output, error) || (page && output_flush(page, error)))
		return STATUS_FAILED;
	return fail(error, status,
		    "%zu of the %zu recordings were skipped because of the errors above",
		    options->nr_files - fleet.count, options->nr_files);
}
