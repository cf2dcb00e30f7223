// SPDX-License-Identifier: GPL-2.0-only
/* An ftrace filter can be set to several functions in one pass over the kernel's text. */
#include <linux/ftrace.h>

static inline void *test(void)
{
	return ftrace_set_filter_ips;
}
