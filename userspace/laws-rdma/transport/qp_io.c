// SPDX-License-Identifier: GPL-2.0-only
/* The data path: posts work requests and processes their completions. */
#include <endian.h>
#include <errno.h>
#include <sched.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/transport/qp.h"
#include "laws-rdma/transport/watchdog.h"

#define POLL_BATCH 16
/* A busy-polling process yields now and then, because its peer may need the same CPU. */
#define SPINS_PER_YIELD 1024

static enum op_counter op_counter_of(enum ibv_wr_opcode opcode)
{
	if (opcode == IBV_WR_RDMA_READ)
		return OP_READS;
	return opcode == IBV_WR_SEND ? OP_SENDS : OP_WRITES;
}

static bool fits_inline(const struct qp *qp, const struct send_request *wr)
{
	return wr->nr_sges == 1 && wr->opcode != IBV_WR_RDMA_READ &&
	       wr->sges->length <= qp->cq->adapter->caps.max_inline;
}

/*
 * A wr_id encodes the queue pair's index and the send's sequence number, which is 0 for a receive.
 */
void qp_post_send(struct qp *qp, const struct send_request *wr)
{
	struct ibv_send_wr *bad, request = {
		.wr_id = ++qp->sends_posted * MAX_QPS_PER_CQ + qp->index,
		.sg_list = wr->sges,
		.num_sge = (int)wr->nr_sges,
		.opcode = wr->opcode,
		.imm_data = htobe32(wr->immediate),
		.wr.rdma = { wr->remote_addr, wr->rkey },
	};

	if (qp->ah) {
		request.wr.ud.ah = qp->ah;
		request.wr.ud.remote_qpn = qp->remote.qp_number;
		request.wr.ud.remote_qkey = QKEY;
	}
	/* Signal regularly: only a completion frees the send queue entries up to it. */
	if (wr->signalled || qp->sends_posted - qp->last_signalled >= qp->send_depth / 4) {
		request.send_flags |= IBV_SEND_SIGNALED;
		qp->last_signalled = qp->sends_posted;
	}
	if (wr->inlined && fits_inline(qp, wr))
		request.send_flags |= IBV_SEND_INLINE;
	qp->op_counts[op_counter_of(wr->opcode)]++;
	errno = ibv_post_send(qp->ibv_qp, &request, &bad);
	if (errno)
		fatal_verbs_error("post a work request");
}

void qp_post_send_blocking(struct qp *qp, const struct send_request *wr)
{
	while (!qp_send_room(qp))
		cq_wait(qp->cq);
	qp_post_send(qp, wr);
}

void qp_post_recv(struct qp *qp, struct ibv_sge *sges, unsigned int nr_sges)
{
	struct ibv_recv_wr request = { qp->index, NULL, sges, (int)nr_sges }, *bad;

	qp->recvs_posted++;
	errno = ibv_post_recv(qp->ibv_qp, &request, &bad);
	if (errno)
		fatal_verbs_error("post a receive");
}

void qp_wait_recvs(struct qp *qp, uint64_t total)
{
	while (qp->recvs_completed < total)
		cq_wait(qp->cq);
}

void qp_wait_sends(struct qp *qp)
{
	while (qp->sends_completed < qp->last_signalled)
		cq_wait(qp->cq);
}

void qp_post_default_recv(struct qp *qp)
{
	qp_post_recv(qp, &qp->recv_sge, qp->recv_sge.length > 0);
}

static void handle_completion(struct qp *qp, const struct ibv_wc *wc)
{
	uint64_t send_number = wc->wr_id / MAX_QPS_PER_CQ;

	if (wc->status)
		fatal("an RDMA request failed: %s; check that the peer is alive and that RDMA packets reach it (try ibv_rc_pingpong)",
		      ibv_wc_status_str(wc->status));
	if (send_number) {
		qp->sends_completed = send_number;
	} else {
		qp->recvs_completed++;
		if (qp->auto_repost)
			qp_post_default_recv(qp);
	}
	if (qp->on_completion)
		qp->on_completion(qp->owner, send_number ? NULL : wc);
}

static bool dispatch_completions(struct cq *cq)
{
	struct ibv_wc wc[POLL_BATCH];
	int count = ibv_poll_cq(cq->ibv_cq, POLL_BATCH, wc);

	if (count < 0)
		fatal_verbs_error("poll for completions");
	if (!count)
		return false;
	for (int i = 0; i < count; i++) {
		struct qp *qp = cq->qps[wc[i].wr_id % MAX_QPS_PER_CQ];

		if (qp)
			handle_completion(qp, &wc[i]);
	}
	watchdog_feed();
	return true;
}

bool cq_poll_or_arm(struct cq *cq)
{
	if (dispatch_completions(cq))
		return true;
	if (cq->armed)
		return false;
	errno = ibv_req_notify_cq(cq->ibv_cq, 0);
	if (errno)
		fatal_verbs_error("ask for a completion event");
	cq->armed = true;
	/* A completion that arrived just before arming raises no event, so poll again. */
	return dispatch_completions(cq);
}

void cq_wait_event(struct cq *cq)
{
	struct ibv_cq *ibv_cq;
	void *context;

	while (ibv_get_cq_event(cq->events, &ibv_cq, &context))
		if (errno != EINTR)
			fatal_verbs_error("wait for a completion");
	ibv_ack_cq_events(ibv_cq, 1);
	cq->armed = false;
}

void cq_wait(struct cq *cq)
{
	if (cq->events) {
		while (!cq_poll_or_arm(cq))
			cq_wait_event(cq);
		return;
	}
	for (unsigned int spins = 1; !dispatch_completions(cq); spins++)
		if (!(spins % SPINS_PER_YIELD))
			sched_yield();
}
