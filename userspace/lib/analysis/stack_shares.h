/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_STACK_SHARES_H
#define LAWS_ANALYSIS_STACK_SHARES_H

/* What a profile of folded stacks measures. It has no bytes or seconds, so all are shares. */
#include "analysis/mix.h"
#include "store/folded/folded.h"

struct stack_shares {
	const struct folded_profile *profile;
	double busy;	 /* the weight of the stacks that are not idle */
	bool lacks_user; /* so little is in user space that the profiler may have left it out */
	double gamma, o_share;
	double benefit; /* of an ideal NIC, if the CPUs are the limit */

	/* Shares of network overhead or of application time, as in breakdown_part(). NAN if unknown. */
	double part[NR_PARTS], subpart[NR_SUBPARTS];
	double segmenting; /* the share of network overhead that cuts up packets to send */
};

void stack_shares_make(struct stack_shares *shares, const struct folded_profile *profile);

#endif /* LAWS_ANALYSIS_STACK_SHARES_H */
