/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_BREAKDOWN_H
#define LAWS_ANALYSIS_BREAKDOWN_H

/*
 * CPU time by kind of work, such as copying or protocol processing. The module's ledger gives the
 * total for each state, and the stack samples give the proportions within it.
 */
#include "analysis/mix.h"

struct breakdown {
	bool attempted, known;
	uint64_t samples, o_samples;	   /* all that it rests on, and those in network overhead */
	double ns[NR_PARTS][NR_UNITS];	   /* per byte of payload */
	double udp_ns[NR_PARTS][NR_UNITS]; /* the part of that which is for UDP sockets */

	/* Each subpart's share of an element of @ns. A change to the element leaves the shares alone. */
	float subpart_share[FIRST_PART_OF_A][NR_UNITS][NR_SUBPARTS];
	bool has_subparts;

	/*
	 * Bit n is set if the samples cannot tell how much work of part n was done, as when it may be
	 * a neighbour's. @ns counts that work as unclassified.
	 */
	unsigned int unknown_parts;
	bool libraries_hidden; /* some are unknown because laws could not inspect the processes */
	bool may_hide_tls;     /* much time is in stripped or JIT-compiled code */
};

/*
 * Splits @a and @o, which are the interval's nanoseconds per byte. An owner's are split by its own
 * samples where it has enough. @host_bytes is the host's payload per second, or NAN if there is too little.
 */
void breakdown_make(struct breakdown *breakdown, const struct interval *interval, double a,
		    double o, double host_bytes);

/*
 * The nanoseconds per byte of one part without its subparts, and of one subpart in all parts.
 * Together they add up to the whole. NAN if it is unknown.
 */
double breakdown_part(const struct breakdown *breakdown, enum work_part part);
double breakdown_subpart(const struct breakdown *breakdown, enum work_subpart subpart);

#endif /* LAWS_ANALYSIS_BREAKDOWN_H */
