// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <stdlib.h>

#include "laws-rdma/fit/barrier.h"
#include "laws-rdma/fit/regress.h"
#include "laws-rdma/bench/barrier.h"
#include "laws-rdma/bench/job.h"

#define DEPTH 32
#define WARM_UP 3

/*
 * A rank signals another by writing the barrier's number to its own word there. It does so once
 * in a barrier, so the n-th arrival on a pair belongs to the n-th barrier.
 */
struct barrier_words {
	uint64_t from[MAX_RANKS];
	uint64_t source[DEPTH];
};

struct barrier {
	struct team *team;
	unsigned int ways, rounds;
	uint64_t number;
	struct poller poller;
	struct ibv_mr *arena;
	struct pair pairs[MAX_RANKS]; /* by rank; open only for those that it deals with */
};

static unsigned int ahead(const struct team *team, unsigned int distance)
{
	return (team->rank + distance) % team->size;
}

static unsigned int behind(const struct team *team, unsigned int distance)
{
	return ahead(team, team->size - distance);
}

static struct pair *open_pair(struct barrier *barrier, unsigned int rank)
{
	struct pair *pair = &barrier->pairs[rank];

	if (!pair->qp) {
		*pair = (struct pair){
			.type = IBV_QPT_RC,
			.send_depth = DEPTH,
			.receive_depth = DEPTH,
			.arena = barrier->arena,
			.refills = true,
		};
		pair_open(pair, &barrier->poller);
	}
	return pair;
}

struct barrier *barrier_open(struct team *team, unsigned int ways)
{
	struct barrier *barrier = must(calloc(1, sizeof(*barrier)));
	struct pair *by_rank[MAX_RANKS] = {};

	barrier->team = team;
	barrier->ways = ways;
	barrier->rounds = barrier_rounds(team->size, ways);
	barrier->arena = arena_alloc(team->adapter, sizeof(struct barrier_words));
	poller_open(&barrier->poller, team->adapter, team->spin, 2 * DEPTH * team->size);
	for (unsigned int r = 0; r < barrier->rounds; r++) {
		struct barrier_round round = barrier_round(team->size, ways, r);

		for (unsigned int i = 1; i <= round.signals; i++) {
			unsigned int to = ahead(team, i * round.step);
			unsigned int from = behind(team, i * round.step);

			by_rank[to] = open_pair(barrier, to);
			by_rank[from] = open_pair(barrier, from);
		}
	}
	team_connect(team, by_rank);
	return barrier;
}

static void signal_rank(struct barrier *barrier, unsigned int rank)
{
	struct barrier_words *words = barrier->arena->addr;
	uint64_t *source = &words->source[barrier->number % DEPTH];
	struct ibv_sge piece = piece_of(barrier->arena, source, sizeof(*source));
	struct pair *pair = &barrier->pairs[rank];

	*source = htole64(barrier->number);
	pair_post_waiting(
		pair, &(struct post){
			      .opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
			      .pieces = &piece,
			      .nr_pieces = 1,
			      .remote = pair->remote.memory + barrier->team->rank * sizeof(*source),
			      .key = pair->remote.key,
			      .inlined = true,
		      });
}

void barrier_wait(struct barrier *barrier)
{
	const struct team *team = barrier->team;

	barrier->number++;
	for (unsigned int r = 0; r < barrier->rounds; r++) {
		struct barrier_round round = barrier_round(team->size, barrier->ways, r);

		for (unsigned int i = 1; i <= round.signals; i++)
			signal_rank(barrier, ahead(team, i * round.step));
		for (unsigned int i = 1; i <= round.signals; i++)
			pair_await_arrivals(&barrier->pairs[behind(team, i * round.step)],
					    barrier->number);
	}
}

void barrier_close(struct barrier *barrier)
{
	team_sync(barrier->team);
	poller_close(&barrier->poller);
	arena_free(barrier->arena);
	free(barrier);
}

double run_barriers(struct team *team, const struct job *job)
{
	struct barrier *barrier = barrier_open(team, job->ways);
	double ns[MAX_BATCHES];

	for (int i = 0; i < WARM_UP; i++)
		barrier_wait(barrier);
	for (uint64_t batch = 0; batch < job->batches; batch++) {
		int64_t start = monotonic_ns();

		for (uint64_t i = 0; i < job->count; i++)
			barrier_wait(barrier);
		ns[batch] = (double)(monotonic_ns() - start) / (double)job->count;
	}
	barrier_close(barrier);
	return median_of(ns, job->batches);
}
