/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_WATCHDOG_H
#define LAWS_RDMA_TRANSPORT_WATCHDOG_H

/*
 * A thread that gives up when a peer hangs up or nothing happens for too long. The measuring
 * thread can then block or spin with no timer and no other socket to look at.
 */
#include <stdatomic.h>

#include "laws-rdma/transport/control.h"

extern atomic_bool watchdog_fed;

static inline void watchdog_feed(void)
{
	atomic_store_explicit(&watchdog_fed, true, memory_order_relaxed);
}

void watchdog_start(struct control *controls, size_t count, int64_t timeout_ns);
void watchdog_stop(void);

#endif /* LAWS_RDMA_TRANSPORT_WATCHDOG_H */
