/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_RDMA_COST_H
#define LAWS_OFFLOADS_RDMA_COST_H

/* What a TCP workload's calls and connections would cost over RDMA. Times are in nanoseconds. */
#include "store/rdma_profile.h"

#define RDMA_COST_BUCKETS 33

/* One direction's calls in an interval. Bucket i counts those of 2^(i-1) to 2^i - 1 bytes. */
struct call_mix {
	const uint64_t *sizes; /* RDMA_COST_BUCKETS counts */
	double bytes;
};

/* The cost over the same interval. It is unknown if there were bytes but no calls. */
struct rdma_cost {
	double host_ns;	     /* CPU time, at peak load */
	double host_high_ns; /* CPU time, if every message needs its own wake-up */
	double adapter_ns;   /* how long the adapter is busy */
};

/* The costs that are assumed when the user gives no measured profile. */
const struct rdma_profile *rdma_default_profile(void);

struct message_cost rdma_message_cost(const struct rdma_profile *profile, double bytes);

/* Each call becomes one message. If @profile is NULL, the default is used. */
struct rdma_cost rdma_workload_cost(const struct rdma_profile *profile, struct call_mix sent,
				    struct call_mix received, double connections);

#endif /* LAWS_OFFLOADS_RDMA_COST_H */
