// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "laws/commands.h"
#include "laws/common/recording_report.h"
#include "store/profile.h"

struct side {
	struct recording_report summary;
	struct run run;
};

static enum status read_side(struct side *side, const struct options *options, const char *path,
			     struct error *error)
{
	enum status status = recording_report_make(&side->summary, options, path, &side->run,
						   error);
	const struct report *r = side->summary.analysis.report;

	if (!status && (r->traffic != TRAFFIC_ENOUGH || isnan(r->o)))
		return fail(error, STATUS_FAILED, "%.200s has no cost per byte to compare. %.400s",
			    path,
			    r->traffic == TRAFFIC_ENOUGH ?
				    "Its bytes are unknown; 'laws report' says why." :
				    r->verdict);
	return status;
}

static enum status print_change(const struct change *change, const struct options *options,
				struct output *output, struct error *error)
{
	struct output profile;
	enum status status;

	if (options->json)
		json_change(output_begin(output), change);
	else
		text_change(output_begin(output), change, output->style);
	if (!options->save)
		return STATUS_OK;

	status = output_open_file(&profile, options->save, error);
	if (status)
		return status;
	change_profile_write(output_begin(&profile), &change->profile);
	return output_close(&profile, STATUS_OK, error);
}

enum status run_compare(const struct options *options, struct output *output, struct error *error)
{
	struct side *sides = must(calloc(2, sizeof(*sides)));
	enum status status = read_side(&sides[0], options, options->files[0], error) ?:
				     read_side(&sides[1], options, options->files[1], error);
	struct change change;

	if (!status) {
		change_make(&change, &sides[0].run, &sides[1].run, options->same_workload);
		status = print_change(&change, options, output, error);
	}
	recording_report_free(&sides[0].summary);
	recording_report_free(&sides[1].summary);
	free(sides);
	return status;
}
