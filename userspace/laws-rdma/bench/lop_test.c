// SPDX-License-Identifier: GPL-2.0-only
/*
 * The one-to-p and back experiment. Every round goes through all values of p, so that a drift in
 * the hosts' speed falls on all of them alike.
 */
#include <stdlib.h>

#include "laws-rdma/bench/test_spec.h"

#define DEPTH 16
#define WARM_UP_ROUNDS 5
#define ROUTING_HEADER 40 /* lands before a datagram */

struct experiment {
	struct cq cq;
	struct qp qps[MAX_PEERS];
	struct send_request wrs[MAX_PEERS];
	struct ibv_sge source;
	struct ibv_mr *mr; /* the source, then a landing place for each pair */
	unsigned int nr_qps;
};

static void set_up(struct experiment *e, struct comm *comm, const struct test_spec *test)
{
	bool writes = test->transport == LOP_RC_WRITE || test->transport == LOP_UC_WRITE;
	size_t slot = (ROUTING_HEADER + test->bytes + 63) / 64 * 64;
	struct qp *by_rank[MAX_RANKS] = {};

	e->nr_qps = comm->rank ? 1 : comm->size - 1;
	e->mr = mr_alloc(comm->adapter, (1 + e->nr_qps) * slot);
	e->source = make_sge(e->mr, e->mr->addr, test->bytes);
	cq_open(&e->cq, comm->adapter, comm->busy_poll, 2 * DEPTH * e->nr_qps);
	for (unsigned int i = 0; i < e->nr_qps; i++) {
		e->qps[i] = (struct qp){
			.type = lop_qp_type(test->transport),
			.send_depth = DEPTH,
			.receive_depth = DEPTH,
			.mr = e->mr,
			.auto_repost = comm->rank != 0,
			.recv_sge = make_sge(e->mr, (char *)e->mr->addr + (1 + i) * slot, slot),
		};
		qp_open(&e->qps[i], &e->cq);
		by_rank[comm->rank ? 0 : i + 1] = &e->qps[i];
	}
	comm_connect(comm, by_rank);
	for (unsigned int i = 0; i < e->nr_qps; i++)
		e->wrs[i] = (struct send_request){
			.opcode = writes ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_SEND,
			.sges = &e->source,
			.nr_sges = 1,
			.remote = e->qps[i].remote.buffer + (comm->rank ?: 1) * slot,
			.key = e->qps[i].remote.key,
			.signalled = !comm->rank,
			.inlined = test->inlined,
		};
}

static void time_once(struct experiment *e, unsigned int peers, double *ns)
{
	int64_t start = monotonic_ns(), expected, sent;

	for (unsigned int i = 0; i < peers; i++)
		qp_post_recv(&e->qps[i], &e->qps[i].recv_sge, 1);
	expected = monotonic_ns();
	for (unsigned int i = 0; i < peers; i++)
		qp_post_send(&e->qps[i], &e->wrs[i]);
	sent = monotonic_ns();
	for (unsigned int i = 0; i < peers; i++)
		qp_wait_recvs(&e->qps[i], e->qps[i].recvs_posted);

	ns[PHASEROUND_TRIP] = (double)(monotonic_ns() - expected);
	ns[PHASESENDS] = (double)(sent - expected);
	ns[PHASERECEIVES] = (double)(expected - start);
	for (unsigned int i = 0; i < peers; i++)
		qp_wait_sends(&e->qps[i]);
}

static void lead(struct experiment *e, const struct test_spec *test, struct lop_series *series)
{
	*series = (struct lop_series){ test->transport, test->inlined, e->nr_qps };
	for (unsigned int i = 0; i < e->nr_qps; i++) {
		series->timings[i] = (struct lop_timings){ i + 1, test->count };
		for (int phase = 0; phase < NR_PHASES; phase++)
			series->timings[i].ns[phase] = must(calloc(test->count, sizeof(double)));
	}
	for (long round = -WARM_UP_ROUNDS; round < (long)test->count; round++) {
		for (unsigned int i = 0; i < e->nr_qps; i++) {
			double ns[NR_PHASES];

			time_once(e, i + 1, ns);
			for (int phase = 0; phase < NR_PHASES && round >= 0; phase++)
				series->timings[i].ns[phase][round] = ns[phase];
		}
	}
}

/* Rank k hears from the root whenever p is k or more. */
static void echo(struct experiment *e, const struct test_spec *test)
{
	uint64_t total = (WARM_UP_ROUNDS + test->count) * (test->size - test->rank);

	for (uint64_t i = 1; i <= total; i++) {
		qp_wait_recvs(e->qps, i);
		qp_post_send_blocking(e->qps, e->wrs);
	}
}

void lop_test_run(struct comm *comm, const struct test_spec *test, struct lop_series *series)
{
	struct experiment *e = must(calloc(1, sizeof(*e)));

	set_up(e, comm, test);
	if (comm->rank)
		echo(e, test);
	else
		lead(e, test, series);
	comm_sync(comm);
	cq_close(&e->cq);
	mr_free(e->mr);
	free(e);
}
