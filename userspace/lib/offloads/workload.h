/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_WORKLOAD_H
#define LAWS_OFFLOADS_WORKLOAD_H

/*
 * The host's costs and traffic, as they are today or as they would be after some changes. Applying
 * changes to a workload one after another is what keeps a saving from being counted twice.
 */
#include "offloads/rules.h"

/* The allowance for effects that the rules do not model, such as those of caches and batching. */
#define MODEL_ERROR 0.1

struct workload {
	const struct predictions *predicted;
	struct measurements measured; /* a copy, whose costs and ratios change */
	struct shape shape;
};

/* The total effect of one or more changes. Times are nanoseconds per byte. */
struct saving {
	double of_o, of_a, added_ns;
	double link_gain, cpu_gain; /* added capacity; 1 doubles it */
	double nic_time;	    /* in units of the measured o */
};

/* Starts from the measurements, which must have a limiting link. */
void workload_begin(struct workload *w, const struct predictions *p);

/* Runs a rule. Nothing is changed. */
struct effect workload_effect(const struct workload *w, const struct offload_rule *rule,
			      enum scenario scenario);

/* Makes the change, and adds what it saves to @saving. */
void workload_apply(struct workload *w, const struct effect *effect, struct saving *saving);

/* Applies the model to a saving on @before, with the errors that the scenario allows for. */
struct prediction workload_predict(const struct workload *before, struct saving saving,
				   enum scenario scenario);

/* Predicts one change in all three scenarios. */
struct prediction workload_predict_rule(const struct workload *w, const struct offload_rule *rule,
					enum prediction_kind kind);

/* The nanoseconds per byte that one kind of work would take after the change. */
double effect_left_ns(const struct effect *effect, const struct measurements *m,
		      enum work_part part, enum work_unit unit);

#endif /* LAWS_OFFLOADS_WORKLOAD_H */
