/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_COMPARISON_REPORT_H
#define LAWS_ADVICE_COMPARISON_REPORT_H

/* The result of "laws compare": the two runs, how they differ, and the verdict on the change. */
#include "advice/report.h"
#include "analysis/comparison.h"

struct comparison_report {
	const struct report *before, *after;
	struct comparison measured;
	struct advice advice; /* only the verdict's text and the warnings */
};

/* Fills in the advice, which must be zeroed, from the rest. */
void comparison_report_advise(struct comparison_report *report);

#endif /* LAWS_ADVICE_COMPARISON_REPORT_H */
