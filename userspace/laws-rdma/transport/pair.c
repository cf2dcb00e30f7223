// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <endian.h>
#include <errno.h>

#include "laws-rdma/transport/fatal.h"
#include "laws-rdma/transport/pair.h"

#define QUEUE_KEY 0x4c415753
#define MAX_READS 16
#define HOP_LIMIT 64
#define ACK_TIMEOUT 18 /* 1 s */
#define RETRIES 7      /* for a receiver that is not ready, this means no limit */
#define RNR_TIMER 12   /* 0.64 ms */

static void modify(struct pair *pair, struct ibv_qp_attr *attr, enum ibv_qp_state state, int mask)
{
	attr->qp_state = state;
	errno = ibv_modify_qp(pair->qp, attr, IBV_QP_STATE | mask);
	if (errno && state == IBV_QPS_RTR)
		give_up("cannot find a path from %s to the peer's adapter: %m; check that both are on one fabric, and --device and --gid-index at both ends",
			pair->poller->adapter->name.device);
	if (errno)
		verbs_failed("set up a queue pair");
}

static void refill(struct pair *pair)
{
	pair_expect(pair, &pair->landing, pair->landing.length > 0);
}

void pair_open(struct pair *pair, struct poller *poller)
{
	struct adapter *adapter = poller->adapter;
	struct ibv_qp_init_attr init = {
		.send_cq = poller->cq,
		.recv_cq = poller->cq,
		.cap = { pair->send_depth, pair->receive_depth, pair->max_sge ?: 1,
			 pair->max_sge ?: 1, adapter->can.max_inline },
		.qp_type = pair->type,
	};
	struct ibv_qp_attr attr = {
		.port_num = adapter->name.port,
		.qkey = QUEUE_KEY,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE |
				   (pair->type == IBV_QPT_RC ? IBV_ACCESS_REMOTE_READ : 0),
	};

	assert(poller->nr_pairs < POLLER_MAX_PAIRS);
	pair->qp = ibv_create_qp(adapter->pd, &init);
	if (!pair->qp)
		verbs_failed("create a queue pair");
	pair->poller = poller;
	pair->index = poller->nr_pairs;
	poller->pairs[poller->nr_pairs++] = pair;
	modify(pair, &attr, IBV_QPS_INIT,
	       IBV_QP_PKEY_INDEX | IBV_QP_PORT |
		       (pair->type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS));
	while (pair->refills && pair->expected < pair->receive_depth)
		refill(pair);
}

void pair_close(struct pair *pair)
{
	pair->poller->pairs[pair->index] = NULL;
	ibv_destroy_qp(pair->qp);
	if (pair->ah)
		ibv_destroy_ah(pair->ah);
}

struct pair_address pair_address(const struct pair *pair)
{
	const struct adapter *adapter = pair->poller->adapter;

	return (struct pair_address){
		.qp_number = pair->qp->qp_num,
		.lid = adapter->port.lid,
		.gid_high = be64toh(adapter->gid.global.subnet_prefix),
		.gid_low = be64toh(adapter->gid.global.interface_id),
		.mtu = adapter->port.active_mtu,
		.max_reads = lesser(MAX_READS, lesser(adapter->device.max_qp_rd_atom,
						      adapter->device.max_qp_init_rd_atom)),
		.memory = pair->arena ? (uintptr_t)pair->arena->addr : 0,
		.key = pair->arena ? pair->arena->rkey : 0,
	};
}

static struct ibv_ah_attr path_to(const struct adapter *adapter, const struct pair_address *remote)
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

static void check_address(const struct pair_address *a)
{
	if (!a->qp_number || a->qp_number >> 24 || a->lid > UINT16_MAX || a->mtu < IBV_MTU_256 ||
	    a->mtu > IBV_MTU_4096 || a->max_reads > MAX_READS || a->key > UINT32_MAX)
		give_up("a peer sent an impossible queue pair address; run the same version of laws-rdma at both ends");
}

void pair_join(struct pair *pair, const struct pair_address *remote)
{
	struct adapter *adapter = pair->poller->adapter;
	struct pair_address own = pair_address(pair);
	struct ibv_qp_attr attr = {
		.path_mtu = lesser(own.mtu, remote->mtu),
		.dest_qp_num = remote->qp_number,
		.ah_attr = path_to(adapter, remote),
		.max_rd_atomic = lesser(own.max_reads, remote->max_reads),
		.max_dest_rd_atomic = own.max_reads,
		.min_rnr_timer = RNR_TIMER,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = RETRIES,
		.rnr_retry = RETRIES,
	};
	int to_receive = 0, to_send = IBV_QP_SQ_PSN;

	check_address(remote);
	pair->remote = *remote;
	if (pair->type == IBV_QPT_UD) {
		pair->ah = ibv_create_ah(adapter->pd, &attr.ah_attr);
		if (!pair->ah)
			verbs_failed("find a path to the peer's adapter");
	} else {
		to_receive = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
	}
	if (pair->type == IBV_QPT_RC) {
		to_receive |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
		to_send |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			   IBV_QP_MAX_QP_RD_ATOMIC;
	}
	modify(pair, &attr, IBV_QPS_RTR, to_receive);
	modify(pair, &attr, IBV_QPS_RTS, to_send);
}

static enum tally tally_of(enum ibv_wr_opcode opcode)
{
	if (opcode == IBV_WR_RDMA_READ)
		return TALLY_READS;
	return opcode == IBV_WR_SEND ? TALLY_SENDS : TALLY_WRITES;
}

static bool fits_inline(const struct pair *pair, const struct post *post)
{
	return post->nr_pieces == 1 && post->opcode != IBV_WR_RDMA_READ &&
	       post->pieces->length <= pair->poller->adapter->can.max_inline;
}

void pair_post(struct pair *pair, const struct post *post)
{
	struct ibv_send_wr *bad, request = {
		.wr_id = ++pair->posted * POLLER_MAX_PAIRS + pair->index,
		.sg_list = post->pieces,
		.num_sge = (int)post->nr_pieces,
		.opcode = post->opcode,
		.imm_data = htobe32(post->immediate),
		.wr.rdma = { post->remote, post->key },
	};

	if (pair->ah) {
		request.wr.ud.ah = pair->ah;
		request.wr.ud.remote_qpn = pair->remote.qp_number;
		request.wr.ud.remote_qkey = QUEUE_KEY;
	}
	/* Only a completion frees the requests before it. */
	if (post->signal || pair->posted - pair->signalled >= pair->send_depth / 4) {
		request.send_flags |= IBV_SEND_SIGNALED;
		pair->signalled = pair->posted;
	}
	if (post->inlined && fits_inline(pair, post))
		request.send_flags |= IBV_SEND_INLINE;
	pair->tallies[tally_of(post->opcode)]++;
	errno = ibv_post_send(pair->qp, &request, &bad);
	if (errno)
		verbs_failed("post a request");
}

void pair_post_waiting(struct pair *pair, const struct post *post)
{
	while (!pair_room(pair))
		poller_turn(pair->poller);
	pair_post(pair, post);
}

void pair_expect(struct pair *pair, struct ibv_sge *pieces, unsigned int nr_pieces)
{
	struct ibv_recv_wr request = { pair->index, NULL, pieces, (int)nr_pieces }, *bad;

	pair->expected++;
	errno = ibv_post_recv(pair->qp, &request, &bad);
	if (errno)
		verbs_failed("post a receive");
}

void pair_await_arrivals(struct pair *pair, uint64_t total)
{
	while (pair->arrived < total)
		poller_turn(pair->poller);
}

void pair_await_sends(struct pair *pair)
{
	while (pair->completed < pair->signalled)
		poller_turn(pair->poller);
}

void pair_complete(struct pair *pair, const struct ibv_wc *done)
{
	uint64_t request = done->wr_id / POLLER_MAX_PAIRS;

	if (done->status)
		give_up("an RDMA request failed: %s; check that the peer is alive and that RDMA packets reach it (try ibv_rc_pingpong)",
			ibv_wc_status_str(done->status));
	if (request) {
		pair->completed = request;
	} else {
		pair->arrived++;
		if (pair->refills)
			refill(pair);
	}
	if (pair->notify)
		pair->notify(pair->owner, request ? NULL : done);
}
