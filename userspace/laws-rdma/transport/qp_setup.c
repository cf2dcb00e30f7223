// SPDX-License-Identifier: GPL-2.0-only
/* Creates, connects and destroys queue pairs and completion queues. */
#include <assert.h>
#include <endian.h>
#include <errno.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/transport/qp.h"

#define MAX_READS 16   /* outstanding RDMA reads */
#define ACK_TIMEOUT 18 /* 1 s */
#define RETRIES 7      /* as rnr_retry, 7 means no limit */
#define RNR_TIMER 12   /* 0.64 ms */

void cq_open(struct cq *cq, struct adapter *adapter, bool busy_poll, unsigned int depth)
{
	*cq = (struct cq){ .adapter = adapter };
	if (!busy_poll)
		cq->events = verbs_must(ibv_create_comp_channel(adapter->context),
					"create a completion channel");
	cq->ibv_cq = verbs_must(ibv_create_cq(adapter->context, (int)depth, NULL, cq->events, 0),
				"create a completion queue");
}

void cq_close(struct cq *cq)
{
	for (unsigned int i = 0; i < cq->nr_qps; i++)
		if (cq->qps[i])
			qp_close(cq->qps[i]);
	ibv_destroy_cq(cq->ibv_cq);
	if (cq->events)
		ibv_destroy_comp_channel(cq->events);
}

static void change_state(struct qp *qp, struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask)
{
	attr->qp_state = state;
	errno = ibv_modify_qp(qp->ibv_qp, attr, IBV_QP_STATE | mask);
	if (errno && state == IBV_QPS_RTR)
		fatal("cannot find a path from %s to the peer's adapter: %m; check that both are on the same fabric, and check --device and --gid-index at both ends",
		      qp->cq->adapter->spec.device);
	if (errno)
		fatal_verbs_error("set up a queue pair");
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
		.port_num = adapter->spec.port,
		.qkey = QKEY,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE |
				   (qp->type == IBV_QPT_RC ? IBV_ACCESS_REMOTE_READ : 0),
	};

	assert(cq->nr_qps < MAX_QPS_PER_CQ);
	qp->ibv_qp = verbs_must(ibv_create_qp(adapter->pd, &init), "create a queue pair");
	qp->cq = cq;
	qp->index = cq->nr_qps;
	cq->qps[cq->nr_qps++] = qp;
	change_state(qp, &attr, IBV_QPS_INIT,
		     IBV_QP_PKEY_INDEX | IBV_QP_PORT |
			     (qp->type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS));
	while (qp->auto_repost && qp->recvs_posted < qp->receive_depth)
		qp_post_default_recv(qp);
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
		.addr = qp->mr ? (uintptr_t)qp->mr->addr : 0,
		.rkey = qp->mr ? qp->mr->rkey : 0,
	};
}

static struct ibv_ah_attr address_vector(const struct adapter *adapter,
					 const struct qp_address *remote)
{
	struct ibv_ah_attr vector = path_address_vector(adapter->spec.path);

	vector.grh.dgid.global.subnet_prefix = htobe64(remote->gid_high);
	vector.grh.dgid.global.interface_id = htobe64(remote->gid_low);
	vector.grh.sgid_index = adapter->spec.gid_index;
	vector.dlid = remote->lid;
	vector.port_num = adapter->spec.port;
	return vector;
}

static void check_address(const struct qp_address *a)
{
	if (!a->qp_number || a->qp_number >> 24 || a->lid > UINT16_MAX || a->mtu < IBV_MTU_256 ||
	    a->mtu > IBV_MTU_4096 || a->max_reads > MAX_READS || a->rkey > UINT32_MAX)
		fatal("a peer sent an invalid queue pair address; run the same version of laws-rdma at both ends");
}

void qp_connect(struct qp *qp, const struct qp_address *remote)
{
	struct adapter *adapter = qp->cq->adapter;
	struct qp_address own = qp_address(qp);
	struct ibv_qp_attr attr = {
		.path_mtu = min_u64(own.mtu, remote->mtu),
		.dest_qp_num = remote->qp_number,
		.ah_attr = address_vector(adapter, remote),
		.max_rd_atomic = min_u64(own.max_reads, remote->max_reads),
		.max_dest_rd_atomic = own.max_reads,
		.min_rnr_timer = RNR_TIMER,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = RETRIES,
		.rnr_retry = RETRIES,
	};
	int rtr_mask = 0, rts_mask = IBV_QP_SQ_PSN;

	check_address(remote);
	qp->remote = *remote;
	if (qp->type == IBV_QPT_UD)
		qp->ah = verbs_must(ibv_create_ah(adapter->pd, &attr.ah_attr),
				    "find a path to the peer's adapter");
	else
		rtr_mask = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	if (qp->type == IBV_QPT_RC) {
		rtr_mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
		rts_mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			    IBV_QP_MAX_QP_RD_ATOMIC;
	}
	change_state(qp, &attr, IBV_QPS_RTR, rtr_mask);
	change_state(qp, &attr, IBV_QPS_RTS, rts_mask);
}
