// SPDX-License-Identifier: GPL-2.0-only
/* laws compare: shows how the cost per byte changed between two recordings. */
#include <math.h>

#include "laws/commands.h"
#include "laws/common/recording_report.h"
#include "store/profile.h"

/* The recording from before the change, or the one from after it. */
struct side {
	struct recording_report recording;
	struct run run;
};

static enum status read_side(struct side *side, const struct options *options, const char *path,
			     struct error *error)
{
	enum status status = recording_report_make(&side->recording, options, path, &side->run,
						   error);
	const struct report *r = side->recording.evaluation.report;

	if (!status && (r->measured.traffic != TRAFFIC_ENOUGH || isnan(r->measured.o)))
		return fail(error, STATUS_FAILED, "%.200s has no cost per byte to compare. %.400s",
			    path,
			    r->measured.traffic == TRAFFIC_ENOUGH ?
				    "Its payload is unknown; run 'laws report' on it to see why." :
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
	status = output_close(&profile, STATUS_OK, error) ?: output_flush(output, error);
	if (!status && report->outcome == OUTCOME_INCONCLUSIVE)
		tell_user(
			"laws: ",
			"the profile was saved, but the result is inconclusive. The profile therefore has no margin of error, and cannot justify buying a card. Repeat the trial before you rely on it.");
	return status;
}

enum status run_compare(const struct options *options, struct output *output, struct error *error)
{
	struct side before = {}, after = {};
	enum status status = read_side(&before, options, options->files[0], error) ?:
				     read_side(&after, options, options->files[1], error);

	if (!status) {
		struct comparison_report report = { before.recording.evaluation.report,
						    after.recording.evaluation.report };

		comparison_report_make(&report, &before.run, &after.run, options->same_workload);
		status = print_comparison(&report, options, output, error);
	}
	recording_report_free(&before.recording);
	recording_report_free(&after.recording);
	return status;
}
