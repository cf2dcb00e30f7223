/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_SEQUENCE_H
#define LAWS_OFFLOADS_SEQUENCE_H

/* Predicts several changes together, each on the costs that the ones before it leave. */
#include "offloads/workload.h"

struct sequence {
	const struct offload_rule *steps[64]; /* made first, whatever they need */
	size_t nr_steps;
	const struct card *card; /* fitted after them; may be NULL */
	uint64_t made; /* the steps and any earlier changes, for which the card gets no credit */
};

void sequence_add(struct sequence *s, const struct offload_rule *rule);

/* Predicts the whole sequence in each scenario. */
void sequence_predict(const struct sequence *s, const struct workload *before,
		      struct prediction in[NR_SCENARIOS]);

/* Whether a change may enter the decision, by default or through --allow. */
bool change_is_allowed(const struct what_if *what_if, const struct offload_rule *rule,
		       const struct effect *effect);

#endif /* LAWS_OFFLOADS_SEQUENCE_H */
