/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_HISTORY_H
#define LAWS_ANALYSIS_HISTORY_H

/*
 * A series of intervals: which of them were busy, how the ratios varied, and how much background
 * work there was, which is CPU time that does not grow with the traffic.
 */
#include "util/base.h"

/* The summary of one interval. It is kept small, because a week has very many. */
struct point {
	int64_t end_ns;	 /* Unix time */
	uint32_t number; /* of the snapshot that ended the interval */
	float seconds, bytes, a_cpus, o_cpus, gamma, sigma, link;
	float covered_s; /* less than seconds if the budget left a part of the interval unknown */
	bool known, links_known, busy;
};

struct spread {
	double low, median, high; /* the 10th, 50th and 90th percentiles */
};

/* CPUs = background + slope × bytes per second. Both are unknown if no line fits the points. */
struct line {
	double slope, background;
};

struct history {
	const char *path; /* of the recording; NULL for a live measurement */
	struct point *points;
	size_t count;

	/* history_finish() fills in the rest. */
	int64_t from_ns, to_ns;
	size_t gaps;
	double known_s, busy_s;
	struct spread gamma,
		sigma; /* over the intervals with enough traffic, background included */
	struct line a, o;
};

void history_add(struct history *history, struct point point);
void history_finish(struct history *history);
void history_free(struct history *history);

#endif /* LAWS_ANALYSIS_HISTORY_H */
