// SPDX-License-Identifier: GPL-2.0-only
/* Opens and closes channels and queues their transfers. Each design moves the data its own way. */
#include <assert.h>
#include <endian.h>
#include <stdlib.h>

#include "laws-rdma/channel/internal.h"

static_assert(INBOX_SLOTS > RECEIVE_DEPTH, "an unread notification must never be overwritten");
static_assert(CHANNEL_COMPLETIONS >= RECEIVE_DEPTH + SEND_DEPTH,
	      "the CQ must hold every completion");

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

static void on_completion(void *owner, const struct ibv_wc *recv_wc)
{
	struct channel *channel = owner;

	if (recv_wc)
		channel_handle_immediate(channel, be32toh(recv_wc->imm_data));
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
	size_t size = offsetof(struct channel_buffers, ring);

	assert(design < ARRAY_SIZE(designs));
	channel->comm = comm;
	channel->design = design;
	channel->progress = designs[design];
	if (copies(channel))
		size = sizeof(struct channel_buffers);
	channel->qp = qp_rc(SEND_DEPTH, RECEIVE_DEPTH, mr_alloc(comm->adapter, size));
	channel->qp.on_completion = on_completion;
	channel->qp.owner = channel;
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
	/* A send can finish before the peer has the data, so wait for the peer too. */
	comm_sync(channel->comm);
	if (has_helper(channel))
		cq_close(&channel->helper_cq);
	else
		qp_close(&channel->qp);
	mr_free(channel->qp.mr);
	free(channel);
}

static void wait_for_queue(struct channel *channel, struct transfer_queue *queue,
			   unsigned int max_pending)
{
	uint64_t finished;

	lock(channel);
	while (queue->queued - queue->finished > max_pending) {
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

void channel_wait(struct channel *channel, unsigned int max_pending)
{
	wait_for_queue(channel, &channel->out, max_pending);
	wait_for_queue(channel, &channel->in, max_pending);
}

static void start_transfer(struct channel *channel, struct transfer_queue *queue, struct span span)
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
	start_transfer(channel, &channel->out, span);
}

void channel_receive(struct channel *channel, struct span span)
{
	start_transfer(channel, &channel->in, span);
}

void channel_add_op_counts(struct channel *channel, uint64_t *op_counts)
{
	lock(channel);
	for (int i = 0; i < NR_OP_COUNTERS; i++)
		op_counts[i] += channel->qp.op_counts[i] + channel->data.op_counts[i];
	op_counts[OP_COPIED_BYTES] += channel->copied;
	unlock(channel);
}
