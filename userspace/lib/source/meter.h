/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_METER_H
#define LAWS_SOURCE_METER_H

/* How busy the host is, and what measuring it costs. A reading is cheap, and needs no watch. */
#include "collect/host.h"
#include "collect/ledger.h"
#include "collect/sampler/sampler.h"
#include "source/budget.h"

/* Zero it to begin. */
struct meter {
	struct usage usage;
	uint64_t kernel_ns; /* the part of its cost that is neither the hooks' nor this process's */
	uint64_t epoch;	    /* the module's */

	struct ledger ledger;
	struct cpu_time *cpus;
	size_t nr_cpus;
	struct meter_marks {
		uint64_t time_ns, process_ns, samples;
		uint64_t watched_ns, hooks_ns, attach_ns, calls, unseen;
	} marks; /* the raw counters at the last reading */
};

/* @watching says whether we have had a watch, or asked for one, since the last reading. */
enum status meter_read(struct meter *meter, struct sampler *sampler, bool watching,
		       struct error *error);
void meter_close(struct meter *meter);

#endif /* LAWS_SOURCE_METER_H */
