/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_ATTRIBUTION_H
#define LAWS_COLLECT_SAMPLER_ATTRIBUTION_H

/*
 * A sample in shared code, such as the entry to an interrupt, does not show whom the code served.
 * Such samples are divided in the proportion of those that passed through the same code.
 */
#include "collect/sampler/classify.h"

/* Starts zeroed. */
struct attribution {
	double network[NR_SHARED_CODE], all[NR_SHARED_CODE];
};

void attribution_add(struct attribution *a, struct stack_class class, double weight);

/* The share of the time in this code that served the network. */
double attribution_network_share(const struct attribution *a, enum shared_code code);

/*
 * For a stream of samples: adds one, gradually forgets the older ones, and returns the work that
 * it counts as. @random is uniform between 0 and 1.
 */
struct work attribution_decide(struct attribution *a, struct stack_class class, double random);

#endif /* LAWS_COLLECT_SAMPLER_ATTRIBUTION_H */
