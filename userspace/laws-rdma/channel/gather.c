// SPDX-License-Identifier: GPL-2.0-only
/*
 * The gather design: host-assisted zero-copy for strided data. The sender advertises a message. A
 * helper thread at the receiver posts receives that scatter into the application's blocks, and
 * sends credits for them. The sender's helper thread then posts sends that gather from its
 * application's blocks. Both applications can compute in the meantime.
 *
 * The data has a separate QP, because notifications would consume the scatter receives.
 */
#include "laws-rdma/channel/internal.h"

#define DATA_DEPTH 64

static void on_data(void *owner, const struct ibv_wc *recv_wc)
{
	gather_progress(owner);
}

/*
 * Fills @sges with the transfer's next blocks, and returns their number. Both ends divide a message
 * in the same way, so each send matches one receive.
 */
static unsigned int next_blocks(struct channel *channel, struct transfer *transfer,
				struct ibv_sge *sges)
{
	unsigned int count = 0;

	while (count < channel->comm->max_sge && transfer->moved < transfer->span.length) {
		size_t run = transfer->span.length - transfer->moved;
		char *start = span_at(&transfer->span, transfer->moved, &run);

		sges[count++] = make_sge(transfer->mr, start, run);
		transfer->moved += run;
	}
	return count;
}

static void send_adverts(struct channel *channel)
{
	struct transfer_queue *out = &channel->out;

	while (out->advertised < out->queued && qp_send_room(&channel->qp)) {
		const struct span *span = &transfer_at(out, out->advertised++)->span;

		channel_notify(channel, IMM_ADVERT,
			       (struct notification){ span->block, 0, span->length });
	}
}

static void post_scatters(struct channel *channel)
{
	struct qp *data = &channel->data;
	struct transfer_queue *in = &channel->in;
	uint64_t credited = data->recvs_posted;

	if (data->recvs_posted - data->recvs_completed > DATA_DEPTH / 2 ||
	    !qp_send_room(&channel->qp))
		return;
	while (in->started < in->queued &&
	       data->recvs_posted - data->recvs_completed < DATA_DEPTH) {
		struct transfer *transfer = transfer_at(in, in->started);
		const struct notification *advert = channel_peek_advert(channel, transfer);
		struct ibv_sge sges[MAX_SGE];

		if (!advert)
			break;
		if (advert->value != transfer->span.block)
			channel_protocol_error("a different block size");
		qp_post_recv(data, sges, next_blocks(channel, transfer, sges));
		if (transfer->moved == transfer->span.length) {
			transfer->done_at = data->recvs_posted;
			channel->adverts_used++;
			in->started++;
		}
	}
	if (data->recvs_posted > credited)
		channel_notify(channel, IMM_CREDIT, (struct notification){ data->recvs_posted });
}

static void post_gathers(struct channel *channel)
{
	struct qp *data = &channel->data;
	struct transfer_queue *out = &channel->out;

	while (out->started < out->advertised && data->sends_posted < channel->credits &&
	       qp_send_room(data)) {
		struct transfer *transfer = transfer_at(out, out->started);
		struct ibv_sge sges[MAX_SGE];
		struct send_request wr = { IBV_WR_SEND, sges,
					   next_blocks(channel, transfer, sges) };

		wr.signalled = transfer->moved == transfer->span.length;
		qp_post_send(data, &wr);
		transfer->done_at = data->sends_posted;
		out->started += wr.signalled;
	}
}

void gather_progress(struct channel *channel)
{
	uint64_t finished = channel->out.finished + channel->in.finished;

	send_adverts(channel);
	post_scatters(channel);
	post_gathers(channel);
	finish_up_to(&channel->out, channel->data.sends_completed);
	finish_up_to(&channel->in, channel->data.recvs_completed);
	if (channel->out.finished + channel->in.finished > finished)
		pthread_cond_signal(&channel->changed);
}

static void *run_helper(void *argument)
{
	struct channel *channel = argument;
	struct cq *cq = &channel->helper_cq;

	for (;;) {
		bool busy;

		pthread_mutex_lock(&channel->lock);
		busy = cq_poll_or_arm(cq);
		pthread_mutex_unlock(&channel->lock);
		if (busy)
			continue;
		if (!worker_wait(&channel->helper, cq->events->fd))
			return NULL;
		cq_wait_event(cq);
	}
}

/* The helper never busy-polls, because its purpose is to leave the CPU to the application. */
struct cq *gather_prepare(struct channel *channel)
{
	pthread_mutex_init(&channel->lock, NULL);
	pthread_cond_init(&channel->changed, NULL);
	cq_open(&channel->helper_cq, channel->comm->adapter, false,
		CHANNEL_COMPLETIONS + 2 * DATA_DEPTH);
	return &channel->helper_cq;
}

void gather_start(struct channel *channel, unsigned int peer)
{
	channel->data = (struct qp){
		.type = IBV_QPT_RC,
		.send_depth = DATA_DEPTH,
		.receive_depth = DATA_DEPTH,
		.max_sge = channel->comm->max_sge,
		.on_completion = on_data,
		.owner = channel,
	};
	qp_open(&channel->data, &channel->helper_cq);
	comm_connect_one(channel->comm, &channel->data, peer);
	worker_start(&channel->helper, run_helper, channel);
}
