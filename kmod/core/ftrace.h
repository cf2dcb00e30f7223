/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_FTRACE_H
#define LAWS_FTRACE_H

#include <linux/irqflags.h>

#include "compat/compat.h"

extern bool laws_ftrace_live;

/*
 * Defines a callback that evaluates @work, which may use "regs", with interrupts off. A task that
 * was preempted on its way here can arrive any time after its watch has ended.
 */
#define LAWS_FTRACE_CALLBACK(name, work)                                                     \
	void notrace name(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops, \
			  struct ftrace_regs *regs)                                          \
	{                                                                                    \
		unsigned long flags;                                                         \
		local_irq_save(flags);                                                       \
		/* Pairs with laws_ftrace_allow(). */                                        \
		if (likely(smp_load_acquire(&laws_ftrace_live)))                             \
			work;                                                                \
		local_irq_restore(flags);                                                    \
	}

/* Whether callbacks do their work. After false, wait for an RCU grace period. */
void laws_ftrace_allow(bool live);

/* The caller serialises these. The @first function takes the place of any others. */
int laws_ftrace_add(struct ftrace_ops *ops, void *function, bool first);
int laws_ftrace_park(struct ftrace_ops *ops);

/* This can take minutes. Until it has succeeded, the ops and its callback must stay. */
int laws_ftrace_release(struct ftrace_ops *ops);

#endif /* LAWS_FTRACE_H */
