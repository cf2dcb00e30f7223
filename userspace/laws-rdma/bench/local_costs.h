/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BENCH_LOCAL_COSTS_H
#define LAWS_RDMA_BENCH_LOCAL_COSTS_H

/* Costs that a host can measure alone, in nanoseconds. */
#include "laws-rdma/model/bench_result.h"
#include "laws-rdma/transport/comm.h"

/* What one reading of monotonic_ns() adds to a span. */
double clock_cost_ns(void);

/* Fills in the costs of copying and of registering, for messages of up to @max_bytes. */
void measure_memory(struct regcache *cache, size_t max_bytes, struct channel_costs *costs);

/* Fills in the costs of a connection: a queue pair and its buffers, made and destroyed. */
void measure_connection(struct adapter *adapter, struct rdma_profile *profile);

#endif /* LAWS_RDMA_BENCH_LOCAL_COSTS_H */
