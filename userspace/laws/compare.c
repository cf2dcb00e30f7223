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
	const struct report *r = side->summary.evaluation.report;

	if (!status && (r->measured.traffic != TRAFFIC_ENOUGH || isnan(r->measured.o)))
		return fail(error, STATUS_FAILED, "%.200s has no cost per byte to compare. %.400s",
			    path,
			    r->measured.traffic == TRAFFIC_ENOUGH ?
				    "Its bytes are unknown; 'laws report' says why." :
				    r->advice.verdict);
	return status;
}

static enum status print_comparison(const struct comparison_report *report,
				    const struct options *options, struct output *output,
				    struct error *error)
{
	struct output profile;
	enum status status;

	if (options->json)
		json_comparison(output_begin(output), report);
	else
		text_comparison(output_begin(output), report, output->style);
	if (!options->save)
		return STATUS_OK;

	status = output_open_file(&profile, options->save, error);
	if (status)
		return status;
	change_profile_write(output_begin(&profile), &report->measured.profile);
	return output_close(&profile, STATUS_OK, error);
}

enum status run_compare(const struct options *options, struct output *output, struct error *error)
{
	struct side *sides = must(calloc(2, sizeof(*sides)));
	enum status status = read_side(&sides[0], options, options->files[0], error) ?:
				     read_side(&sides[1], options, options->files[1], error);

	if (!status) {
		struct comparison_report report = { sides[0].summary.evaluation.report,
						    sides[1].summary.evaluation.report };

		comparison_make(&report.measured, &sides[0].run, &sides[1].run,
				options->same_workload);
		comparison_report_advise(&report);
		status = print_comparison(&report, options, output, error);
	}
	recording_report_free(&sides[0].summary);
	recording_report_free(&sides[1].summary);
	free(sides);
	return status;
}
