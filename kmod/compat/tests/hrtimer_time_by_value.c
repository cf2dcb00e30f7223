// SPDX-License-Identifier: GPL-2.0-only
/* hrtimer_expire_entry passes the time itself, and not a pointer to it. */
#include <linux/hrtimer.h>
#include <trace/events/timer.h>

static inline void test(void (*probe)(void *, struct hrtimer *, ktime_t))
{
	check_trace_callback_type_hrtimer_expire_entry(probe);
}
