/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_SELF_TIME_H
#define LAWS_SOURCE_SELF_TIME_H

/*
 * To the module, the program that reads it is just another application. This code marks the
 * program's own CPU time in each snapshot as self time, that is, as a cost of measuring, just as
 * the module does for its hooks. Analysis then leaves it out of the application time. The same goes
 * for other laws programs, and for the module's thread when it attaches hooks for them.
 */
#include "snapshot/snapshot.h"

/* CPU time that others spent on measuring, in one state. It is not known on which CPUs they ran. */
struct others_time {
	uint64_t last_ns; /* their total at the previous snapshot */
	struct {
		uint64_t work_ns; /* the state's time then, without the hooks' */
		uint64_t marked_ns;
	} cpu[MAX_CPUS];
};

struct self_time {
	bool watching;		  /* the module has been counting since the previous snapshot */
	unsigned int cpu;	  /* where this process ran at the previous snapshot */
	uint64_t last_ns;	  /* this process's CPU time at the previous snapshot */
	uint64_t softirq_ns;	  /* the softirqs in its CPU time; the caller sets it if it knows */
	uint64_t last_softirq_ns; /* that figure at the previous snapshot */
	uint64_t total_ns;	  /* the time marked so far */
	uint64_t row_id, row_ns;  /* this process's row, and the time marked in it */
	uint64_t row_app_ns;	  /* that row's application time, without the hooks' */
	uint64_t cpu_ns[MAX_CPUS]; /* the time marked on each CPU */
	struct others_time programs, module_thread;
};

/* Call this before self_time_mark(), with the totals that the module sent with @snapshot. */
void self_time_mark_others(struct self_time *self, struct snapshot *snapshot, uint64_t programs_ns,
			   uint64_t module_thread_ns);

/* Process @pid has just taken @snapshot on @cpu. Its CPU time before doing so was @used_ns. */
void self_time_mark(struct self_time *self, struct snapshot *snapshot, uint32_t pid,
		    unsigned int cpu, uint64_t used_ns);

/* Call this if the module will not count the time between the previous snapshot and the next. */
static inline void self_time_pause(struct self_time *self)
{
	self->watching = false;
}

/* Returns the part of @used_ns that is not marked, and that the next snapshot will not mark. */
static inline uint64_t self_time_unmarked_ns(const struct self_time *self, uint64_t used_ns)
{
	return (self->watching ? self->last_ns : used_ns) - self->total_ns;
}

#endif /* LAWS_SOURCE_SELF_TIME_H */
