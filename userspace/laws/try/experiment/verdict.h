/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_EXPERIMENT_VERDICT_H
#define LAWS_TRY_EXPERIMENT_VERDICT_H

/* What a finished experiment shows. */
#include "advice/comparison_report.h"
#include "laws/try/experiment/experiment.h"
#include "util/format.h"

struct trial_verdict {
	enum outcome outcome;
	const char *reason; /* a code that json.md lists */
	bool harms_service; /* throughput, retransmissions or the round-trip time are worse */
	bool has_figures;   /* there are enough pairs, and nothing casts doubt on them */
	struct sentence text;

	struct measured_effect effects[NR_METRICS]; /* with 95% confidence */
	double benefit; /* the gain in peak throughput, if the CPUs are the limit */
	struct range benefit_range;
};

void trial_verdict_make(struct trial_verdict *verdict, const struct experiment *experiment,
			const char *title);

/* A value with its unit, such as "9.4 Gb/s". */
struct formatted format_metric(enum metric metric, double value);

/* Such as "+52% (+48% to +57%)". */
struct sentence describe_gain_range(double likely, struct range range);

#endif /* LAWS_TRY_EXPERIMENT_VERDICT_H */
