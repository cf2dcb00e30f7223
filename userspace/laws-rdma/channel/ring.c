// SPDX-License-Identifier: GPL-2.0-only
/*
 * The designs that copy. The sender copies into a staging ring and writes from there to the same
 * place in the receiver's ring, which the receiver copies out of.
 *
 * The basic design then writes the head pointer, and the receiver the tail pointer. The others
 * put a header before the data, which stands for the head and carries the tail for the other
 * direction. A tail goes by itself only when a quarter of the ring is waiting to be handed back.
 */
#include <endian.h>
#include <string.h>

#include "laws-rdma/channel/design.h"

struct record {
	uint32_t length, remaining; /* of the message, this record included */
	uint64_t tail;
};

static uint64_t in_slots(uint64_t bytes)
{
	return (bytes + SLOT_BYTES - 1) / SLOT_BYTES * SLOT_BYTES;
}

static uint64_t before_wrap(uint64_t position)
{
	return RING_BYTES - position % RING_BYTES;
}

static uint64_t free_bytes(const struct channel *channel)
{
	return RING_BYTES - (channel->head - channel->peer_tail);
}

static struct transfer *oldest(struct lane *lane)
{
	return lane->finished < lane->begun ? transfer_at(lane, lane->finished) : NULL;
}

static size_t remaining(const struct transfer *transfer)
{
	return transfer->span.length - transfer->moved;
}

/* Copies the next bytes of the lane's oldest transfer, and finishes it if they are its last. */
static void copy(struct channel *channel, struct lane *lane, char *ring, size_t length)
{
	struct transfer *transfer = transfer_at(lane, lane->finished);

	channel->copied += length;
	while (length) {
		size_t run = length;
		char *user = span_at(&transfer->span, transfer->moved, &run);

		if (lane == &channel->out)
			memcpy(ring, user, run);
		else
			memcpy(user, ring, run);
		ring += run;
		length -= run;
		transfer->moved += run;
	}
	lane->finished += !remaining(transfer);
}

static char *staged(struct channel *channel)
{
	return channel->arena->staging + channel->head % RING_BYTES;
}

static char *landed(struct channel *channel)
{
	return channel->arena->ring + channel->tail % RING_BYTES;
}

static void write_staged(struct channel *channel, size_t length, enum ibv_wr_opcode opcode)
{
	struct pair *pair = &channel->pair;
	struct ibv_sge piece = piece_of(pair->arena, staged(channel), length);
	size_t place = offsetof(struct channel_arena, ring) + channel->head % RING_BYTES;

	pair_post(pair, &(struct post){
				.opcode = opcode,
				.pieces = &piece,
				.nr_pieces = 1,
				.remote = pair->remote.memory + place,
				.key = pair->remote.key,
				.immediate = SIGNAL_RECORD,
				.inlined = true,
			});
	channel->head += in_slots(length);
}

static void tell_tail(struct channel *channel, uint64_t least)
{
	if (channel->tail - channel->told_tail < least || !pair_room(&channel->pair))
		return;
	send_note(channel, NOTE_TAIL, (struct note){ channel->tail });
	channel->told_tail = channel->tail;
}

void progress_basic(struct channel *channel)
{
	struct transfer *transfer;

	while ((transfer = oldest(&channel->out)) && free_bytes(channel) &&
	       pair_room(&channel->pair) >= 2) {
		size_t length = lesser(remaining(transfer),
				       lesser(free_bytes(channel), before_wrap(channel->head)));

		copy(channel, &channel->out, staged(channel), length);
		write_staged(channel, length, IBV_WR_RDMA_WRITE);
		send_note(channel, NOTE_HEAD, (struct note){ channel->head });
	}
	while ((transfer = oldest(&channel->in)) && channel->tail < channel->peer_head &&
	       pair_room(&channel->pair)) {
		size_t length = lesser(
			remaining(transfer),
			lesser(channel->peer_head - channel->tail, before_wrap(channel->tail)));

		copy(channel, &channel->in, landed(channel), length);
		channel->tail += in_slots(length);
		tell_tail(channel, 1);
	}
}

static bool send_record(struct channel *channel, struct transfer *transfer)
{
	size_t most = channel->design == DESIGN_PIGGYBACK ? RING_BYTES :
							    CHANNEL_CHUNK + sizeof(struct record);
	size_t size = lesser(sizeof(struct record) + remaining(transfer),
			     lesser(most, before_wrap(channel->head)));
	struct record record;

	/* Wait for room and write no crumbs. Half of the ring is sure to come free. */
	if (free_bytes(channel) < lesser(size, RING_BYTES / 2) || !pair_room(&channel->pair))
		return false;
	size = lesser(size, free_bytes(channel));
	record = (struct record){ htole32(size - sizeof(record)), htole32(remaining(transfer)),
				  htole64(channel->tail) };
	channel->told_tail = channel->tail;
	memcpy(staged(channel), &record, sizeof(record));
	copy(channel, &channel->out, staged(channel) + sizeof(record), size - sizeof(record));
	write_staged(channel, size, IBV_WR_RDMA_WRITE_WITH_IMM);
	return true;
}

static struct record record_at(const struct channel *channel, uint64_t position)
{
	struct record record;

	memcpy(&record, channel->arena->ring + position % RING_BYTES, sizeof(record));
	record = (struct record){ le32toh(record.length), le32toh(record.remaining),
				  le64toh(record.tail) };
	if (record.length > before_wrap(position) - sizeof(record) ||
	    record.length > record.remaining || !record.length)
		channel_broken("an impossible record");
	return record;
}

void progress_records(struct channel *channel)
{
	struct transfer *transfer;

	/* A record's tail counts at once, though its data may wait long for a receive. */
	for (; channel->records; channel->records--) {
		struct record record = record_at(channel, channel->peer_head);

		set_peer_tail(channel, record.tail);
		channel->peer_head += in_slots(sizeof(record) + record.length);
	}
	while ((transfer = oldest(&channel->in)) && channel->tail < channel->peer_head) {
		struct record record = record_at(channel, channel->tail);

		if (record.remaining != remaining(transfer))
			channel_broken("a message of the wrong length");
		copy(channel, &channel->in, landed(channel) + sizeof(record), record.length);
		channel->tail += in_slots(sizeof(record) + record.length);
	}
	while ((transfer = oldest(&channel->out)) && send_record(channel, transfer))
		;
	tell_tail(channel, RING_BYTES / 4);
}
