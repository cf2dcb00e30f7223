// SPDX-License-Identifier: GPL-2.0-only
/*
 * The eager designs: basic, piggyback, pipeline and pack. The sender copies a message into a
 * staging ring, and writes it from there to the same offset in the receiver's ring. The receiver
 * copies it out.
 *
 * In the basic design, the sender then writes the head pointer and the receiver writes the tail
 * pointer. The other designs write records. A record's header makes the head pointer unnecessary,
 * and carries the tail pointer for the opposite direction. A separate tail update is sent only when
 * a quarter of the ring has been emptied but not yet reported.
 */
#include <endian.h>
#include <string.h>

#include "laws-rdma/channel/internal.h"

struct record {
	uint32_t length;    /* bytes of data in this record */
	uint32_t remaining; /* bytes left in the message, including this record */
	uint64_t tail;	    /* for the ring in the opposite direction */
};

static uint64_t round_up_to_slot(uint64_t bytes)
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

static struct transfer *oldest_unfinished(struct transfer_queue *queue)
{
	return queue->finished < queue->queued ? transfer_at(queue, queue->finished) : NULL;
}

static size_t remaining(const struct transfer *transfer)
{
	return transfer->span.length - transfer->moved;
}

/* Copies the next bytes of the queue's oldest transfer, and finishes it after its last byte. */
static void copy(struct channel *channel, struct transfer_queue *queue, char *ring, size_t length)
{
	struct transfer *transfer = transfer_at(queue, queue->finished);

	channel->copied += length;
	while (length) {
		size_t run = length;
		char *user = span_at(&transfer->span, transfer->moved, &run);

		if (queue == &channel->out)
			memcpy(ring, user, run);
		else
			memcpy(user, ring, run);
		ring += run;
		length -= run;
		transfer->moved += run;
	}
	queue->finished += !remaining(transfer);
}

static char *staging_head(struct channel *channel)
{
	return channel->buffers->staging + channel->head % RING_BYTES;
}

static char *ring_tail(struct channel *channel)
{
	return channel->buffers->ring + channel->tail % RING_BYTES;
}

static void write_staged(struct channel *channel, size_t length, enum ibv_wr_opcode opcode)
{
	struct qp *qp = &channel->qp;
	struct ibv_sge sge = make_sge(qp->mr, staging_head(channel), length);
	size_t offset = offsetof(struct channel_buffers, ring) + channel->head % RING_BYTES;
	struct send_request wr = qp_write_request(qp, &sge, offset, IMM_RECORD);

	wr.opcode = opcode;
	qp_post_send(qp, &wr);
	channel->head += round_up_to_slot(length);
}

/* Sends the tail pointer if it has advanced by at least @threshold bytes. */
static void report_tail(struct channel *channel, uint64_t threshold)
{
	if (channel->tail - channel->reported_tail < threshold || !qp_send_room(&channel->qp))
		return;
	channel_notify(channel, IMM_TAIL, (struct notification){ channel->tail });
	channel->reported_tail = channel->tail;
}

void basic_progress(struct channel *channel)
{
	struct transfer *transfer;

	while ((transfer = oldest_unfinished(&channel->out)) && free_bytes(channel) &&
	       qp_send_room(&channel->qp) >= 2) {
		size_t length = min_u64(remaining(transfer),
					min_u64(free_bytes(channel), before_wrap(channel->head)));

		copy(channel, &channel->out, staging_head(channel), length);
		write_staged(channel, length, IBV_WR_RDMA_WRITE);
		channel_notify(channel, IMM_HEAD, (struct notification){ channel->head });
	}
	while ((transfer = oldest_unfinished(&channel->in)) && channel->tail < channel->peer_head &&
	       qp_send_room(&channel->qp)) {
		size_t ready = min_u64(channel->peer_head - channel->tail,
				       before_wrap(channel->tail));
		size_t length = min_u64(remaining(transfer), ready);

		copy(channel, &channel->in, ring_tail(channel), length);
		channel->tail += round_up_to_slot(length);
		report_tail(channel, 1);
	}
}

static bool send_record(struct channel *channel, struct transfer *transfer)
{
	bool chunked = channel->design != DESIGN_PIGGYBACK;
	size_t max_size = chunked ? CHANNEL_CHUNK + sizeof(struct record) : RING_BYTES;
	size_t size = min_u64(sizeof(struct record) + remaining(transfer),
			      min_u64(max_size, before_wrap(channel->head)));
	struct record record;

	/* Wait for space instead of writing tiny records. Half of the ring always becomes free. */
	if (free_bytes(channel) < min_u64(size, RING_BYTES / 2) || !qp_send_room(&channel->qp))
		return false;
	size = min_u64(size, free_bytes(channel));
	record = (struct record){ htole32(size - sizeof(record)), htole32(remaining(transfer)),
				  htole64(channel->tail) };
	channel->reported_tail = channel->tail;
	memcpy(staging_head(channel), &record, sizeof(record));
	copy(channel, &channel->out, staging_head(channel) + sizeof(record), size - sizeof(record));
	write_staged(channel, size, IBV_WR_RDMA_WRITE_WITH_IMM);
	return true;
}

static struct record record_at(const struct channel *channel, uint64_t position)
{
	struct record record;

	memcpy(&record, channel->buffers->ring + position % RING_BYTES, sizeof(record));
	record = (struct record){ le32toh(record.length), le32toh(record.remaining),
				  le64toh(record.tail) };
	if (record.length > before_wrap(position) - sizeof(record) ||
	    record.length > record.remaining || !record.length)
		channel_protocol_error("an invalid record header");
	return record;
}

void piggyback_progress(struct channel *channel)
{
	struct transfer *transfer;

	/* Apply each record's tail pointer now, since its data may wait long for a receive. */
	for (; channel->new_records; channel->new_records--) {
		struct record record = record_at(channel, channel->peer_head);

		channel_set_peer_tail(channel, record.tail);
		channel->peer_head += round_up_to_slot(sizeof(record) + record.length);
	}
	while ((transfer = oldest_unfinished(&channel->in)) && channel->tail < channel->peer_head) {
		struct record record = record_at(channel, channel->tail);

		if (record.remaining != remaining(transfer))
			channel_protocol_error("a message of the wrong length");
		copy(channel, &channel->in, ring_tail(channel) + sizeof(record), record.length);
		channel->tail += round_up_to_slot(sizeof(record) + record.length);
	}
	while ((transfer = oldest_unfinished(&channel->out)) && send_record(channel, transfer))
		;
	report_tail(channel, RING_BYTES / 4);
}
