/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_BREAKDOWN_H
#define LAWS_ANALYSIS_BREAKDOWN_H

/*
 * CPU time by kind of work, such as copying or protocol processing. The module's ledger gives the
 * total for each state, and the stack samples give the proportions within it.
 */
#include "analysis/interval.h"

#define FIRST_PART_OF_A PART_SYSCALL

struct breakdown {
	bool attempted, known;
	uint64_t samples, o_samples;   /* all samples, and those in network overhead */
	double ns[NR_PARTS][NR_UNITS]; /* per byte of payload */

	/*
	 * Bit n is set if the host does work of part n, but the samples cannot tell how much of it is
	 * this scope's. @ns counts that work as unclassified.
	 */
	unsigned int unknown_parts;
};

/*
 * Splits @a and @o, which are the interval's nanoseconds per byte. An owner's are split by the
 * host's samples. @host_bytes is the host's payload per second, or NAN if there is too little.
 */
void breakdown_make(struct breakdown *breakdown, const struct interval *interval, double a,
		    double o, double host_bytes);

/* The nanoseconds per byte of one part, over all its units. NAN if it is unknown. */
double breakdown_part(const struct breakdown *breakdown, enum work_part part);

#endif /* LAWS_ANALYSIS_BREAKDOWN_H */
