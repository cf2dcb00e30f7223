// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <endian.h>
#include <stdlib.h>

#include "laws-rdma/channel/design.h"
#include "laws-rdma/transport/fatal.h"
#include "laws-rdma/transport/regcache.h"

static_assert(NR_NOTES > RECEIVE_DEPTH, "an unread note must never be overwritten");
static_assert(CHANNEL_COMPLETIONS >= RECEIVE_DEPTH + SEND_DEPTH, "completions must fit");

void channel_broken(const char *what)
{
	give_up("the peer broke the channel's protocol with %s; run the same version of laws-rdma at both ends",
		what);
}

static bool has_helper(const struct channel *channel)
{
	return channel->design == DESIGN_GATHER;
}

static bool copies(const struct channel *channel)
{
	return !has_helper(channel) && !design_is_zero_copy(channel->design);
}

static void lock(struct channel *channel)
{
	if (has_helper(channel))
		pthread_mutex_lock(&channel->lock);
}

static void unlock(struct channel *channel)
{
	if (has_helper(channel))
		pthread_mutex_unlock(&channel->lock);
}

void send_note(struct channel *channel, enum signal kind, struct note note)
{
	struct pair *pair = &channel->pair;
	/* The adapter may read this until the request's place in the queue is free again. */
	struct note *source = &channel->arena->outbox[pair->posted % SEND_DEPTH];
	struct ibv_sge piece = piece_of(pair->arena, source, sizeof(note));

	*source = (struct note){ htole64(note.value), htole64(note.key), htole64(note.length) };
	pair_post(pair, &(struct post){
				.opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
				.pieces = &piece,
				.nr_pieces = 1,
				.remote = pair->remote.memory +
					  channel->notes_sent++ % NR_NOTES * sizeof(note),
				.key = pair->remote.key,
				.immediate = kind,
				.inlined = true,
			});
}

const struct note *peek_offer(struct channel *channel, const struct transfer *transfer)
{
	const struct note *offer = &channel->offers[channel->offers_taken % CHANNEL_WINDOW];

	if (channel->offers_taken == channel->offers_made)
		return NULL;
	if (offer->length != transfer->span.length)
		channel_broken("a message of the wrong length");
	return offer;
}

void set_peer_tail(struct channel *channel, uint64_t tail)
{
	if (tail < channel->peer_tail || tail > channel->head || tail % SLOT_BYTES)
		channel_broken("an impossible tail pointer");
	channel->peer_tail = tail;
}

static void read_note(struct channel *channel, enum signal kind)
{
	const struct note *slot = &channel->arena->inbox[channel->notes_read++ % NR_NOTES];
	struct note note = { le64toh(slot->value), le64toh(slot->key), le64toh(slot->length) };

	switch (kind) {
	case NOTE_HEAD:
		if (note.value - channel->tail > RING_BYTES || note.value % SLOT_BYTES)
			channel_broken("an impossible head pointer");
		channel->peer_head = note.value;
		break;
	case NOTE_TAIL:
		set_peer_tail(channel, note.value);
		break;
	case NOTE_OFFER:
		if (channel->offers_made - channel->offers_taken == CHANNEL_WINDOW)
			channel_broken("too many offers");
		channel->offers[channel->offers_made++ % CHANNEL_WINDOW] = note;
		break;
	case NOTE_DONE:
		channel->dones++;
		break;
	case NOTE_GRANT:
		channel->grants = note.value;
		break;
	default:
		channel_broken("an unknown signal");
	}
}

static void on_completion(void *owner, const struct ibv_wc *arrival)
{
	struct channel *channel = owner;

	if (arrival) {
		uint32_t kind = be32toh(arrival->imm_data);

		if (kind == SIGNAL_RECORD)
			channel->records++;
		else if (kind == SIGNAL_LANDED)
			channel->landings++;
		else
			read_note(channel, kind);
	}
	channel->progress(channel);
}

struct channel *channel_open(struct team *team, struct poller *poller, unsigned int peer,
			     enum design design)
{
	static void (*const designs[])(struct channel *) = {
		[DESIGN_BASIC] = progress_basic,      [DESIGN_PIGGYBACK] = progress_records,
		[DESIGN_PIPELINE] = progress_records, [DESIGN_READ] = progress_read,
		[DESIGN_WRITE] = progress_write,      [DESIGN_PACK] = progress_records,
		[DESIGN_GATHER] = progress_gather,
	};
	struct channel *channel = must(calloc(1, sizeof(*channel)));
	size_t size;

	assert(design < ARRAY_SIZE(designs));
	channel->team = team;
	channel->design = design;
	channel->progress = designs[design];
	size = copies(channel) ? sizeof(struct channel_arena) :
				 offsetof(struct channel_arena, ring);
	channel->pair = (struct pair){
		.type = IBV_QPT_RC,
		.send_depth = SEND_DEPTH,
		.receive_depth = RECEIVE_DEPTH,
		.arena = arena_alloc(team->adapter, size),
		.refills = true,
		.notify = on_completion,
		.owner = channel,
	};
	channel->arena = channel->pair.arena->addr;
	pair_open(&channel->pair, has_helper(channel) ? gather_prepare(channel) : poller);
	team_connect_one(team, &channel->pair, peer);
	if (has_helper(channel))
		gather_start(channel, peer);
	return channel;
}

void channel_close(struct channel *channel)
{
	channel_wait(channel, 0);
	if (has_helper(channel))
		worker_stop(&channel->helper);
	/* A send is done before the peer has it. */
	team_sync(channel->team);
	if (has_helper(channel))
		poller_close(&channel->helper_poller);
	else
		pair_close(&channel->pair);
	arena_free(channel->pair.arena);
	free(channel);
}

static void wait_for_lane(struct channel *channel, struct lane *lane, unsigned int left)
{
	uint64_t finished;

	lock(channel);
	while (lane->begun - lane->finished > left) {
		if (has_helper(channel))
			pthread_cond_wait(&channel->changed, &channel->lock);
		else
			poller_turn(channel->pair.poller);
	}
	finished = lane->finished;
	unlock(channel);

	for (; lane->released < finished; lane->released++)
		if (!copies(channel))
			regcache_put(channel->team->cache, transfer_at(lane, lane->released)->mr);
}

void channel_wait(struct channel *channel, unsigned int left)
{
	wait_for_lane(channel, &channel->out, left);
	wait_for_lane(channel, &channel->in, left);
}

static void begin(struct channel *channel, struct lane *lane, struct span span)
{
	struct transfer transfer = { span };

	assert(span.length && !(span.block && design_is_zero_copy(channel->design)));
	wait_for_lane(channel, lane, CHANNEL_WINDOW - 1);
	if (!copies(channel)) {
		size_t one = 1, extent = span_at(&span, span.length - 1, &one) + 1 - span.start;

		transfer.mr = regcache_get(channel->team->cache, span.start, extent);
	}
	lock(channel);
	*transfer_at(lane, lane->begun++) = transfer;
	channel->progress(channel);
	unlock(channel);
}

void channel_send(struct channel *channel, struct span span)
{
	begin(channel, &channel->out, span);
}

void channel_receive(struct channel *channel, struct span span)
{
	begin(channel, &channel->in, span);
}

void channel_tally(struct channel *channel, uint64_t *tallies)
{
	lock(channel);
	for (int i = 0; i < NR_TALLIES; i++)
		tallies[i] += channel->pair.tallies[i] + channel->data.tallies[i];
	tallies[TALLY_COPIED_BYTES] += channel->copied;
	unlock(channel);
}
