// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <endian.h>
#include <errno.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/transport/qp.h"

#define QUEUE_KEY 0x4c415753
#define MAX_READS 16
#define HOP_LIMIT 64
#define ACK_TIMEOUT 18 /* 1 s */
#define RETRIES 7      /* for a receiver that is not ready, this means no limit */
#define RNR_TIMER 12   /* 0.64 ms */

static void modify(struct qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask)
{
	attr->qp_state = state;
	errno = ibv_modify_qp(qp->ibv_qp, attr, IBV_QP_STATE | mask);
	if (errno && state == IBV_QPS_RTR)
		fatal("cannot find a path from %s to the peer's adapter: %m; check that both are on one fabric, and --device and --gid-index at both ends",
		      qp->cq->adapter->name.device);
	if (errno)
		fatal_verbs_error("set up a queue pair");
}

static void repost_recv(struct qp *qp)
{
	qp_post_recv(qp, &qp->recv_sge, qp->recv_sge.length > 0);
}

void qp_open(struct qp *qp, struct cq *cq)
{
	struct adapter *adapter = cq->adapter;
	struct ibv_qp_init_attr init = {
		.send_cq = cq->ibv_cq,
		.recv_cq = cq->ibv_cq,
		.cap = { qp->send_depth, qp->receive_depth, qp->max_sge ?: 1, qp->max_sge ?: 1,
			 adapter->caps.max_inline },
		.qp_type = qp->type,
	};
	struct ibv_qp_attr attr = {
		.port_num = adapter->name.port,
		.qkey = QUEUE_KEY,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE |
				   (qp->type == IBV_QPT_RC ? IBV_ACCESS_REMOTE_READ : 0),
	};

	assert(cq->nr_qps < MAX_QPS_PER_CQ);
	qp->ibv_qp = ibv_create_qp(adapter->pd, &init);
	if (!qp->ibv_qp)
		fatal_verbs_error("create a queue pair");
	qp->cq = cq;
	qp->index = cq->nr_qps;
	cq->qps[cq->nr_qps++] = qp;
	modify(qp, &attr, IBV_QPS_INIT,
	       IBV_QP_PKEY_INDEX | IBV_QP_PORT |
		       (qp->type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS));
	while (qp->auto_repost && qp->recvs_posted < qp->receive_depth)
		repost_recv(qp);
}

void qp_close(struct qp *qp)
{
	qp->cq->qps[qp->index] = NULL;
	ibv_destroy_qp(qp->ibv_qp);
	if (qp->ah)
		ibv_destroy_ah(qp->ah);
}

struct qp_address qp_address(const struct qp *qp)
{
	const struct adapter *adapter = qp->cq->adapter;

	return (struct qp_address){
		.qp_number = qp->ibv_qp->qp_num,
		.lid = adapter->port.lid,
		.gid_high = be64toh(adapter->gid.global.subnet_prefix),
		.gid_low = be64toh(adapter->gid.global.interface_id),
		.mtu = adapter->port.active_mtu,
		.max_reads = min_u64(MAX_READS, min_u64(adapter->device.max_qp_rd_atom,
							adapter->device.max_qp_init_rd_atom)),
		.buffer = qp->mr ? (uintptr_t)qp->mr->addr : 0,
		.key = qp->mr ? qp->mr->rkey : 0,
	};
}

static struct ibv_ah_attr path_to(const struct adapter *adapter, const struct qp_address *remote)
{
	return (struct ibv_ah_attr){
		.grh = {
			.dgid.global = { htobe64(remote->gid_high), htobe64(remote->gid_low) },
			.sgid_index = adapter->name.gid_index,
			.hop_limit = HOP_LIMIT,
		},
		.dlid = remote->lid,
		.is_global = adapter->port.link_layer == IBV_LINK_LAYER_ETHERNET,
		.port_num = adapter->name.port,
	};
}

static void check_address(const struct qp_address *a)
{
	if (!a->qp_number || a->qp_number >> 24 || a->lid > UINT16_MAX || a->mtu < IBV_MTU_256 ||
	    a->mtu > IBV_MTU_4096 || a->max_reads > MAX_READS || a->key > UINT32_MAX)
		fatal("a peer sent an impossible queue pair address; run the same version of laws-rdma at both ends");
}

void qp_connect(struct qp *qp, const struct qp_address *remote)
{
	struct adapter *adapter = qp->cq->adapter;
	struct qp_address own = qp_address(qp);
	struct ibv_qp_attr attr = {
		.path_mtu = min_u64(own.mtu, remote->mtu),
		.dest_qp_num = remote->qp_number,
		.ah_attr = path_to(adapter, remote),
		.max_rd_atomic = min_u64(own.max_reads, remote->max_reads),
		.max_dest_rd_atomic = own.max_reads,
		.min_rnr_timer = RNR_TIMER,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = RETRIES,
		.rnr_retry = RETRIES,
	};
	int to_receive = 0, to_send = IBV_QP_SQ_PSN;

	check_address(remote);
	qp->remote = *remote;
	if (qp->type == IBV_QPT_UD) {
		qp->ah = ibv_create_ah(adapter->pd, &attr.ah_attr);
		if (!qp->ah)
			fatal_verbs_error("find a path to the peer's adapter");
	} else {
		to_receive = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	}
	if (qp->type == IBV_QPT_RC) {
		to_receive |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
		to_send |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			   IBV_QP_MAX_QP_RD_ATOMIC;
	}
	modify(qp, &attr, IBV_QPS_RTR, to_receive);
	modify(qp, &attr, IBV_QPS_RTS, to_send);
}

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

void qp_post_send(struct qp *qp, const struct send_request *wr)
{
	struct ibv_send_wr *bad, request = {
		.wr_id = ++qp->sends_posted * MAX_QPS_PER_CQ + qp->index,
		.sg_list = wr->sges,
		.num_sge = (int)wr->nr_sges,
		.opcode = wr->opcode,
		.imm_data = htobe32(wr->immediate),
		.wr.rdma = { wr->remote, wr->key },
	};

	if (qp->ah) {
		request.wr.ud.ah = qp->ah;
		request.wr.ud.remote_qpn = qp->remote.qp_number;
		request.wr.ud.remote_qkey = QUEUE_KEY;
	}
	/* Only a completion frees the requests before it. */
	if (wr->signalled || qp->sends_posted - qp->last_signalled >= qp->send_depth / 4) {
		request.send_flags |= IBV_SEND_SIGNALED;
		qp->last_signalled = qp->sends_posted;
	}
	if (wr->inlined && fits_inline(qp, wr))
		request.send_flags |= IBV_SEND_INLINE;
	qp->op_counts[op_counter_of(wr->opcode)]++;
	errno = ibv_post_send(qp->ibv_qp, &request, &bad);
	if (errno)
		fatal_verbs_error("post a request");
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

void qp_handle_completion(struct qp *qp, const struct ibv_wc *done)
{
	uint64_t request = done->wr_id / MAX_QPS_PER_CQ;

	if (done->status)
		fatal("an RDMA request failed: %s; check that the peer is alive and that RDMA packets reach it (try ibv_rc_pingpong)",
		      ibv_wc_status_str(done->status));
	if (request) {
		qp->sends_completed = request;
	} else {
		qp->recvs_completed++;
		if (qp->auto_repost)
			repost_recv(qp);
	}
	if (qp->on_completion)
		qp->on_completion(qp->owner, request ? NULL : done);
}
