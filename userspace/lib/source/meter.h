/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_METER_H
#define LAWS_SOURCE_METER_H

/*
 * Measures the budget's inputs: how busy the host is, and what measuring it costs. Reading the
 * meter is cheap, and does not attach the module's hooks.
 */
#include "collect/host.h"
#include "collect/ledger.h"
#include "collect/sampler/sampler.h"
#include "source/budget.h"

/* Starts zeroed. */
struct meter {
	struct usage usage;
	/* The part of the cost that is attaching, standby and interrupts. */
	uint64_t kernel_ns;
	uint64_t epoch; /* the module's epoch, which changes when it is reloaded */

	struct ledger ledger;
	struct cpu_time *cpus;
	size_t nr_cpus;
	struct meter_counters {
		uint64_t time_ns, process_ns, samples;
		uint64_t watched_ns, hooks_ns, attach_ns, standby_ns, interrupts, calls, unseen;
	} last; /* the raw counters at the previous read */
};

/* @watching says whether this program has held or requested a watch since the previous read. */
enum status meter_read(struct meter *meter, struct sampler *sampler, bool watching,
		       struct error *error);
void meter_close(struct meter *meter);

#endif /* LAWS_SOURCE_METER_H */
