// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "laws-rdma/bench/raw_verbs.h"

#define SEND_DEPTH 128
#define RECEIVE_DEPTH 512
/* A stream's receiver acknowledges sends in groups, so the sender never overruns its queue. */
#define ACK_INTERVAL (RECEIVE_DEPTH / 4)

struct raw {
	struct comm *comm;
	const struct test_spec *test;
	struct cq cq;
	struct qp qp;
	struct ibv_sge sge;
	struct send_request wr, ack;
	uint64_t awaited; /* receive completions consumed so far */
};

struct raw *raw_open(struct comm *comm, const struct test_spec *test)
{
	struct raw *raw = must(calloc(1, sizeof(*raw)));
	struct ibv_mr *mr = mr_alloc(comm->adapter, test->bytes);

	raw->comm = comm;
	raw->test = test;
	raw->sge = make_sge(mr, mr->addr, test->bytes);
	raw->qp = qp_rc(SEND_DEPTH, RECEIVE_DEPTH, mr);
	raw->qp.recv_sge = raw->sge;
	cq_open(&raw->cq, comm->adapter, comm->busy_poll, SEND_DEPTH + RECEIVE_DEPTH);
	qp_open(&raw->qp, &raw->cq);
	comm_connect_one(comm, &raw->qp, !comm->rank);

	raw->wr = raw->ack = qp_write_request(&raw->qp, &raw->sge, 0, 0);
	raw->ack.nr_sges = 0;
	if (test->design == DESIGN_RAW_SEND)
		raw->wr.opcode = IBV_WR_SEND;
	else if (test->design == DESIGN_RAW_READ)
		raw->wr.opcode = IBV_WR_RDMA_READ;
	else if (test->pattern != PATTERN_PING_PONG)
		raw->wr.opcode = IBV_WR_RDMA_WRITE;
	return raw;
}

void raw_close(struct raw *raw)
{
	comm_sync(raw->comm);
	cq_close(&raw->cq);
	mr_free(raw->qp.mr);
	free(raw);
}

static void wait_next_recv(struct raw *raw)
{
	qp_wait_recvs(&raw->qp, ++raw->awaited);
}

/* Waits for each send to complete, as ib_send_lat does. As in a channel, writes are not awaited. */
static void ping_pong(struct raw *raw, uint64_t count)
{
	raw->wr.signalled = raw->wr.opcode == IBV_WR_SEND;
	while (count--) {
		if (raw->comm->rank)
			wait_next_recv(raw);
		qp_post_send_blocking(&raw->qp, &raw->wr);
		if (raw->wr.signalled)
			qp_wait_sends(&raw->qp);
		if (!raw->comm->rank)
			wait_next_recv(raw);
	}
}

static void stream_sends(struct raw *raw, uint64_t count)
{
	uint64_t acks = raw->awaited;

	for (uint64_t i = 1; i <= count; i++) {
		if (raw->comm->rank) {
			wait_next_recv(raw);
			if (i % ACK_INTERVAL == 0 || i == count)
				qp_post_send_blocking(&raw->qp, &raw->ack);
			continue;
		}
		if (i > RECEIVE_DEPTH && i % ACK_INTERVAL == 1)
			wait_next_recv(raw);
		qp_post_send_blocking(&raw->qp, &raw->wr);
	}
	if (!raw->comm->rank) {
		raw->awaited = acks + (count + ACK_INTERVAL - 1) / ACK_INTERVAL;
		qp_wait_recvs(&raw->qp, raw->awaited);
	}
}

/* The target takes no part. It gets one message after each batch, to show that rank 0 is alive. */
static void one_sided(struct raw *raw, uint64_t count)
{
	bool one_at_a_time = raw->test->pattern == PATTERN_PING_PONG;

	if (raw->comm->rank) {
		wait_next_recv(raw);
		return;
	}
	while (count--) {
		raw->wr.signalled = one_at_a_time || !count;
		qp_post_send_blocking(&raw->qp, &raw->wr);
		if (raw->wr.signalled)
			qp_wait_sends(&raw->qp);
	}
	qp_post_send_blocking(&raw->qp, &raw->ack);
}

void raw_run(struct raw *raw, uint64_t count)
{
	if (raw->wr.opcode == IBV_WR_RDMA_READ || raw->wr.opcode == IBV_WR_RDMA_WRITE)
		one_sided(raw, count);
	else if (raw->test->pattern == PATTERN_PING_PONG)
		ping_pong(raw, count);
	else
		stream_sends(raw, count);
}

const uint64_t *raw_op_counts(const struct raw *raw)
{
	return raw->qp.op_counts;
}
