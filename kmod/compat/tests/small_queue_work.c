// SPDX-License-Identifier: GPL-2.0-only
/* TCP's small queues are served by a work item, and not by a tasklet. */
#include <net/tcp.h>

static inline void *test(void)
{
	return tcp_tsq_work_init;
}
