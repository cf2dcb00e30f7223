// SPDX-License-Identifier: GPL-2.0-only
/* Tracepoints surround each tasklet. */
#include <linux/interrupt.h>
#include <trace/events/irq.h>

static inline void test(void)
{
	trace_tasklet_entry(NULL, NULL);
}
