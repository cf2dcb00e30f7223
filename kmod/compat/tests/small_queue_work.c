// SPDX-License-Identifier: GPL-2.0-only
/* TCP Small Queues run from a work item instead of a tasklet. */
#include <net/tcp.h>

static inline void *test(void)
{
	return tcp_tsq_work_init;
}
