/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_RDMA_COST_H
#define LAWS_MODEL_RDMA_COST_H

/* What a TCP workload's calls and connections would cost over RDMA. Times are in nanoseconds. */
#include "util/base.h"

#define RDMA_PROFILE_MAX_SIZES 32
#define RDMA_COST_BUCKETS 33

/* For one message. */
struct message_cost {
	double bytes;
	double send, receive; /* CPU time at each end, in a stream */
	double lone;	      /* at either end, when each message needs its own wake-up */
	double adapter;
};

struct rdma_profile {
	char device[64];
	bool software; /* a software provider, whose "adapter" is the host's CPUs */
	struct message_cost sizes[RDMA_PROFILE_MAX_SIZES]; /* at least two, in rising order */
	size_t nr_sizes;
	double connection_host, connection_adapter; /* to set one up and end it */
};

/* One direction, over an interval. Bucket i holds calls of under 2^i bytes and at least half. */
struct call_mix {
	const uint64_t *sizes; /* RDMA_COST_BUCKETS of them */
	double bytes;
};

/* Over the same interval. All are unknown if bytes moved and no call did. */
struct rdma_cost {
	double host_ns;	     /* what remains on the CPUs, at peak load */
	double host_high_ns; /* the same if no two messages share a wake-up */
	double adapter_ns;   /* how long the adapter is busy */
};

/* The stated assumptions that stand in for a measured profile. */
const struct rdma_profile *rdma_default_profile(void);

struct message_cost rdma_message_cost(const struct rdma_profile *profile, double bytes);

/* Each call becomes one message. A NULL @profile stands for the default. */
struct rdma_cost rdma_workload_cost(const struct rdma_profile *profile, struct call_mix sent,
				    struct call_mix received, double connections);

#endif /* LAWS_MODEL_RDMA_COST_H */
