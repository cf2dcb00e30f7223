// SPDX-License-Identifier: GPL-2.0-only
/* An ftrace callback's registers have a type of their own. */
#include <linux/ftrace.h>

static inline struct pt_regs *test(struct ftrace_regs *regs)
{
	return ftrace_get_regs(regs);
}
