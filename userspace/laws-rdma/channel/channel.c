// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <endian.h>
#include <stdlib.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/channel/internal.h"
#include "laws-rdma/transport/regcache.h"

static_assert(INBOX_SLOTS > RECEIVE_DEPTH, "an unread note must never be overwritten");
static_assert(CHANNEL_COMPLETIONS >= RECEIVE_DEPTH + SEND_DEPTH, "completions must fit");

void channel_protocol_error(const char *what)
{
	fatal("the peer broke the channel's protocol with %s; run the same version of laws-rdma at both ends",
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

void channel_notify(struct channel *channel, enum immediate kind, struct notification notification)
{
	struct qp *qp = &channel->qp;
	/* The adapter may read this until the request's place in the queue is free again. */
	struct notification *source = &channel->buffers->outbox[qp->sends_posted % SEND_DEPTH];
	struct ibv_sge sge = make_sge(qp->mr, source, sizeof(notification));

	*source = (struct notification){ htole64(notification.value), htole64(notification.key),
					 htole64(notification.length) };
	qp_post_send(qp, &(struct send_request){
				 .opcode = IBV_WR_RDMA_WRITE_WITH_IMM,
				 .sges = &sge,
				 .nr_sges = 1,
				 .remote = qp->remote.buffer + channel->notifications_sent++ %
								       INBOX_SLOTS *
								       sizeof(notification),
				 .key = qp->remote.key,
				 .immediate = kind,
				 .inlined = true,
			 });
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
		channel_protocol_error("an impossible tail pointer");
	channel->peer_tail = tail;
}

static void handle_notification(struct channel *channel, enum immediate kind)
{
	const struct notification *slot =
		&channel->buffers->inbox[channel->notifications_read++ % INBOX_SLOTS];
	struct notification notification = { le64toh(slot->value), le64toh(slot->key),
					     le64toh(slot->length) };

	switch (kind) {
	case IMM_HEAD:
		if (notification.value - channel->tail > RING_BYTES ||
		    notification.value % SLOT_BYTES)
			channel_protocol_error("an impossible head pointer");
		channel->peer_head = notification.value;
		break;
	case IMM_TAIL:
		channel_set_peer_tail(channel, notification.value);
		break;
	case IMM_ADVERT:
		if (channel->adverts_received - channel->adverts_used == CHANNEL_WINDOW)
			channel_protocol_error("too many offers");
		channel->adverts[channel->adverts_received++ % CHANNEL_WINDOW] = notification;
		break;
	case IMM_READ_DONE:
		channel->reads_done++;
		break;
	case IMM_CREDIT:
		channel->credits = notification.value;
		break;
	default:
		channel_protocol_error("an unknown signal");
	}
}

static void on_completion(void *owner, const struct ibv_wc *recv_wc)
{
	struct channel *channel = owner;

	if (recv_wc) {
		uint32_t kind = be32toh(recv_wc->imm_data);

		if (kind == IMM_RECORD)
			channel->new_records++;
		else if (kind == IMM_DATA_WRITTEN)
			channel->messages_written++;
		else
			handle_notification(channel, kind);
	}
	channel->progress(channel);
}

struct channel *channel_open(struct comm *comm, struct cq *cq, unsigned int peer,
			     enum design design)
{
	static void (*const designs[])(struct channel *) = {
		[DESIGN_BASIC] = basic_progress,	   [DESIGN_PIGGYBACK] = piggyback_progress,
		[DESIGN_PIPELINE] = piggyback_progress,	   [DESIGN_READ] = zero_copy_read_progress,
		[DESIGN_WRITE] = zero_copy_write_progress, [DESIGN_PACK] = piggyback_progress,
		[DESIGN_GATHER] = gather_progress,
	};
	struct channel *channel = must(calloc(1, sizeof(*channel)));
	size_t size;

	assert(design < ARRAY_SIZE(designs));
	channel->comm = comm;
	channel->design = design;
	channel->progress = designs[design];
	size = copies(channel) ? sizeof(struct channel_buffers) :
				 offsetof(struct channel_buffers, ring);
	channel->qp = (struct qp){
		.type = IBV_QPT_RC,
		.send_depth = SEND_DEPTH,
		.receive_depth = RECEIVE_DEPTH,
		.mr = mr_alloc(comm->adapter, size),
		.auto_repost = true,
		.on_completion = on_completion,
		.owner = channel,
	};
	channel->buffers = channel->qp.mr->addr;
	qp_open(&channel->qp, has_helper(channel) ? gather_prepare(channel) : cq);
	comm_connect_one(comm, &channel->qp, peer);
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
	comm_sync(channel->comm);
	if (has_helper(channel))
		cq_close(&channel->helper_cq);
	else
		qp_close(&channel->qp);
	mr_free(channel->qp.mr);
	free(channel);
}

static void wait_for_queue(struct channel *channel, struct transfer_queue *queue, unsigned int left)
{
	uint64_t finished;

	lock(channel);
	while (queue->queued - queue->finished > left) {
		if (has_helper(channel))
			pthread_cond_wait(&channel->changed, &channel->lock);
		else
			cq_wait(channel->qp.cq);
	}
	finished = queue->finished;
	unlock(channel);

	for (; queue->released < finished; queue->released++)
		if (!copies(channel))
			regcache_put(channel->comm->cache, transfer_at(queue, queue->released)->mr);
}

void channel_wait(struct channel *channel, unsigned int left)
{
	wait_for_queue(channel, &channel->out, left);
	wait_for_queue(channel, &channel->in, left);
}

static void begin(struct channel *channel, struct transfer_queue *queue, struct span span)
{
	struct transfer transfer = { span };

	assert(span.length && !(span.block && design_is_zero_copy(channel->design)));
	wait_for_queue(channel, queue, CHANNEL_WINDOW - 1);
	if (!copies(channel)) {
		size_t one = 1, extent = span_at(&span, span.length - 1, &one) + 1 - span.start;

		transfer.mr = regcache_get(channel->comm->cache, span.start, extent);
	}
	lock(channel);
	*transfer_at(queue, queue->queued++) = transfer;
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

void channel_add_op_counts(struct channel *channel, uint64_t *op_counts)
{
	lock(channel);
	for (int i = 0; i < NR_OP_COUNTERS; i++)
		op_counts[i] += channel->qp.op_counts[i] + channel->data.op_counts[i];
	op_counts[OP_COPIED_BYTES] += channel->copied;
	unlock(channel);
}
