/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_EXPERIMENT_EFFECTS_H
#define LAWS_TRY_EXPERIMENT_EFFECTS_H

/* Estimates a change's effects from pairs of adjacent periods, one without it and one with it. */
#include "model/laws.h"
#include "util/base.h"

#define CONFIDENCE 0.95 /* of the intervals that are shown */

/* What is counted in a stretch of time. */
enum sum {
	SUM_SECONDS,
	SUM_PAYLOAD,	  /* the bytes that the costs are per, which include local traffic */
	SUM_LINK_PAYLOAD, /* those that crossed the links */
	SUM_BUSY_NS,
	SUM_OVERHEAD_NS,
	SUM_SEGMENTS, /* sent by TCP, retransmissions included */
	SUM_RETRANSMITTED,
	SUM_RTT_S, /* readings of the round-trip time, and their number */
	SUM_RTTS,
	NR_SUMS
};

struct sums {
	double of[NR_SUMS];
};

struct pair {
	struct sums before, after;
};

/* Each metric is the ratio of two sums. */
enum metric {
	METRIC_COST,	 /* nanoseconds of CPU time per byte */
	METRIC_OVERHEAD, /* the part of that which is network overhead */
	METRIC_THROUGHPUT,
	METRIC_RETRANSMISSIONS,
	METRIC_RTT,
	NR_METRICS
};

/* The change is after / before - 1, but for retransmissions it is after - before. */
struct measured_effect {
	double before, after, change;
	struct range range;
};

void sums_add(struct sums *total, const struct sums *more);
double metric_of(const struct sums *sums, enum metric metric);

/* @confidence is two-sided, such as 0.95. The range is unknown with fewer than two pairs. */
struct measured_effect effect_measure(const struct pair *pairs, size_t count, enum metric metric,
				      double confidence);

/*
 * Returns the measure of the service that is worse with this confidence, or NR_METRICS. A rise in
 * the round-trip time of up to @rtt_slack_s does not count.
 */
enum metric effects_find_harm(const struct pair *pairs, size_t count, double confidence,
			      double rtt_slack_s);

/* Whether throughput is higher with this confidence, by enough to matter. */
bool effects_raise_throughput(const struct pair *pairs, size_t count, double confidence);

/* The t for which Student's distribution has the probability @confidence between -t and t. */
double student_quantile(double confidence, size_t degrees);

#endif /* LAWS_TRY_EXPERIMENT_EFFECTS_H */
