// SPDX-License-Identifier: GPL-2.0-only
/* An ftrace callback takes struct ftrace_regs instead of struct pt_regs. */
#include <linux/ftrace.h>

static inline struct pt_regs *test(struct ftrace_regs *regs)
{
	return ftrace_get_regs(regs);
}
