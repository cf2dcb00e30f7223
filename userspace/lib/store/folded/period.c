// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "store/folded/period.h"

/* Most stacks of a real profile have only a few samples, so typical weights this large are periods. */
#define MIN_PERIOD 1000

void folded_period_add(struct folded_period *p, double weight)
{
	p->count++;
	p->log_sum += log(weight);
	p->has_fractions |= weight != floor(weight);
	while (weight > 0 && !p->has_fractions) {
		double rest = fmod(p->divisor, weight);

		p->divisor = weight;
		weight = rest;
	}
}

double folded_period_estimate(const struct folded_period *p)
{
	/* The period of a hardware counter varies, so its weights have no common divisor. */
	double typical = exp(p->log_sum / (double)p->count);

	if (p->has_fractions)
		return NAN;
	if (p->divisor >= MIN_PERIOD)
		return p->divisor;
	return typical >= MIN_PERIOD ? typical : 1;
}
