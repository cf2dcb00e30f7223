// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rendezvous designs, which move a message directly between the applications' registered
 * buffers. One end advertises its buffer, and the other end reads from it or writes to it.
 */
#include "laws-rdma/channel/internal.h"

static void advertise_buffers(struct channel *channel, struct transfer_queue *queue)
{
	while (queue->started < queue->queued && qp_send_room(&channel->qp)) {
		struct transfer *transfer = transfer_at(queue, queue->started++);

		transfer->done_at = queue->started;
		channel_notify(channel, IMM_ADVERT,
			       (struct notification){ (uintptr_t)transfer->span.start,
						      transfer->mr->rkey, transfer->span.length });
	}
}

static void use_adverts(struct channel *channel, struct transfer_queue *queue,
			enum ibv_wr_opcode opcode)
{
	while (queue->started < queue->queued && qp_send_room(&channel->qp)) {
		struct transfer *transfer = transfer_at(queue, queue->started);
		struct ibv_sge sge = make_sge(transfer->mr, transfer->span.start,
					      transfer->span.length);
		const struct notification *advert = channel_peek_advert(channel, transfer);
		struct send_request wr = { opcode, &sge, 1, .immediate = IMM_DATA_WRITTEN,
					   .signalled = true };

		if (!advert)
			return;
		wr.remote_addr = advert->value;
		wr.rkey = advert->rkey;
		qp_post_send(&channel->qp, &wr);
		transfer->done_at = channel->qp.sends_posted;
		channel->adverts_used++;
		queue->started++;
	}
}

void zero_copy_read_progress(struct channel *channel)
{
	struct transfer_queue *in = &channel->in;

	while (in->finished < in->started && qp_send_room(&channel->qp) &&
	       transfer_at(in, in->finished)->done_at <= channel->qp.sends_completed) {
		channel_notify(channel, IMM_READ_DONE, (struct notification){});
		in->finished++;
	}
	use_adverts(channel, in, IBV_WR_RDMA_READ);
	advertise_buffers(channel, &channel->out);
	finish_up_to(&channel->out, channel->reads_done);
}

void zero_copy_write_progress(struct channel *channel)
{
	advertise_buffers(channel, &channel->in);
	use_adverts(channel, &channel->out, IBV_WR_RDMA_WRITE_WITH_IMM);
	finish_up_to(&channel->out, channel->qp.sends_completed);
	finish_up_to(&channel->in, channel->messages_written);
}
