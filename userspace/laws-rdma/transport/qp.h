/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_QP_H
#define LAWS_RDMA_TRANSPORT_QP_H

/*
 * A queue pair to one peer. A write that the peer must notice carries immediate data, whether
 * the peer spins or sleeps: watching the last byte is safe only on some adapters.
 */
#include "laws-rdma/base/op_counters.h"
#include "laws-rdma/transport/cq.h"

/* What the peer needs to reach a pair. On the wire, each is a word. */
struct qp_address {
	uint64_t qp_number; /* 0 for no pair */
	uint64_t lid, gid_high, gid_low;
	uint64_t mtu, max_reads;
	uint64_t buffer, key; /* of its arena */
};

struct qp {
	/* Set these, then call qp_open(). */
	enum ibv_qp_type type;
	unsigned int send_depth, receive_depth, max_sge;
	struct ibv_mr *mr; /* what the peer may write; may be NULL */
	bool auto_repost;  /* its receive queue is kept full, with @landing */
	struct ibv_sge recv_sge;
	/* Called after each completion, with the completion if it is an arrival. May be NULL. */
	void (*on_completion)(void *owner, const struct ibv_wc *recv_wc);
	void *owner;

	struct cq *cq;
	unsigned int index;
	struct ibv_qp *ibv_qp;
	struct ibv_ah *ah;
	struct qp_address remote;
	uint64_t sends_posted, last_signalled, sends_completed; /* requests on the send queue */
	uint64_t recvs_posted, recvs_completed;			/* and on the receive queue */
	uint64_t op_counts[NR_OP_COUNTERS];
};

struct send_request {
	enum ibv_wr_opcode opcode;
	struct ibv_sge *sges;
	unsigned int nr_sges;
	uint64_t remote, key;
	uint32_t immediate;
	bool signalled; /* @completed must come to cover this request */
	bool inlined;	/* if it is small enough */
};

void qp_open(struct qp *qp, struct cq *cq);
void qp_close(struct qp *qp);

struct qp_address qp_address(const struct qp *qp);
void qp_connect(struct qp *qp, const struct qp_address *remote);

static inline unsigned int qp_send_room(const struct qp *qp)
{
	return qp->send_depth - (unsigned int)(qp->sends_posted - qp->sends_completed);
}

/* The first needs room. The second turns the poller until there is some. */
void qp_post_send(struct qp *qp, const struct send_request *wr);
void qp_post_send_blocking(struct qp *qp, const struct send_request *wr);

void qp_post_recv(struct qp *qp, struct ibv_sge *sges, unsigned int nr_sges);
void qp_wait_recvs(struct qp *qp, uint64_t total);
void qp_wait_sends(struct qp *qp);

/* For the poller. */
void qp_handle_completion(struct qp *qp, const struct ibv_wc *done);

static inline struct ibv_sge make_sge(const struct ibv_mr *mr, const void *start, size_t length)
{
	return (struct ibv_sge){ (uintptr_t)start, (uint32_t)length, mr->lkey };
}

#endif /* LAWS_RDMA_TRANSPORT_QP_H */
