/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_STACKS_STACK_ADVICE_H
#define LAWS_ADVICE_STACKS_STACK_ADVICE_H

/* The first answer that a profile of folded stacks can give. It is never a decision to buy. */
#include "advice/warning.h"
#include "analysis/stack_shares.h"

#define MAX_LEADS 10

struct stack_advice {
	const struct stack_shares *shares;
	char message[512];
	const char *limits; /* what a profile cannot tell */

	/* The large costs that have a remedy, with the largest first. */
	struct lead {
		const char *name, *words, *remedy;
		double share; /* of the busy time */
	} leads[MAX_LEADS];
	size_t nr_leads;
	struct warnings warnings;
};

void stack_advice_make(struct stack_advice *advice, const struct stack_shares *shares);

#endif /* LAWS_ADVICE_STACKS_STACK_ADVICE_H */
