/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_WATCHDOG_H
#define LAWS_RDMA_TRANSPORT_WATCHDOG_H

/*
 * A thread that ends the process if a peer hangs up or if there is no progress for too long. The
 * measuring thread can therefore block or busy-poll without a timer and without watching sockets.
 */
#include <stdatomic.h>

#include "laws-rdma/transport/control.h"

extern atomic_bool watchdog_fed;

/* Reports progress, which restarts the timeout. It is cheap enough for the measured path. */
static inline void watchdog_feed(void)
{
	atomic_store_explicit(&watchdog_fed, true, memory_order_relaxed);
}

void watchdog_start(struct control *controls, size_t count, int64_t timeout_ns);
void watchdog_stop(void);

#endif /* LAWS_RDMA_TRANSPORT_WATCHDOG_H */
