/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_QP_H
#define LAWS_RDMA_TRANSPORT_QP_H

/*
 * Queue pairs (QPs), and the completion queue (CQ) that they share.
 *
 * An RDMA write that the peer must notice always carries immediate data, even if the peer
 * busy-polls. Polling on the last byte of the buffer is safe only on some adapters.
 */
#include "laws-rdma/base/limits.h"
#include "laws-rdma/base/op_counters.h"
#include "laws-rdma/transport/adapter.h"

#define MAX_QPS_PER_CQ MAX_PEERS
#define QKEY 0x4c415753 /* for UD */

struct cq {
	struct adapter *adapter;
	struct ibv_cq *ibv_cq;
	struct ibv_comp_channel *events; /* NULL when busy-polling */
	bool armed;			 /* the next completion will raise an event */
	struct qp *qps[MAX_QPS_PER_CQ];	 /* an entry is NULL once its QP is closed */
	unsigned int nr_qps;
};

/* What a peer needs to connect to a QP. It is sent as 64-bit words. */
struct qp_address {
	uint64_t qp_number; /* 0 if there is no QP */
	uint64_t lid, gid_high, gid_low;
	uint64_t mtu, max_reads;
	uint64_t addr, rkey; /* the QP's memory region */
};

struct qp {
	/* The caller sets these fields, and then calls qp_open(). */
	enum ibv_qp_type type;
	unsigned int send_depth, receive_depth, max_sge;
	struct ibv_mr *mr;	 /* the memory that the peer may access, or NULL */
	bool auto_repost;	 /* keep the receive queue full */
	struct ibv_sge recv_sge; /* the buffer of a default receive; may be empty */
	/* If set, called after each completion. @recv_wc is NULL for the completion of a send. */
	void (*on_completion)(void *owner, const struct ibv_wc *recv_wc);
	void *owner;

	struct cq *cq;
	unsigned int index; /* in cq->qps */
	struct ibv_qp *ibv_qp;
	struct ibv_ah *ah; /* UD only */
	struct qp_address remote;
	/* Running counts of work requests. A "send" is any request on the send queue. */
	uint64_t sends_posted, last_signalled, sends_completed;
	uint64_t recvs_posted, recvs_completed;
	uint64_t op_counts[NR_OP_COUNTERS];
};

/* A work request for the send queue. */
struct send_request {
	enum ibv_wr_opcode opcode;
	struct ibv_sge *sges;
	unsigned int nr_sges;
	uint64_t remote_addr, rkey;
	uint32_t immediate;
	bool signalled; /* always ask for a completion, so that the caller can wait for it */
	bool inlined;	/* send inline if the data is small enough */
};

/* @depth must cover all the completions that its QPs can have outstanding. */
void cq_open(struct cq *cq, struct adapter *adapter, bool busy_poll, unsigned int depth);

/* Also closes the QPs that are still open on it. */
void cq_close(struct cq *cq);

/* Waits until at least one completion has been processed. */
void cq_wait(struct cq *cq);

/*
 * The two steps of cq_wait(). cq_poll_or_arm() returns true if it processed a completion.
 * Otherwise the next completion raises an event, which cq_wait_event() consumes.
 */
bool cq_poll_or_arm(struct cq *cq);
void cq_wait_event(struct cq *cq);

void qp_open(struct qp *qp, struct cq *cq);
void qp_close(struct qp *qp);

struct qp_address qp_address(const struct qp *qp);
void qp_connect(struct qp *qp, const struct qp_address *remote);

/* qp_post_send() requires room in the send queue. The blocking form waits for room. */
void qp_post_send(struct qp *qp, const struct send_request *wr);
void qp_post_send_blocking(struct qp *qp, const struct send_request *wr);

void qp_post_recv(struct qp *qp, struct ibv_sge *sges, unsigned int nr_sges);
void qp_post_default_recv(struct qp *qp);

/* Waits until @total receives have completed since the QP was opened. */
void qp_wait_recvs(struct qp *qp, uint64_t total);

/* Waits until every signalled send has completed. */
void qp_wait_sends(struct qp *qp);

/* The most common settings for qp_open(): an RC QP whose receive queue is kept full. */
static inline struct qp qp_rc(unsigned int send_depth, unsigned int receive_depth,
			      struct ibv_mr *mr)
{
	return (struct qp){ IBV_QPT_RC, send_depth, receive_depth, .mr = mr, .auto_repost = true };
}

/* The number of free entries in the send queue. */
static inline unsigned int qp_send_room(const struct qp *qp)
{
	return qp->send_depth - (unsigned int)(qp->sends_posted - qp->sends_completed);
}

static inline struct ibv_sge make_sge(const struct ibv_mr *mr, const void *start, size_t length)
{
	return (struct ibv_sge){ (uintptr_t)start, (uint32_t)length, mr->lkey };
}

/* A write with immediate data, inline if possible, to @offset in the peer's memory region. */
static inline struct send_request qp_write_request(const struct qp *qp, struct ibv_sge *sge,
						   uint64_t offset, uint32_t immediate)
{
	return (struct send_request){
		.opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
		.sges = sge,
		.nr_sges = 1,
		.remote_addr = qp->remote.addr + offset,
		.rkey = qp->remote.rkey,
		.immediate = immediate,
		.inlined = true,
	};
}

#endif /* LAWS_RDMA_TRANSPORT_QP_H */
