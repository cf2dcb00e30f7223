/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_BREAKDOWN_H
#define LAWS_ANALYSIS_BREAKDOWN_H

/* The ledger's time, split by samples. The ledger gives each state's total, and they its mix. */
#include "snapshot/snapshot.h"

#define FIRST_PART_OF_A PART_SYSCALL

struct report;

struct breakdown {
	bool known;
	uint64_t samples, o_samples;
	double ns[NR_PARTS][NR_UNITS]; /* for each byte of payload */
};

/* @report is the host's or a scope's. Samples are the host's in either case. */
void breakdown_make(struct breakdown *breakdown, const struct report *report,
		    const struct report *host, const struct snapshot *start);

double breakdown_part(const struct breakdown *breakdown, enum work_part part);

#endif /* LAWS_ANALYSIS_BREAKDOWN_H */
