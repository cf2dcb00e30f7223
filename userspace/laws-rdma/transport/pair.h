/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_PAIR_H
#define LAWS_RDMA_TRANSPORT_PAIR_H

/*
 * A queue pair to one peer. A write that the peer must notice carries immediate data, whether
 * the peer spins or sleeps: watching the last byte is safe only on some adapters.
 */
#include "laws-rdma/fit/bench_result.h"
#include "laws-rdma/transport/poller.h"

/* What the peer needs to reach a pair. On the wire, each is a word. */
struct pair_address {
	uint64_t qp_number; /* 0 for no pair */
	uint64_t lid, gid_high, gid_low;
	uint64_t mtu, max_reads;
	uint64_t memory, key; /* of its arena */
};

struct pair {
	/* Set these, then call pair_open(). */
	enum ibv_qp_type type;
	unsigned int send_depth, receive_depth, max_sge;
	struct ibv_mr *arena; /* what the peer may write; may be NULL */
	bool refills;	      /* its receive queue is kept full, with @landing */
	struct ibv_sge landing;
	/* Called after each completion, with the completion if it is an arrival. May be NULL. */
	void (*notify)(void *owner, const struct ibv_wc *arrival);
	void *owner;

	struct poller *poller;
	unsigned int index;
	struct ibv_qp *qp;
	struct ibv_ah *ah;
	struct pair_address remote;
	uint64_t posted, signalled, completed; /* requests on the send queue */
	uint64_t expected, arrived;	       /* and on the receive queue */
	uint64_t tallies[NR_TALLIES];
};

struct post {
	enum ibv_wr_opcode opcode;
	struct ibv_sge *pieces;
	unsigned int nr_pieces;
	uint64_t remote, key;
	uint32_t immediate;
	bool signal;  /* @completed must come to cover this request */
	bool inlined; /* if it is small enough */
};

void pair_open(struct pair *pair, struct poller *poller);
void pair_close(struct pair *pair);

struct pair_address pair_address(const struct pair *pair);
void pair_join(struct pair *pair, const struct pair_address *remote);

static inline unsigned int pair_room(const struct pair *pair)
{
	return pair->send_depth - (unsigned int)(pair->posted - pair->completed);
}

/* The first needs room. The second turns the poller until there is some. */
void pair_post(struct pair *pair, const struct post *post);
void pair_post_waiting(struct pair *pair, const struct post *post);

void pair_expect(struct pair *pair, struct ibv_sge *pieces, unsigned int nr_pieces);
void pair_await_arrivals(struct pair *pair, uint64_t total);
void pair_await_sends(struct pair *pair);

/* For the poller. */
void pair_complete(struct pair *pair, const struct ibv_wc *done);

static inline struct ibv_sge piece_of(const struct ibv_mr *mr, const void *start, size_t length)
{
	return (struct ibv_sge){ (uintptr_t)start, (uint32_t)length, mr->lkey };
}

static inline uint64_t lesser(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

#endif /* LAWS_RDMA_TRANSPORT_PAIR_H */
