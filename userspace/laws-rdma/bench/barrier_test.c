// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <stdlib.h>

#include "laws-rdma/bench/barrier_test.h"
#include "laws-rdma/bench/test_spec.h"
#include "laws-rdma/model/barrier_model.h"

#define DEPTH 32
#define WARM_UP 3

/*
 * A rank signals another by writing the barrier's sequence number to its own word in the other's
 * from[]. It signals each rank at most once per barrier, so the n-th receive completion on a QP
 * belongs to the n-th barrier.
 */
struct barrier_words {
	uint64_t from[MAX_RANKS];
	uint64_t source[DEPTH];
};

struct barrier {
	struct comm *comm;
	unsigned int ways, rounds;
	uint64_t number;
	struct cq cq;
	struct ibv_mr *mr;
	struct qp qps[MAX_RANKS]; /* by rank; open only if the two exchange signals */
};

static unsigned int ahead(const struct comm *comm, unsigned int distance)
{
	return (comm->rank + distance) % comm->size;
}

static unsigned int behind(const struct comm *comm, unsigned int distance)
{
	return ahead(comm, comm->size - distance);
}

static struct qp *open_qp(struct barrier *barrier, unsigned int rank)
{
	struct qp *qp = &barrier->qps[rank];

	if (!qp->ibv_qp) {
		*qp = qp_rc(DEPTH, DEPTH, barrier->mr);
		qp_open(qp, &barrier->cq);
	}
	return qp;
}

struct barrier *barrier_open(struct comm *comm, unsigned int ways)
{
	struct barrier *barrier = must(calloc(1, sizeof(*barrier)));
	struct qp *by_rank[MAX_RANKS] = {};

	barrier->comm = comm;
	barrier->ways = ways;
	barrier->rounds = barrier_rounds(comm->size, ways);
	barrier->mr = mr_alloc(comm->adapter, sizeof(struct barrier_words));
	cq_open(&barrier->cq, comm->adapter, comm->busy_poll, 2 * DEPTH * comm->size);
	for (unsigned int r = 0; r < barrier->rounds; r++) {
		struct barrier_round round = barrier_round(comm->size, ways, r);

		for (unsigned int i = 1; i <= round.signals; i++) {
			unsigned int to = ahead(comm, i * round.step);
			unsigned int from = behind(comm, i * round.step);

			by_rank[to] = open_qp(barrier, to);
			by_rank[from] = open_qp(barrier, from);
		}
	}
	comm_connect(comm, by_rank);
	return barrier;
}

static void signal_rank(struct barrier *barrier, unsigned int rank)
{
	struct barrier_words *words = barrier->mr->addr;
	uint64_t *source = &words->source[barrier->number % DEPTH];
	struct ibv_sge sge = make_sge(barrier->mr, source, sizeof(*source));
	struct qp *qp = &barrier->qps[rank];
	struct send_request wr = qp_write_request(qp, &sge, barrier->comm->rank * sizeof(*source),
						  0);

	*source = htole64(barrier->number);
	qp_post_send_blocking(qp, &wr);
}

void barrier_wait(struct barrier *barrier)
{
	const struct comm *comm = barrier->comm;

	barrier->number++;
	for (unsigned int r = 0; r < barrier->rounds; r++) {
		struct barrier_round round = barrier_round(comm->size, barrier->ways, r);

		for (unsigned int i = 1; i <= round.signals; i++)
			signal_rank(barrier, ahead(comm, i * round.step));
		for (unsigned int i = 1; i <= round.signals; i++)
			qp_wait_recvs(&barrier->qps[behind(comm, i * round.step)], barrier->number);
	}
}

void barrier_close(struct barrier *barrier)
{
	comm_sync(barrier->comm);
	cq_close(&barrier->cq);
	mr_free(barrier->mr);
	free(barrier);
}

double barrier_test_run(struct comm *comm, const struct test_spec *test)
{
	struct barrier *barrier = barrier_open(comm, test->ways);
	double ns[MAX_BATCHES];

	for (int i = 0; i < WARM_UP; i++)
		barrier_wait(barrier);
	for (uint64_t batch = 0; batch < test->batches; batch++) {
		int64_t start = monotonic_ns();

		for (uint64_t i = 0; i < test->iterations; i++)
			barrier_wait(barrier);
		ns[batch] = (double)(monotonic_ns() - start) / (double)test->iterations;
	}
	barrier_close(barrier);
	return median_of(ns, test->batches);
}
