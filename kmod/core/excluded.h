/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Times the softirqs that run in the context of a process that has sent LAWS_CMD_EXCLUDE. The
 * scheduler counts them in that process's CPU time, but the ledger does not count them as
 * application time, so they must not be subtracted from it. They can be many times the process's own
 * work, because a socket dump runs the pending softirqs after each hash bucket.
 */
#ifndef LAWS_EXCLUDED_H
#define LAWS_EXCLUDED_H

#include <linux/atomic.h>

#include "core/ledger.h"

/*
 * With IRQ time accounting, the scheduler leaves softirqs out. On PREEMPT_RT they can be preempted,
 * so their start and end do not give their time.
 */
#define LAWS_TIMES_EXCLUDED \
	(!IS_ENABLED(CONFIG_IRQ_TIME_ACCOUNTING) && !IS_ENABLED(CONFIG_PREEMPT_RT))

/* Both tables are indexed by the low bits of a tgid. Of two that collide, only the first is timed. */
#define LAWS_EXCLUDED_ENTRIES 256
extern pid_t laws_excluded_tgids[LAWS_EXCLUDED_ENTRIES];
extern atomic64_t laws_excluded_softirq_ns[LAWS_EXCLUDED_ENTRIES];

static __always_inline unsigned int laws_excluded_index(pid_t tgid)
{
	return (u32)tgid % LAWS_EXCLUDED_ENTRIES;
}

static __always_inline bool laws_is_excluded(pid_t tgid)
{
	return READ_ONCE(laws_excluded_tgids[laws_excluded_index(tgid)]) == tgid;
}

/* Call each of these two with interrupts off, directly after the softirq's transition. */
static __always_inline void laws_excluded_softirq_entry(void)
{
	if (LAWS_TIMES_EXCLUDED && unlikely(laws_is_excluded(current->tgid)))
		__this_cpu_write(laws_cpu.excluded_since, __this_cpu_read(laws_cpu.last));
}

static __always_inline void laws_excluded_softirq_exit(void)
{
	u64 since = __this_cpu_read(laws_cpu.excluded_since);

	if (!LAWS_TIMES_EXCLUDED || likely(!since))
		return;
	__this_cpu_write(laws_cpu.excluded_since, 0);
	atomic64_add(max_t(s64, __this_cpu_read(laws_cpu.last) - since, 0),
		     &laws_excluded_softirq_ns[laws_excluded_index(current->tgid)]);
}

/* The caller serialises these. */
void laws_excluded_add(pid_t tgid);
void laws_excluded_remove(pid_t tgid);

/* Returns the softirq time of @tgid since the previous call. */
u64 laws_excluded_take_softirq_ns(pid_t tgid);

#endif /* LAWS_EXCLUDED_H */
