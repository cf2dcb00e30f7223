/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_COMPARISON_H
#define LAWS_ANALYSIS_COMPARISON_H

/* What differs per byte between two runs of one workload. */
#include "analysis/measurements.h"

#define BATCHES 10
#define MAX_SETTINGS 16

/* The states by their ids, and then their sums. */
enum {
	COST_A = MAX_STATES,
	COST_O,
	NR_COSTS
};

/* A run in consecutive batches, which are far more nearly independent than intervals are. */
struct run {
	const struct report *report; /* on all of them together */
	struct batch {
		double bytes, ns[NR_COSTS];
	} batches[BATCHES];
};

/* A value, and half the width of its 95% confidence interval, which may be unknown. */
struct estimate {
	double value, margin;
};

struct setting_change {
	char name[96], before[64], after[64];
};

/* What a change did, such that it can be applied to another workload. */
struct change_profile {
	struct estimate
		share;	 /* of the o that is spent on links, what went away; negative if it grew */
	double a_change; /* what a gained, as a share of that o */
	double call_bytes; /* the workload's mean, in the direction that had most bytes */
	double sent_share; /* of its bytes */
	struct setting_change settings[MAX_SETTINGS];
	size_t nr_settings;
};

struct change {
	const struct run *before, *after;
	struct cost_change {
		double before, after; /* nanoseconds a byte */
		struct estimate difference;
	} costs[NR_COSTS];
	struct estimate share; /* p, of all of o */
	double ceiling;	       /* the rise in peak throughput that the costs imply */
	double throughput;     /* the rise that was measured */
	struct change_profile profile;
	char verdict[480];
	struct warnings warnings;
};

/* Adds one interval, the @index of @count, to its batch. */
void run_add(struct run *run, const struct report *interval, size_t index, size_t count);

/* With @same_workload, whatever happened to a and to the calls is the change's doing. */
void change_make(struct change *change, const struct run *before, const struct run *after,
		 bool same_workload);

/* A workload's shape, as a profile has it. Both are unknown without TCP bytes. */
double report_call_bytes(const struct report *report);
double report_sent_share(const struct report *report);

#endif /* LAWS_ANALYSIS_COMPARISON_H */
