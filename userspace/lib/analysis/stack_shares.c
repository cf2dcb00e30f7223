// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/stack_shares.h"

/* User code without names that takes less of the busy time than this cannot hide much. */
#define MIN_UNNAMED_SHARE 0.05

/* A profile of the kernel alone has a few stray stacks that look like user code. */
#define MIN_USER_SHARE 0.005

static double add_overhead(struct stack_shares *s, size_t part, size_t unit)
{
	double sum = 0;

	for (size_t subpart = 0; subpart < NR_SUBPARTS; subpart++) {
		double weight = s->profile->overhead[part][unit][subpart];

		*(subpart < FIRST_SUBPART ? &s->part[part] : &s->subpart[subpart]) += weight;
		sum += weight;
	}
	if (part == PART_SEGMENTATION && unit == PER_FRAME_OUT)
		s->segmenting += sum;
	return sum;
}

void stack_shares_make(struct stack_shares *s, const struct folded_profile *p)
{
	double a = 0, o = 0;

	*s = (struct stack_shares){ p };
	for (size_t part = 0; part < NR_PARTS; part++) {
		for (size_t unit = 0; unit < NR_UNITS; unit++)
			o += add_overhead(s, part, unit);
		a += p->application[part];
	}
	s->busy = a + o;
	s->lacks_user = p->in_user < MIN_USER_SHARE * s->busy;
	s->o_share = o / s->busy;
	s->gamma = o > 0 ? a / o : NAN;
	s->benefit = a > 0 ? o / a : NAN;

	for (size_t part = 0; part < NR_PARTS; part++)
		s->part[part] = part < FIRST_PART_OF_A ? s->part[part] / o :
							 p->application[part] / a;
	for (size_t subpart = 0; subpart < NR_SUBPARTS; subpart++)
		s->subpart[subpart] /= o;
	s->segmenting /= o;
	for (size_t part = PART_TLS_LIBRARY; part <= PART_COMPRESSION; part++)
		if (s->part[part] == 0 &&
		    (s->lacks_user || p->unnamed_user > MIN_UNNAMED_SHARE * s->busy))
			s->part[part] = NAN;
}
