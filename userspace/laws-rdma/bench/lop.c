// SPDX-License-Identifier: GPL-2.0-only
/*
 * The one-to-p and back experiment. Every round goes through all values of p, so that a drift in
 * the hosts' speed falls on all of them alike.
 */
#include <stdlib.h>

#include "laws-rdma/bench/job.h"

#define DEPTH 16
#define WARM_UP_ROUNDS 5
#define ROUTING_HEADER 40 /* lands before a datagram */

struct experiment {
	struct poller poller;
	struct pair pairs[LOP_MAX_PEERS];
	struct post posts[LOP_MAX_PEERS];
	struct ibv_sge source;
	struct ibv_mr *arena; /* the source, then a landing place for each pair */
	unsigned int nr_pairs;
};

static void set_up(struct experiment *e, struct team *team, const struct job *job)
{
	bool writes = job->carrier == CARRIER_RC_WRITE || job->carrier == CARRIER_UC_WRITE;
	size_t slot = (ROUTING_HEADER + job->bytes + 63) / 64 * 64;
	struct pair *by_rank[MAX_RANKS] = {};

	e->nr_pairs = team->rank ? 1 : team->size - 1;
	e->arena = arena_alloc(team->adapter, (1 + e->nr_pairs) * slot);
	e->source = piece_of(e->arena, e->arena->addr, job->bytes);
	poller_open(&e->poller, team->adapter, team->spin, 2 * DEPTH * e->nr_pairs);
	for (unsigned int i = 0; i < e->nr_pairs; i++) {
		e->pairs[i] = (struct pair){
			.type = carrier_type(job->carrier),
			.send_depth = DEPTH,
			.receive_depth = DEPTH,
			.arena = e->arena,
			.refills = team->rank != 0,
			.landing = piece_of(e->arena, (char *)e->arena->addr + (1 + i) * slot,
					    slot),
		};
		pair_open(&e->pairs[i], &e->poller);
		by_rank[team->rank ? 0 : i + 1] = &e->pairs[i];
	}
	team_connect(team, by_rank);
	for (unsigned int i = 0; i < e->nr_pairs; i++)
		e->posts[i] = (struct post){
			.opcode = writes ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_SEND,
			.pieces = &e->source,
			.nr_pieces = 1,
			.remote = e->pairs[i].remote.memory + (team->rank ?: 1) * slot,
			.key = e->pairs[i].remote.key,
			.signal = !team->rank,
			.inlined = job->inlined,
		};
}

static void time_once(struct experiment *e, unsigned int peers, double *ns)
{
	int64_t start = monotonic_ns(), expected, sent;

	for (unsigned int i = 0; i < peers; i++)
		pair_expect(&e->pairs[i], &e->pairs[i].landing, 1);
	expected = monotonic_ns();
	for (unsigned int i = 0; i < peers; i++)
		pair_post(&e->pairs[i], &e->posts[i]);
	sent = monotonic_ns();
	for (unsigned int i = 0; i < peers; i++)
		pair_await_arrivals(&e->pairs[i], e->pairs[i].expected);

	ns[SPAN_ROUND_TRIP] = (double)(monotonic_ns() - expected);
	ns[SPAN_SENDS] = (double)(sent - expected);
	ns[SPAN_RECEIVES] = (double)(expected - start);
	for (unsigned int i = 0; i < peers; i++)
		pair_await_sends(&e->pairs[i]);
}

static void lead(struct experiment *e, const struct job *job, struct lop_series *series)
{
	*series = (struct lop_series){ job->carrier, job->inlined, e->nr_pairs };
	for (unsigned int i = 0; i < e->nr_pairs; i++) {
		series->timings[i] = (struct lop_timings){ i + 1, job->count };
		for (int span = 0; span < NR_SPANS; span++)
			series->timings[i].ns[span] = must(calloc(job->count, sizeof(double)));
	}
	for (long round = -WARM_UP_ROUNDS; round < (long)job->count; round++) {
		for (unsigned int i = 0; i < e->nr_pairs; i++) {
			double ns[NR_SPANS];

			time_once(e, i + 1, ns);
			for (int span = 0; span < NR_SPANS && round >= 0; span++)
				series->timings[i].ns[span][round] = ns[span];
		}
	}
}

/* Rank k hears from the root whenever p is k or more. */
static void echo(struct experiment *e, const struct job *job)
{
	uint64_t total = (WARM_UP_ROUNDS + job->count) * (job->size - job->rank);

	for (uint64_t i = 1; i <= total; i++) {
		pair_await_arrivals(e->pairs, i);
		pair_post_waiting(e->pairs, e->posts);
	}
}

void run_lop(struct team *team, const struct job *job, struct lop_series *series)
{
	struct experiment *e = must(calloc(1, sizeof(*e)));

	set_up(e, team, job);
	if (team->rank)
		echo(e, job);
	else
		lead(e, job, series);
	team_sync(team);
	poller_close(&e->poller);
	arena_free(e->arena);
	free(e);
}
