// SPDX-License-Identifier: GPL-2.0-only
/* Checks that every design delivers every byte, and that it counts its operations correctly. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "laws-rdma/channel/internal.h"

#define LARGEST ((size_t)4 << 20)
#define BLOCK 1000
#define SPARE 4096
#define BOTH_RANKS 2

/* The two ends have different strides and alignments. */
static struct span span_in(char *memory, size_t length, enum design design, bool sending)
{
	size_t block = design_is_strided(design) ? BLOCK : 0;

	return (struct span){ memory + (sending ? 3 : 5), length, block,
			      block ? block + (sending ? 24 : 7) : 0 };
}

static size_t buffer_size(size_t length)
{
	return length + length / 32 + SPARE;
}

struct endpoint {
	struct comm *comm;
	enum design design;
	struct peer_link peer;
	char *out, *in;
};

/* Sends one message from the rank @from. If @from is BOTH_RANKS, both send at once. */
static void transfer_one(struct endpoint *e, size_t length, unsigned int from)
{
	struct span out = span_in(e->out, length, e->design, true);
	struct span in = span_in(e->in, length, e->design, false);
	unsigned int rank = e->comm->rank;

	if (from != !rank) {
		fill(out, 2 * length + rank);
		channel_send(e->peer.channel, out);
	}
	if (from != rank) {
		memset(e->in, 0, buffer_size(length));
		channel_receive(e->peer.channel, in);
	}
	channel_wait(e->peer.channel, 0);
	if (from != rank)
		verify(in, 2 * length + !rank, design_name(e->design));
}

/* Sizes near those of a slot, a chunk and the ring, with and without a record's 16-byte header. */
static void transfer_sizes(struct endpoint *e)
{
	static const size_t edges[] = { 1,    2,    112,  113,	128,   129,
					1008, 1009, 1024, 1025, 16001, CHANNEL_CHUNK + 1 };

	for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
		transfer_one(e, edges[i], BOTH_RANKS);
	transfer_one(e, RING_BYTES + 1, BOTH_RANKS);
	transfer_one(e, LARGEST, 0);
	for (size_t size = 4; size < LARGEST && exhaustive; size *= 2) {
		transfer_one(e, size - 1, BOTH_RANKS);
		transfer_one(e, size, 1);
		transfer_one(e, size + 1, 0);
	}
	for (size_t size = RING_BYTES - 17; size < RING_BYTES - 14 && exhaustive; size++)
		transfer_one(e, size, BOTH_RANKS);
}

static size_t burst_length(size_t i)
{
	return 1 + i * 7919 % (i % 16 ? 300 : 9000);
}

/* Tests flow control: the receiver posts nothing until the sender has blocked. */
static void transfer_burst(struct endpoint *e)
{
	size_t count = exhaustive ? 1500 : RING_BYTES / SLOT_BYTES + 40, slot = buffer_size(9000);
	bool sending = !e->comm->rank;
	char *memory = sending ? e->out : e->in;
	unsigned long seen = 0;

	if (sending)
		shared_counters[0] = 0;
	comm_sync(e->comm);
	while (!sending && (!seen || seen != shared_counters[0])) {
		seen = shared_counters[0];
		usleep(30000);
	}
	EXPECT(seen < count, "%s: the sender was never held back", design_name(e->design));
	for (size_t i = 0; i < count + CHANNEL_WINDOW; i++) {
		char *place = memory + i % CHANNEL_WINDOW * slot;
		struct span span = span_in(place, burst_length(i), e->design, sending);
		size_t old = i - CHANNEL_WINDOW;

		channel_wait(e->peer.channel, i < count ? CHANNEL_WINDOW - 1 : 0);
		if (!sending && i >= CHANNEL_WINDOW)
			verify(span_in(place, burst_length(old), e->design, false), old,
			       design_name(e->design));
		if (i < count && sending) {
			fill(span, i);
			channel_send(e->peer.channel, span);
			shared_counters[0]++;
		} else if (i < count) {
			memset(place, 0, slot);
			channel_receive(e->peer.channel, span);
		}
	}
}

void check_delivery(struct comm *comm)
{
	struct endpoint e = { comm, .out = pages_alloc(buffer_size(LARGEST)),
			      .in = pages_alloc(buffer_size(LARGEST)) };

	for (e.design = 0; !design_is_raw(e.design); e.design++) {
		peer_link_open(&e.peer, comm, e.design);
		transfer_sizes(&e);
		transfer_burst(&e);
		peer_link_close(&e.peer);
		if (comm->rank)
			printf("intact_%s=1\n", design_name(e.design));
	}
}

/* Prints the verbs calls per message, and checks the channel's own counters against them. */
static void count_design(struct comm *comm, enum design design, char *memory)
{
	const size_t count = 128, length = 2 * SLOT_BYTES - 500;
	struct span span = span_in(memory, length, design, !comm->rank);
	uint64_t op_counts[NR_OP_COUNTERS] = {}, registered;
	struct peer_link peer;

	peer_link_open(&peer, comm, design);
	regcache_invalidate(comm->cache, memory, buffer_size(length));
	registered = regcache_registrations(comm->cache);
	verbs_log = (struct verbs_log){ .user_start = (uintptr_t)memory,
					.user_end = (uintptr_t)memory + buffer_size(length) };
	for (size_t i = 0; i < count; i++)
		(comm->rank ? channel_receive : channel_send)(peer.channel, span);
	channel_wait(peer.channel, 0);
	channel_add_op_counts(peer.channel, op_counts);
	peer_link_close(&peer);
	EXPECT(op_counts[OP_WRITES] == verbs_log.writes, "%s miscounts its writes",
	       design_name(design));
	EXPECT(regcache_registrations(comm->cache) - registered == verbs_log.registrations,
	       "%s miscounts its registrations", design_name(design));

	shared_counters[2] += verbs_log.writes;
	shared_counters[3] += verbs_log.user_bytes;
	shared_counters[4] += op_counts[OP_COPIED_BYTES];
	shared_counters[5] += verbs_log.registrations;
	comm_sync(comm);
	if (comm->rank)
		return;
	printf("%1$s_writes=%2$g\n%1$s_direct=%3$g\n%1$s_copies=%4$g\n%1$s_registrations=%5$lu\n",
	       design_name(design), (double)atomic_exchange(&shared_counters[2], 0) / (double)count,
	       (double)atomic_exchange(&shared_counters[3], 0) / (double)(count * length),
	       (double)atomic_exchange(&shared_counters[4], 0) / (double)(count * length),
	       atomic_exchange(&shared_counters[5], 0));
}

void check_counters(struct comm *comm)
{
	char *memory = pages_alloc(buffer_size(SPARE));

	for (enum design design = 0; !design_is_raw(design); design++)
		count_design(comm, design, memory);
}
