// SPDX-License-Identifier: GPL-2.0-only
/* An ftrace callback can read arguments, and tracepoints mark the end of socket calls. */
#include <linux/ftrace.h>
#include <net/sock.h>
#include <trace/events/sock.h>

#ifndef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
#error "no arguments without saving every register"
#endif

#include "../ftrace_argument.h"

static inline bool test(struct ftrace_regs *regs)
{
	return ftrace_regs_get_argument(regs, 0) && trace_sock_send_length_enabled();
}
