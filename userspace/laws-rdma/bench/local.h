/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BENCH_LOCAL_H
#define LAWS_RDMA_BENCH_LOCAL_H

/* Costs that a host can measure alone, in nanoseconds. */
#include "laws-rdma/transport/team.h"

int64_t process_cpu_ns(void);
int64_t thread_cpu_ns(void);

/* What one reading of monotonic_ns() adds to a span. */
double clock_cost_ns(void);

/* Fills in the costs of copying and of registering, for messages of up to @max_bytes. */
void measure_memory(struct regcache *cache, size_t max_bytes, struct channel_costs *costs);

/* Fills in the costs of a connection: a queue pair and its buffers, made and destroyed. */
void measure_connection(struct adapter *adapter, struct rdma_profile *profile);

#endif /* LAWS_RDMA_BENCH_LOCAL_H */
