// SPDX-License-Identifier: GPL-2.0-only
/* Every supported kernel must compile this file. */
#include <linux/kprobes.h>
#include <linux/tracepoint.h>
#include <net/genetlink.h>

#if !defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_KRETPROBES) || !defined(CONFIG_INET)
#error "laws needs CONFIG_TRACEPOINTS, CONFIG_KRETPROBES and CONFIG_INET"
#endif

static inline unsigned long test(struct pt_regs *regs)
{
	return regs_get_kernel_argument(regs, 0);
}
