/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TESTS_RDMA_CHECK_H
#define LAWS_TESTS_RDMA_CHECK_H

/* Each check runs in every rank of a team, and gives up at the first thing that is wrong. */
#include <stdatomic.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/channel/channel.h"
#include "laws-rdma/transport/regcache.h"

#define EXPECT(condition, ...)              \
	do {                                \
		if (!(condition))           \
			fatal(__VA_ARGS__); \
	} while (0)

/* A counter for each rank, in memory that they share: the truth that RDMA has no part in. */
extern atomic_ulong *shared_counters;
extern bool exhaustive;

/* What the verbs library was really asked to do in this process. */
extern struct spied {
	uint64_t writes, registrations;
	uint64_t user_bytes; /* moved by requests that point into the range below */
	uintptr_t user_start, user_end;
} spied;

void spy_on(struct adapter *adapter);

/* A channel to the other one of two ranks. */
struct peer_link {
	struct cq cq;
	struct channel *channel;
};

void peer_link_open(struct peer_link *peer, struct comm *comm, enum design design);
void peer_link_close(struct peer_link *peer);

/* Bytes that depend on the seed and never repeat. Gaps are left alone, and must hold zeros. */
void fill(struct span span, uint64_t seed);
void verify(struct span span, uint64_t seed, const char *what);

void check_delivery(struct comm *comm);
void check_counters(struct comm *comm);
void check_remapping(struct comm *comm);
void check_barriers(struct comm *comm);
void check_halo(struct comm *comm);
void check_summa(struct comm *comm);

#endif /* LAWS_TESTS_RDMA_CHECK_H */
