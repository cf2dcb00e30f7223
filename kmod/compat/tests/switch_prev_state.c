// SPDX-License-Identifier: GPL-2.0-only
/* sched_switch has a fourth argument. */
#include <trace/events/sched.h>

static inline void test(void)
{
	trace_sched_switch(false, NULL, NULL, 0);
}
