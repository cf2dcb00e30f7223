/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BENCH_LOCAL_COSTS_H
#define LAWS_RDMA_BENCH_LOCAL_COSTS_H

/* Costs that a host can measure without a peer, in nanoseconds. */
#include "laws-rdma/model/bench_result.h"
#include "laws-rdma/transport/comm.h"

/* The time that one call of monotonic_ns() adds to a measured interval. */
double clock_cost_ns(void);

/* Fills in the costs of copying and of registering, for messages of up to @max_bytes. */
void measure_memory(struct regcache *cache, size_t max_bytes, struct channel_costs *costs);

/* Fills in the cost of creating, connecting and destroying a QP and its buffers. */
void measure_connection(struct adapter *adapter, struct rdma_profile *profile);

#endif /* LAWS_RDMA_BENCH_LOCAL_COSTS_H */
