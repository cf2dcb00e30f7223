// SPDX-License-Identifier: GPL-2.0-only
/* Sends the notifications that the two ends of a channel exchange, and validates received ones. */
#include <endian.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/channel/internal.h"

void channel_protocol_error(const char *what)
{
	fatal("channel protocol error: the peer sent %s; run the same version of laws-rdma at both ends",
	      what);
}

void channel_notify(struct channel *channel, enum immediate kind, struct notification message)
{
	struct qp *qp = &channel->qp;
	/* The adapter may read this slot until its send queue entry is free again. */
	struct notification *source = &channel->buffers->outbox[qp->sends_posted % SEND_DEPTH];
	struct ibv_sge sge = make_sge(qp->mr, source, sizeof(*source));
	uint64_t offset = channel->notifications_sent++ % INBOX_SLOTS * sizeof(*source);
	struct send_request wr = qp_write_request(qp, &sge, offset, kind);

	*source = (struct notification){ htole64(message.value), htole64(message.rkey),
					 htole64(message.length) };
	qp_post_send(qp, &wr);
}

const struct notification *channel_peek_advert(struct channel *channel,
					       const struct transfer *transfer)
{
	const struct notification *advert =
		&channel->adverts[channel->adverts_used % CHANNEL_WINDOW];

	if (channel->adverts_used == channel->adverts_received)
		return NULL;
	if (advert->length != transfer->span.length)
		channel_protocol_error("a message of the wrong length");
	return advert;
}

void channel_set_peer_tail(struct channel *channel, uint64_t tail)
{
	if (tail < channel->peer_tail || tail > channel->head || tail % SLOT_BYTES)
		channel_protocol_error("an invalid tail pointer");
	channel->peer_tail = tail;
}

static void handle_notification(struct channel *channel, enum immediate kind)
{
	const struct notification *slot =
		&channel->buffers->inbox[channel->notifications_read++ % INBOX_SLOTS];
	struct notification message = { le64toh(slot->value), le64toh(slot->rkey),
					le64toh(slot->length) };

	switch (kind) {
	case IMM_HEAD:
		if (message.value - channel->tail > RING_BYTES || message.value % SLOT_BYTES)
			channel_protocol_error("an invalid head pointer");
		channel->peer_head = message.value;
		break;
	case IMM_TAIL:
		channel_set_peer_tail(channel, message.value);
		break;
	case IMM_ADVERT:
		if (channel->adverts_received - channel->adverts_used == CHANNEL_WINDOW)
			channel_protocol_error("too many buffer advertisements");
		channel->adverts[channel->adverts_received++ % CHANNEL_WINDOW] = message;
		break;
	case IMM_READ_DONE:
		channel->reads_done++;
		break;
	case IMM_CREDIT:
		channel->credits = message.value;
		break;
	default:
		channel_protocol_error("an unknown notification");
	}
}

void channel_handle_immediate(struct channel *channel, enum immediate kind)
{
	if (kind == IMM_RECORD)
		channel->new_records++;
	else if (kind == IMM_DATA_WRITTEN)
		channel->messages_written++;
	else
		handle_notification(channel, kind);
}
