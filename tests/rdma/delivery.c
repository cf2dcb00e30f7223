// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "laws-rdma/channel/internal.h"

#define LARGEST ((size_t)4 << 20)
#define BLOCK 1000
#define SPARE 4096

/* The two ends have different strides and alignments. */
static struct span span_in(char *memory, size_t length, enum design design, bool sending)
{
	size_t block = design_is_strided(design) ? BLOCK : 0;

	return (struct span){ memory + (sending ? 3 : 5), length, block,
			      block ? block + (sending ? 24 : 7) : 0 };
}

static size_t room_for(size_t length)
{
	return length + length / 32 + SPARE;
}

struct end {
	struct comm *comm;
	enum design design;
	struct peer_link peer;
	char *out, *in;
};

/* From @from to the other rank; or, if that is no rank, both ways at once. */
static void pass_one(struct end *e, size_t length, unsigned int from)
{
	struct span out = span_in(e->out, length, e->design, true);
	struct span in = span_in(e->in, length, e->design, false);
	unsigned int rank = e->comm->rank;

	if (from != !rank) {
		fill(out, 2 * length + rank);
		channel_send(e->peer.channel, out);
	}
	if (from != rank) {
		memset(e->in, 0, room_for(length));
		channel_receive(e->peer.channel, in);
	}
	channel_wait(e->peer.channel, 0);
	if (from != rank)
		verify(in, 2 * length + !rank, design_name(e->design));
}

/* Around a slot, a chunk and the ring, with and without the 16 bytes of a record's header. */
static void pass_sizes(struct end *e)
{
	static const size_t edges[] = { 1,    2,    112,  113,	128,   129,
					1008, 1009, 1024, 1025, 16001, CHANNEL_CHUNK + 1 };

	for (size_t i = 0; i < ARRAY_SIZE(edges); i++)
		pass_one(e, edges[i], 2);
	pass_one(e, RING_BYTES + 1, 2);
	pass_one(e, LARGEST, 0);
	for (size_t size = 4; size < LARGEST && exhaustive; size *= 2) {
		pass_one(e, size - 1, 2);
		pass_one(e, size, 1);
		pass_one(e, size + 1, 0);
	}
	for (size_t size = RING_BYTES - 17; size < RING_BYTES - 14 && exhaustive; size++)
		pass_one(e, size, 2);
}

static size_t burst_length(size_t i)
{
	return 1 + i * 7919 % (i % 16 ? 300 : 9000);
}

/* The receiver posts nothing until the sender has come to a stop. */
static void pass_burst(struct end *e)
{
	size_t count = exhaustive ? 1500 : RING_BYTES / SLOT_BYTES + 40, slot = room_for(9000);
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
	struct end e = { comm, .out = pages_alloc(room_for(LARGEST)),
			 .in = pages_alloc(room_for(LARGEST)) };

	for (e.design = 0; !design_is_raw(e.design); e.design++) {
		peer_link_open(&e.peer, comm, e.design);
		pass_sizes(&e);
		pass_burst(&e);
		peer_link_close(&e.peer);
		if (comm->rank)
			printf("intact_%s=1\n", design_name(e.design));
	}
}

/* Prints what the spy saw for one message, and checks the channel's own tallies against it. */
static void count_design(struct comm *comm, enum design design, char *memory)
{
	const size_t count = 128, length = 2 * SLOT_BYTES - 500;
	struct span span = span_in(memory, length, design, !comm->rank);
	uint64_t op_counts[NR_OP_COUNTERS] = {}, registered;
	struct peer_link peer;

	peer_link_open(&peer, comm, design);
	regcache_invalidate(comm->cache, memory, room_for(length));
	registered = regcache_registrations(comm->cache);
	spied = (struct spied){ .user_start = (uintptr_t)memory,
				.user_end = (uintptr_t)memory + room_for(length) };
	for (size_t i = 0; i < count; i++)
		(comm->rank ? channel_receive : channel_send)(peer.channel, span);
	channel_wait(peer.channel, 0);
	channel_add_op_counts(peer.channel, op_counts);
	peer_link_close(&peer);
	EXPECT(op_counts[OP_WRITES] == spied.writes, "%s miscounts its writes",
	       design_name(design));
	EXPECT(regcache_registrations(comm->cache) - registered == spied.registrations,
	       "%s miscounts its registrations", design_name(design));

	shared_counters[2] += spied.writes;
	shared_counters[3] += spied.user_bytes;
	shared_counters[4] += op_counts[OP_COPIED_BYTES];
	shared_counters[5] += spied.registrations;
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
	char *memory = pages_alloc(room_for(SPARE));

	for (enum design design = 0; !design_is_raw(design); design++)
		count_design(comm, design, memory);
}
