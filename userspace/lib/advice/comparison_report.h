/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_COMPARISON_REPORT_H
#define LAWS_ADVICE_COMPARISON_REPORT_H

/* The result of "laws compare": the two runs, how they differ, and the verdict on the change. */
#include "advice/report.h"
#include "analysis/comparison.h"
#include "offloads/trial.h"

enum outcome {
	OUTCOME_INCONCLUSIVE,
	OUTCOME_BETTER,
	OUTCOME_WORSE,
};

/* Why a result is inconclusive. */
enum doubt {
	DOUBT_NONE,
	DOUBT_UNKNOWN_MARGIN,
	DOUBT_WIDE_MARGIN,
	DOUBT_NO_DIFFERENCE,
	DOUBT_WORKLOADS,  /* the runs differ in more than the change */
	DOUBT_THROUGHPUT, /* the throughput contradicts the costs */
};

struct comparison_report {
	const struct report *before, *after;
	struct trial trial;
	struct comparison measured;

	enum outcome outcome;
	enum doubt doubt;
	char about_outcome[700], about_prediction[600];
	struct warnings warnings;
};

/* Fills in a report that has only its two runs' reports. */
void comparison_report_make(struct comparison_report *report, const struct run *before,
			    const struct run *after, bool same_workload);

/* The names that JSON uses. The doubt's is NULL if there is none. */
const char *outcome_name(enum outcome outcome);
const char *doubt_name(enum doubt doubt);

#endif /* LAWS_ADVICE_COMPARISON_REPORT_H */
