// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "laws-rdma/bench/raw.h"

#define SEND_DEPTH 128
#define RECEIVE_DEPTH 512
/* A stream's receiver reports after this many sends, so that it never lacks a receive. */
#define CREDIT (RECEIVE_DEPTH / 4)

struct raw {
	struct team *team;
	const struct job *job;
	struct poller poller;
	struct pair pair;
	struct ibv_sge piece;
	struct post post, report;
	uint64_t awaited;
};

struct raw *raw_open(struct team *team, const struct job *job)
{
	struct raw *raw = must(calloc(1, sizeof(*raw)));
	struct ibv_mr *arena = arena_alloc(team->adapter, job->bytes);
	bool ping_pong = job->pattern == PATTERN_PING_PONG;

	raw->team = team;
	raw->job = job;
	raw->piece = piece_of(arena, arena->addr, job->bytes);
	raw->pair = (struct pair){
		.type = IBV_QPT_RC,
		.send_depth = SEND_DEPTH,
		.receive_depth = RECEIVE_DEPTH,
		.arena = arena,
		.refills = true,
		.landing = raw->piece,
	};
	poller_open(&raw->poller, team->adapter, team->spin, SEND_DEPTH + RECEIVE_DEPTH);
	pair_open(&raw->pair, &raw->poller);
	team_connect_one(team, &raw->pair, !team->rank);

	raw->report = (struct post){ .opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
				     .remote = raw->pair.remote.memory,
				     .key = raw->pair.remote.key };
	raw->post = raw->report;
	raw->post.pieces = &raw->piece;
	raw->post.nr_pieces = 1;
	raw->post.inlined = true;
	if (job->design == DESIGN_RAW_SEND)
		raw->post.opcode = IBV_WR_SEND;
	else if (job->design == DESIGN_RAW_READ)
		raw->post.opcode = IBV_WR_RDMA_READ;
	else if (!ping_pong)
		raw->post.opcode = IBV_WR_RDMA_WRITE;
	return raw;
}

void raw_close(struct raw *raw)
{
	team_sync(raw->team);
	poller_close(&raw->poller);
	arena_free(raw->pair.arena);
	free(raw);
}

static void await_next(struct raw *raw)
{
	pair_await_arrivals(&raw->pair, ++raw->awaited);
}

/* A send's completion is awaited, as ib_send_lat does. A write's is not, as in the channel. */
static void ping_pong(struct raw *raw, uint64_t count)
{
	raw->post.signal = raw->post.opcode == IBV_WR_SEND;
	while (count--) {
		if (raw->team->rank)
			await_next(raw);
		pair_post_waiting(&raw->pair, &raw->post);
		if (raw->post.signal)
			pair_await_sends(&raw->pair);
		if (!raw->team->rank)
			await_next(raw);
	}
}

static void stream_sends(struct raw *raw, uint64_t count)
{
	uint64_t reports = raw->awaited;

	for (uint64_t i = 1; i <= count; i++) {
		if (raw->team->rank) {
			await_next(raw);
			if (i % CREDIT == 0 || i == count)
				pair_post_waiting(&raw->pair, &raw->report);
			continue;
		}
		if (i > RECEIVE_DEPTH && i % CREDIT == 1)
			await_next(raw);
		pair_post_waiting(&raw->pair, &raw->post);
	}
	if (!raw->team->rank) {
		raw->awaited = reports + (count + CREDIT - 1) / CREDIT;
		pair_await_arrivals(&raw->pair, raw->awaited);
	}
}

/* The target takes no part, and is told only of the end, so that it knows the client is alive. */
static void one_sided(struct raw *raw, uint64_t count)
{
	bool singly = raw->job->pattern == PATTERN_PING_PONG;

	if (raw->team->rank) {
		await_next(raw);
		return;
	}
	while (count--) {
		raw->post.signal = singly || !count;
		pair_post_waiting(&raw->pair, &raw->post);
		if (raw->post.signal)
			pair_await_sends(&raw->pair);
	}
	pair_post_waiting(&raw->pair, &raw->report);
}

void raw_run(struct raw *raw, uint64_t count)
{
	if (raw->post.opcode == IBV_WR_RDMA_READ || raw->post.opcode == IBV_WR_RDMA_WRITE)
		one_sided(raw, count);
	else if (raw->job->pattern == PATTERN_PING_PONG)
		ping_pong(raw, count);
	else
		stream_sends(raw, count);
}

void raw_tally(const struct raw *raw, uint64_t *tallies)
{
	for (int i = 0; i < NR_TALLIES; i++)
		tallies[i] += raw->pair.tallies[i];
}
