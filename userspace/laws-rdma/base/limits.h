/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_BASE_LIMITS_H
#define LAWS_RDMA_BASE_LIMITS_H

/* Limits on a benchmark. The client checks its options against them, and the server each request. */
#include "util/base.h"

#define MAX_PEERS 64
#define MAX_RANKS (MAX_PEERS + 1) /* the peers and the client */
#define MAX_MESSAGE_BYTES ((uint64_t)4 << 20)
#define MAX_LOP_MESSAGE_BYTES 4096
#define MAX_ROUNDS 10000	/* of a LoP or barrier test */
#define MAX_ITERATIONS 10000000 /* in one batch of a channel test */
#define MAX_BATCHES 9

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

#endif /* LAWS_RDMA_BASE_LIMITS_H */
