/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_SELF_TIME_H
#define LAWS_SOURCE_SELF_TIME_H

/*
 * To the module, the program that reads it is an application like any other. This marks its time
 * in each reading as a cost of measuring, as the module does with that of its hooks.
 */
#include "snapshot/snapshot.h"

struct self_time {
	bool watching;	   /* since the last reading */
	unsigned int cpu;  /* that it was on then */
	uint64_t last_ns;  /* its CPU time then */
	uint64_t total_ns; /* what has been marked */
	uint64_t row_id, row_ns;
	uint64_t cpu_ns[MAX_CPUS];
};

/* @snapshot was just read by process @pid, which is on @cpu and had used @used_ns before. */
void self_time_mark(struct self_time *r, struct snapshot *snapshot, uint32_t pid, unsigned int cpu,
		    uint64_t used_ns);

/* The time from the last reading to the next will be in no interval's ledger. */
static inline void self_time_pause(struct self_time *r)
{
	r->watching = false;
}

/* The part of @used_ns that is not marked, and that the next reading will not mark. */
static inline uint64_t self_time_unmarked_ns(const struct self_time *r, uint64_t used_ns)
{
	return (r->watching ? r->last_ns : used_ns) - r->total_ns;
}

#endif /* LAWS_SOURCE_SELF_TIME_H */
