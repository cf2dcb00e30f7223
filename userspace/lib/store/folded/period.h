/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_FOLDED_PERIOD_H
#define LAWS_STORE_FOLDED_PERIOD_H

/* Works out the weight of one sample, because a profile's weights may be cycles or nanoseconds. */
#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. */
struct folded_period {
	double divisor; /* the greatest common one */
	double log_sum;
	size_t count;
	bool has_fractions;
};

/* @weight must be positive. */
void folded_period_add(struct folded_period *period, double weight);

/* Returns 1 if the weights count samples, and NAN if they have fractions. */
double folded_period_estimate(const struct folded_period *period);

#endif /* LAWS_STORE_FOLDED_PERIOD_H */
