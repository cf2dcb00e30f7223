// SPDX-License-Identifier: GPL-2.0-only
/* laws report with several recordings. One that cannot be read does not hold up the others. */
#include <math.h>
#include <stdlib.h>

#include "laws/commands.h"
#include "laws/common/recording_report.h"

static double rank_of(const struct report *report)
{
	double benefit = predictions_nic(&report->predicted)->likely.benefit;

	return isnan(benefit) ? -INFINITY : benefit;
}

static double bound_of(const struct report *report)
{
	return fmax(predictions_nic(&report->predicted)->benefit.high, -INFINITY);
}

/* Hosts whose benefit is unknown come last, by its bound. */
static int by_benefit(const void *left, const void *right)
{
	const struct report *x = *(const struct report *const *)left,
			    *y = *(const struct report *const *)right;

	if (rank_of(x) != rank_of(y))
		return rank_of(x) < rank_of(y) ? 1 : -1;
	return (bound_of(x) < bound_of(y)) - (bound_of(x) > bound_of(y)) ?: (x > y) - (x < y);
}

/* A thousand hosts must not need a thousand times the memory of one. */
static void shrink(struct recording_report *s)
{
	free(s->history.points);
	s->history.points = NULL;
	free(s->evaluation.host.interval.deltas);
	s->evaluation.host.interval.deltas = NULL;
	for (size_t i = 0; i < s->sum.end.nr_rows; i++)
		free(s->sum.end.rows[i].name);
	free(s->sum.end.rows);
	s->sum.end.rows = NULL;
	s->sum.end.nr_rows = 0;
}

enum status report_on_fleet(const struct options *options, struct output *output,
			    struct output *page, struct error *error)
{
	struct recording_report *summaries = must(calloc(options->nr_files, sizeof(*summaries)));
	struct fleet fleet = { must(calloc(options->nr_files, sizeof(const struct report *))) };
	enum status status = STATUS_OK;

	for (size_t i = 0; i < options->nr_files; i++) {
		enum status failure = recording_report_make(&summaries[i], options,
							    options->files[i], NULL, error);

		if (failure) {
			tell_user("laws: ", error->message);
			status = failure;
			continue;
		}
		summaries[i].evaluation.owner.cgroup = summaries[i].query.scope.cgroup;
		shrink(&summaries[i]);
		fleet.hosts[fleet.count++] = summaries[i].evaluation.report;
	}
	qsort(fleet.hosts, fleet.count, sizeof(const struct report *), by_benefit);

	if (fleet.count && options->json)
		json_fleet(output_begin(output), &fleet);
	else if (fleet.count)
		text_fleet(output_begin(output), &fleet, output->style);
	if (fleet.count && page)
		html_fleet(output_begin(page), &fleet);

	for (size_t i = 0; i < options->nr_files; i++)
		recording_report_free(&summaries[i]);
	free(summaries);
	free(fleet.hosts);
	if (!status)
		return STATUS_OK;
	return output_flush(output, error)			      ?:
		       (page ? output_flush(page, error) : STATUS_OK) ?:
									fail(error, status,
									     "%zu of the %zu recordings were left out, for the reasons above",
									     options->nr_files - fleet.count, options->nr_files);
}
