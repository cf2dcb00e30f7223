/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_COMPARISON_H
#define LAWS_ANALYSIS_COMPARISON_H

/* How the CPU time per byte differs between two runs of one workload, before and after a change. */
#include "analysis/measurements.h"
#include "model/laws.h"
#include "store/profile.h"

#define BATCHES 10

/* Costs are indexed by state id. The totals of the two classes follow, and then their sum. */
enum {
	COST_A = MAX_STATES,
	COST_O,
	COST_BUSY,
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
	double cpus_freed;     /* at the throughput of the first run */
	struct range benefit_range,
		cpus_freed_range;	  /* 95% confidence; may be unknown or unbounded */
	struct range whole_benefit_range; /* the same, if any change in application time counts */
	struct change_profile profile;

	/* Signs that the runs differ in more than the change. */
	bool directions_differ, calls_differ, a_differs, hosts_differ, loads_differ;
};

/* The name and class of a state, from whichever run has it. */
const struct state_info *comparison_state(const struct comparison *comparison, size_t id);

/* Adds an interval to its batch. It is number @index of the run's @count intervals. */
void run_add(struct run *run, const struct measurements *interval, size_t index, size_t count);

/* Which differences between the runs are attributed to the change, and not to the workload. */
enum attribution {
	ATTRIBUTE_OVERHEAD,    /* network overhead, and whatever a changed setting explains */
	ATTRIBUTE_APPLICATION, /* application time and the size of calls too */
	ATTRIBUTE_ALL,
};

void comparison_make(struct comparison *comparison, const struct run *before,
		     const struct run *after, enum attribution attribution);

#endif /* LAWS_ANALYSIS_COMPARISON_H */
