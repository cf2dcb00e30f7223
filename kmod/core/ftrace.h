/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_FTRACE_H
#define LAWS_FTRACE_H

#include <linux/irqflags.h>

#include "compat/compat.h"

extern bool laws_ftrace_enabled;

/*
 * Defines an ftrace callback that evaluates @work with interrupts off. @work may use "regs".
 *
 * A task that was preempted in the ftrace trampoline can reach the callback long after the watch
 * has ended, so the callback first checks that it is enabled. With interrupts off, the check and
 * the work are one RCU read-side critical section.
 */
#define LAWS_FTRACE_CALLBACK(name, work)                                                     \
	void notrace name(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops, \
			  struct ftrace_regs *regs)                                          \
	{                                                                                    \
		unsigned long flags;                                                         \
		local_irq_save(flags);                                                       \
		/* Pairs with laws_ftrace_set_enabled(). */                                  \
		if (likely(smp_load_acquire(&laws_ftrace_enabled)))                          \
			work;                                                                \
		local_irq_restore(flags);                                                    \
	}

/* Enables or disables all callbacks. After disabling them, wait for an RCU grace period. */
void laws_ftrace_set_enabled(bool live);

/*
 * The caller serialises these. With @first, @function replaces the filter instead of being added to
 * it.
 */
int laws_ftrace_add(struct ftrace_ops *ops, void *function, bool first);
int laws_ftrace_park(struct ftrace_ops *ops);

/*
 * Unregisters @ops, which can take minutes. The ops and its callback must stay in memory until this
 * has succeeded.
 */
int laws_ftrace_release(struct ftrace_ops *ops);

#endif /* LAWS_FTRACE_H */
