/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between kernels in how hooks are attached, and in what that does to other CPUs. */
#ifndef LAWS_PATCHING_H
#define LAWS_PATCHING_H

#include <linux/kprobes.h>

#include "compat/compat.h"

#ifndef HAVE_GET_KRETPROBE
#define get_kretprobe(instance) READ_ONCE((instance)->rp)
#endif

/* Replaces the filter of @ops. @count must not be 0, because an empty filter traces everything. */
static inline int laws_ftrace_set_filter(struct ftrace_ops *ops, unsigned long *functions,
					 unsigned int count)
{
#ifdef HAVE_FILTER_IPS
	return ftrace_set_filter_ips(ops, functions, count, 0, 1);
#else
	unsigned int i;
	int err = 0;

	for (i = 0; i < count && !err; i++)
		err = laws_ftrace_filter(ops, functions[i], !i);
	return err;
#endif
}

/*
 * About how often attaching or detaching one hook interrupts each other CPU. On x86, each change to
 * the kernel's text does so three times. A tracepoint has a static key and, with static calls, a
 * trampoline and typically two call sites too. A kprobe that cannot use ftrace may stop all CPUs, as
 * it does on arm64. That is counted as twenty interrupts.
 */
#define LAWS_PATCH_INTERRUPTS (IS_ENABLED(CONFIG_X86) ? 3 : 1)
#define LAWS_TRACEPOINT_INTERRUPTS \
	((IS_ENABLED(CONFIG_HAVE_STATIC_CALL_INLINE) ? 4 : 1) * LAWS_PATCH_INTERRUPTS)
#define LAWS_KPROBE_INTERRUPTS (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) ? LAWS_PATCH_INTERRUPTS : 20)

#endif /* LAWS_PATCHING_H */
