/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Differences between kernels. HAVE_NAME is defined if tests/name.c compiles against this kernel.
 * Version numbers are not used, because stable and enterprise kernels backport changes.
 */
#ifndef LAWS_COMPAT_H
#define LAWS_COMPAT_H

#include <linux/ftrace.h>
#include <linux/preempt.h>

#include "features.h"
#include "ftrace_argument.h"

#ifdef HAVE_SWITCH_PREV_STATE
#define LAWS_SWITCH_ARGS \
	bool preempt, struct task_struct *prev, struct task_struct *next, unsigned int prev_state
#define laws_invoke_switch(fn, prev, next) fn(NULL, false, prev, next, 0)
#else
#define LAWS_SWITCH_ARGS bool preempt, struct task_struct *prev, struct task_struct *next
#define laws_invoke_switch(fn, prev, next) fn(NULL, false, prev, next)
#endif

#ifdef HAVE_HRTIMER_TIME_BY_VALUE
#define LAWS_HRTIMER_ARGS struct hrtimer *timer, ktime_t now
#else
#define LAWS_HRTIMER_ARGS struct hrtimer *timer, ktime_t *now
#endif

#ifdef HAVE_CONST_SEGMENT
#define LAWS_SEGMENT_ARGS struct sock *sk, const struct sk_buff *skb
#else
#define LAWS_SEGMENT_ARGS struct sock *sk, struct sk_buff *skb
#endif

#ifndef HAVE_FTRACE_REGS
#define ftrace_regs pt_regs
#define ftrace_get_regs(regs) (regs)
#endif

/*
 * Whether one outstanding instance keeps a kretprobe's whole pool allocated after the probe is
 * unregistered.
 */
#ifdef HAVE_PROBE_OBJPOOL
#define LAWS_PROBE_PINS_POOL true
#else
#define LAWS_PROBE_PINS_POOL false
#endif

#ifdef CONFIG_DYNAMIC_FTRACE
/* Without FTRACE_OPS_FL_PERMANENT, kernel.ftrace_enabled=0 would silently disable the callback. */
#define LAWS_FTRACE_OPS_INIT(callback)                               \
	{                                                            \
		.func = (callback), .flags = FTRACE_OPS_FL_PERMANENT \
	}
#define LAWS_FTRACE_OPS(callback) (&(struct ftrace_ops)LAWS_FTRACE_OPS_INIT(callback))
#else
#define LAWS_FTRACE_OPS(callback) NULL
#endif

/* For an ftrace callback that reads arguments. Older kernels must save every register for that. */
#if defined(HAVE_CALL_EVENTS)
#define LAWS_FTRACE_OPS_WITH_ARGUMENTS(callback) LAWS_FTRACE_OPS(callback)
#define laws_ftrace_argument(regs, n) ftrace_regs_get_argument(regs, n)
#elif defined(CONFIG_DYNAMIC_FTRACE)
#define LAWS_FTRACE_OPS_WITH_ARGUMENTS(callback)   \
	(&(struct ftrace_ops){ .func = (callback), \
			       .flags = FTRACE_OPS_FL_PERMANENT | FTRACE_OPS_FL_SAVE_REGS })
#else
#define LAWS_FTRACE_OPS_WITH_ARGUMENTS(callback) NULL
#endif
#ifndef laws_ftrace_argument
#define laws_ftrace_argument(regs, n) regs_get_kernel_argument(ftrace_get_regs(regs), n)
#endif

/* The bit of sk_user_data that marks a socket in a sockmap. */
#ifdef HAVE_SOCKMAP_BIT
#define LAWS_SOCKMAP_BIT SK_USER_DATA_PSOCK
#else
#define LAWS_SOCKMAP_BIT 0
#endif

#ifndef in_hardirq
#define in_hardirq() in_irq()
#endif

#ifndef CONFIG_DYNAMIC_FTRACE
#define laws_ftrace_filter(ops, ip, reset) ((void)(ip), -EOPNOTSUPP)
#define laws_ftrace_started(ops) (false)
#define laws_ftrace_start(ops) (-EOPNOTSUPP)
#define laws_ftrace_stop(ops) (0)
#define laws_ftrace_clear(ops) ((void)(ops))
#else
#define laws_ftrace_filter(ops, ip, reset) ftrace_set_filter_ip(ops, ip, 0, reset)
#define laws_ftrace_started(ops) ((ops)->flags & FTRACE_OPS_FL_ENABLED)
#define laws_ftrace_start(ops) register_ftrace_function(ops)
#define laws_ftrace_stop(ops) unregister_ftrace_function(ops)
/* Unlike ftrace_free_filter() on most kernels, this leaves the ops ready to be used again. */
#define laws_ftrace_clear(ops) ftrace_set_filter(ops, NULL, 0, 1)
#endif

/*
 * How far past the start of a function a kprobe may be placed. With IBT, an ENDBR instruction comes
 * first.
 */
#define LAWS_ENTRY_PAD (IS_ENABLED(CONFIG_X86_KERNEL_IBT) ? 4 : 0)

#endif /* LAWS_COMPAT_H */
