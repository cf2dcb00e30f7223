/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_RESULT_H
#define LAWS_TRY_RESULT_H

/* Everything that "laws try" shows. */
#include "laws/try/experiment/verdict.h"
#include "laws/try/recipes.h"
#include "output/style.h"

struct trial_result {
	const struct offload_rule *rule;
	struct trial_plan plan;

	/* From the measurement before the trial. */
	double predicted; /* the gain in peak throughput if the CPUs are the limit; may be unknown */
	struct range predicted_range;
	struct sentence no_prediction; /* why it is unknown */
	struct sentence command;       /* that makes the change; may be empty */
	struct change_profile profile; /* without the measured effect */
	double wire_share;

	struct experiment experiment;
	struct trial_verdict verdict;
	bool kept;
};

/* What the trial will change, and for how long. */
void trial_print_plan(FILE *out, const struct trial_result *result, const struct schedule *schedule,
		      bool keep, struct style style);

void trial_print_text(FILE *out, const struct trial_result *result, bool keep, struct style style);
void trial_print_json(FILE *out, const struct trial_result *result);

/* The outcome of --restore. @change is NULL if there was nothing to restore. */
void restoration_print_text(FILE *out, const struct change *change, const char *lost,
			    struct style style);
void restoration_print_json(FILE *out, const struct change *change, const char *lost);

/* A sentence that sets the prediction beside the result. */
struct sentence trial_describe_prediction(const struct trial_result *result);

#endif /* LAWS_TRY_RESULT_H */
