/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TESTS_RDMA_CHECK_H
#define LAWS_TESTS_RDMA_CHECK_H

/* Shared code of rdma-check. Each check runs in every rank, and exits at the first failure. */
#include <stdatomic.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/channel/channel.h"

#define EXPECT(condition, ...)              \
	do {                                \
		if (!(condition))           \
			fatal(__VA_ARGS__); \
	} while (0)

/* Counters in memory that all ranks share, so that they can check each other without using RDMA. */
extern atomic_ulong *shared_counters;
extern bool exhaustive;

/* The calls that this process really made to the verbs library. */
extern struct verbs_log {
	uint64_t writes, registrations;
	uint64_t user_bytes; /* bytes of work requests that point into the range below */
	uintptr_t user_start, user_end;
} verbs_log;

void verbs_log_start(struct adapter *adapter);

/* A channel between two ranks, with its own CQ. */
struct peer_link {
	struct cq cq;
	struct channel *channel;
};

void peer_link_open(struct peer_link *peer, struct comm *comm, enum design design);
void peer_link_close(struct peer_link *peer);

/*
 * fill() writes pseudo-random bytes that depend on @seed. verify() checks them, and checks that the
 * gaps between blocks are still zero.
 */
void fill(struct span span, uint64_t seed);
void verify(struct span span, uint64_t seed, const char *what);

void check_delivery(struct comm *comm);
void check_counters(struct comm *comm);
void check_remapping(struct comm *comm);
void check_barriers(struct comm *comm);
void check_halo(struct comm *comm);
void check_summa(struct comm *comm);

#endif /* LAWS_TESTS_RDMA_CHECK_H */
