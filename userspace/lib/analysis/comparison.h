/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_COMPARISON_H
#define LAWS_ANALYSIS_COMPARISON_H

/* How the CPU time per byte differs between two runs of one workload, before and after a change. */
#include "analysis/measurements.h"
#include "store/profile.h"

#define BATCHES 10

/* Costs are indexed by state id. These two follow, and are the totals of their classes. */
enum {
	COST_A = MAX_STATES,
	COST_O,
	NR_COSTS
};

/*
 * A run is split into consecutive batches. Neighbouring intervals are correlated, so the confidence
 * interval comes from the batches instead.
 */
struct run {
	const struct measurements *total; /* of all batches together */
	struct batch {
		double bytes, ns[NR_COSTS];
	} batches[BATCHES];
};

struct comparison {
	const struct measurements *before, *after;
	struct cost_change {
		double before, after; /* nanoseconds per byte */
		struct estimate difference;
	} costs[NR_COSTS];
	struct estimate share; /* the share of all network overhead that the change removed */
	double benefit;	       /* the gain in peak throughput that the costs imply */
	double throughput;     /* the gain in throughput that was measured */
	struct change_profile profile;

	/* Signs that the runs differ in more than the change. */
	bool directions_differ, calls_differ, a_differs, hosts_differ, loads_differ;
};

/* The name and class of a state, from whichever run has it. */
const struct state_info *comparison_state(const struct comparison *comparison, size_t id);

/* Adds an interval to its batch. It is number @index of the run's @count intervals. */
void run_add(struct run *run, const struct measurements *interval, size_t index, size_t count);

/* With @same_workload, any difference in application time or in calls is attributed to the change. */
void comparison_make(struct comparison *comparison, const struct run *before,
		     const struct run *after, bool same_workload);

#endif /* LAWS_ANALYSIS_COMPARISON_H */
