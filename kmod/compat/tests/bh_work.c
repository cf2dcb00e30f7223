// SPDX-License-Identifier: GPL-2.0-only
/* Work items can run in a softirq. */
#include <linux/workqueue.h>

static inline int test(void)
{
	return WQ_BH;
}
