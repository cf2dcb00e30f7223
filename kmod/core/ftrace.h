/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_FTRACE_H
#define LAWS_FTRACE_H

#include <linux/irqflags.h>

#include "compat/compat.h"
#include "core/gate.h"

/*
 * Defines an ftrace callback that evaluates @work with interrupts off. @work may use "ip" and
 * "regs".
 *
 * A task that was preempted in the ftrace trampoline can reach the callback long after the watch
 * has ended, so the callback first checks the gate. With interrupts off, the check and the
 * work are one RCU read-side critical section.
 */
#define LAWS_FTRACE_CALLBACK(name, work)                                                     \
	void notrace name(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops, \
			  struct ftrace_regs *regs)                                          \
	{                                                                                    \
		unsigned long flags;                                                         \
		local_irq_save(flags);                                                       \
		if (laws_gate_pass(&laws_costs.event.outside))                               \
			work;                                                                \
		local_irq_restore(flags);                                                    \
	}

/* The caller serialises these. The @count @functions, at least one, replace the filter. */
int laws_ftrace_attach(struct ftrace_ops *ops, unsigned long *functions, unsigned int count);
int laws_ftrace_park(struct ftrace_ops *ops);

/*
 * Unregisters @ops, which can take minutes. The ops and its callback must stay in memory until this
 * has succeeded.
 */
int laws_ftrace_release(struct ftrace_ops *ops);

#endif /* LAWS_FTRACE_H */
