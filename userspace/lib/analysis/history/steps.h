/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_HISTORY_STEPS_H
#define LAWS_ANALYSIS_HISTORY_STEPS_H

/* Private to this folder: the steps of history_finish(), and the statistics that they share. */
#include "analysis/history/history.h"

void find_busy_intervals(struct history *h);
double peak_bytes(const struct history *h); /* per second, in the chosen intervals */
void fit_background(struct history *h);
void find_margins(struct history *h);

/* One figure from each of several intervals. Starts zeroed. */
struct sample {
	struct sample_value {
		float value, seconds;
	} * values;
	size_t count;
	double seconds;
	bool sorted;
};

/* An unknown value is left out. */
void sample_add(struct sample *sample, double value, const struct point *point);

/* These return NAN for an empty sample. The first is weighted by time, and the second is not. */
double sample_percentile(struct sample *sample, double rank);
double sample_nth_highest(struct sample *sample, size_t n); /* or the lowest, if there are fewer */

void sample_free(struct sample *sample);

#endif /* LAWS_ANALYSIS_HISTORY_STEPS_H */
