/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_HISTORY_H
#define LAWS_ANALYSIS_HISTORY_H

/* Many intervals: which were busy, how the ratios varied, and what work did not vary with load. */
#include "util/base.h"

struct report;

/* Kept small, since there is one for each interval. */
struct point {
	int64_t end_ns;	 /* Unix time */
	uint32_t number; /* of the reading that ended it */
	float seconds, bytes, a_cpus, o_cpus, gamma, sigma, link;
	float covered_s; /* less than its seconds if a budget left a part unknown */
	bool known, links_known, busy;
};

struct spread {
	double low, median, high; /* the 10th, 50th and 90th percentiles */
};

/* CPUs = background + slope × bytes a second. Both are unknown if there is no such line. */
struct line {
	double slope, background;
};

struct history {
	const char *path; /* NULL for a live measurement */
	struct point *points;
	size_t count;

	/* After history_finish(). */
	int64_t from_ns, to_ns;
	size_t gaps;
	double known_s, busy_s;
	struct spread gamma, sigma; /* of the intervals with enough traffic, as measured */
	struct line a, o;
};

void history_add(struct history *history, const struct report *report, uint32_t number);
void history_finish(struct history *history);
void history_free(struct history *history);

#endif /* LAWS_ANALYSIS_HISTORY_H */
