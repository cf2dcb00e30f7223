// SPDX-License-Identifier: GPL-2.0-only
/*
 * The LoP test: rank 0 sends a message to each of p peers and waits for their replies. Every round
 * covers all values of p, so that a drift in the speed of the hosts affects all of them equally.
 */
#include <stdlib.h>

#include "laws-rdma/bench/test_spec.h"

#define DEPTH 16
#define WARM_UP_ROUNDS 5
#define GRH_BYTES 40 /* the global routing header that precedes a received datagram */

struct lop_test {
	struct cq cq;
	struct qp qps[MAX_PEERS];
	struct send_request wrs[MAX_PEERS];
	struct ibv_sge source;
	struct ibv_mr *mr; /* the send buffer, then a receive buffer for each QP */
	unsigned int nr_qps;
};

static void set_up(struct lop_test *t, struct comm *comm, const struct test_spec *test)
{
	bool writes = test->transport == LOP_RC_WRITE || test->transport == LOP_UC_WRITE;
	size_t slot = (GRH_BYTES + test->bytes + 63) / 64 * 64;
	struct qp *by_rank[MAX_RANKS] = {};

	t->nr_qps = comm->rank ? 1 : comm->size - 1;
	t->mr = mr_alloc(comm->adapter, (1 + t->nr_qps) * slot);
	t->source = make_sge(t->mr, t->mr->addr, test->bytes);
	cq_open(&t->cq, comm->adapter, comm->busy_poll, 2 * DEPTH * t->nr_qps);
	for (unsigned int i = 0; i < t->nr_qps; i++) {
		t->qps[i] = (struct qp){
			.type = lop_qp_type(test->transport),
			.send_depth = DEPTH,
			.receive_depth = DEPTH,
			.mr = t->mr,
			.auto_repost = comm->rank != 0,
			.recv_sge = make_sge(t->mr, (char *)t->mr->addr + (1 + i) * slot, slot),
		};
		qp_open(&t->qps[i], &t->cq);
		by_rank[comm->rank ? 0 : i + 1] = &t->qps[i];
	}
	comm_connect(comm, by_rank);
	for (unsigned int i = 0; i < t->nr_qps; i++) {
		t->wrs[i] = qp_write_request(&t->qps[i], &t->source, (comm->rank ?: 1) * slot, 0);
		if (!writes)
			t->wrs[i].opcode = IBV_WR_SEND;
		t->wrs[i].signalled = !comm->rank;
		t->wrs[i].inlined = test->inlined;
	}
}

static void time_once(struct lop_test *t, unsigned int peers, double *ns)
{
	int64_t start = monotonic_ns(), recvs_posted, sends_posted;

	for (unsigned int i = 0; i < peers; i++)
		qp_post_recv(&t->qps[i], &t->qps[i].recv_sge, 1);
	recvs_posted = monotonic_ns();
	for (unsigned int i = 0; i < peers; i++)
		qp_post_send(&t->qps[i], &t->wrs[i]);
	sends_posted = monotonic_ns();
	for (unsigned int i = 0; i < peers; i++)
		qp_wait_recvs(&t->qps[i], t->qps[i].recvs_posted);

	ns[PHASE_ROUND_TRIP] = (double)(monotonic_ns() - recvs_posted);
	ns[PHASE_SENDS] = (double)(sends_posted - recvs_posted);
	ns[PHASE_RECEIVES] = (double)(recvs_posted - start);
	for (unsigned int i = 0; i < peers; i++)
		qp_wait_sends(&t->qps[i]);
}

static void run_root(struct lop_test *t, const struct test_spec *test, struct lop_series *series)
{
	*series = (struct lop_series){ test->transport, test->inlined, t->nr_qps };
	for (unsigned int i = 0; i < t->nr_qps; i++) {
		series->timings[i] = (struct lop_timings){ i + 1, test->iterations };
		for (int phase = 0; phase < NR_PHASES; phase++)
			series->timings[i].ns[phase] =
				must(calloc(test->iterations, sizeof(double)));
	}
	for (long round = -WARM_UP_ROUNDS; round < (long)test->iterations; round++) {
		for (unsigned int i = 0; i < t->nr_qps; i++) {
			double ns[NR_PHASES];

			time_once(t, i + 1, ns);
			for (int phase = 0; phase < NR_PHASES && round >= 0; phase++)
				series->timings[i].ns[phase][round] = ns[phase];
		}
	}
}

/* In each round, rank k gets one message for every p of k or more. */
static void run_peer(struct lop_test *t, const struct test_spec *test)
{
	uint64_t total = (WARM_UP_ROUNDS + test->iterations) * (test->nr_ranks - test->rank);

	for (uint64_t i = 1; i <= total; i++) {
		qp_wait_recvs(t->qps, i);
		qp_post_send_blocking(t->qps, t->wrs);
	}
}

void lop_test_run(struct comm *comm, const struct test_spec *test, struct lop_series *series)
{
	struct lop_test t = {};

	set_up(&t, comm, test);
	if (comm->rank)
		run_peer(&t, test);
	else
		run_root(&t, test, series);
	comm_sync(comm);
	cq_close(&t.cq);
	mr_free(t.mr);
}
