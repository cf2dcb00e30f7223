// SPDX-License-Identifier: GPL-2.0-only
/*
 * Host-assisted zero-copy, for strided data. The sender announces a message. A helper thread at
 * the far end posts receives that scatter into the user's blocks, and grants them; the helper at
 * this end posts sends that gather from its own. Both applications can compute meanwhile.
 *
 * The data has a pair of its own, since notes would use up the scatter receives.
 */
#include "laws-rdma/channel/design.h"

#define DATA_DEPTH 64

static void on_data(void *owner, const struct ibv_wc *arrival)
{
	progress_gather(owner);
}

/* Describes the transfer's next blocks, and returns how many. Both ends cut it the same way. */
static unsigned int next_blocks(struct channel *channel, struct transfer *transfer,
				struct ibv_sge *pieces)
{
	unsigned int count = 0;

	while (count < channel->team->max_sge && transfer->moved < transfer->span.length) {
		size_t run = transfer->span.length - transfer->moved;
		char *start = span_at(&transfer->span, transfer->moved, &run);

		pieces[count++] = piece_of(transfer->mr, start, run);
		transfer->moved += run;
	}
	return count;
}

static void announce(struct channel *channel)
{
	struct lane *out = &channel->out;

	while (out->offered < out->begun && pair_room(&channel->pair)) {
		const struct span *span = &transfer_at(out, out->offered++)->span;

		send_note(channel, NOTE_OFFER, (struct note){ span->block, 0, span->length });
	}
}

static void post_scatters(struct channel *channel)
{
	struct pair *data = &channel->data;
	struct lane *in = &channel->in;
	uint64_t granted = data->expected;

	if (data->expected - data->arrived > DATA_DEPTH / 2 || !pair_room(&channel->pair))
		return;
	while (in->started < in->begun && data->expected - data->arrived < DATA_DEPTH) {
		struct transfer *transfer = transfer_at(in, in->started);
		const struct note *offer = peek_offer(channel, transfer);
		struct ibv_sge pieces[MAX_SGE];

		if (!offer)
			break;
		if (offer->value != transfer->span.block)
			channel_broken("blocks of another size");
		pair_expect(data, pieces, next_blocks(channel, transfer, pieces));
		if (transfer->moved == transfer->span.length) {
			transfer->ticket = data->expected;
			channel->offers_taken++;
			in->started++;
		}
	}
	if (data->expected > granted)
		send_note(channel, NOTE_GRANT, (struct note){ data->expected });
}

static void post_gathers(struct channel *channel)
{
	struct pair *data = &channel->data;
	struct lane *out = &channel->out;

	while (out->started < out->offered && data->posted < channel->grants && pair_room(data)) {
		struct transfer *transfer = transfer_at(out, out->started);
		struct ibv_sge pieces[MAX_SGE];
		struct post post = { IBV_WR_SEND, pieces, next_blocks(channel, transfer, pieces) };

		post.signal = transfer->moved == transfer->span.length;
		pair_post(data, &post);
		transfer->ticket = data->posted;
		out->started += post.signal;
	}
}

void progress_gather(struct channel *channel)
{
	uint64_t finished = channel->out.finished + channel->in.finished;

	announce(channel);
	post_scatters(channel);
	post_gathers(channel);
	finish_up_to(&channel->out, channel->data.completed);
	finish_up_to(&channel->in, channel->data.arrived);
	if (channel->out.finished + channel->in.finished > finished)
		pthread_cond_signal(&channel->changed);
}

static void *help(void *argument)
{
	struct channel *channel = argument;
	struct poller *poller = &channel->helper_poller;

	for (;;) {
		bool busy;

		pthread_mutex_lock(&channel->lock);
		busy = poller_try(poller);
		pthread_mutex_unlock(&channel->lock);
		if (busy)
			continue;
		if (!worker_wait(&channel->helper, poller->events->fd))
			return NULL;
		poller_take_event(poller);
	}
}

/* The helper always sleeps between events: its point is to leave the CPU to the application. */
struct poller *gather_prepare(struct channel *channel)
{
	pthread_mutex_init(&channel->lock, NULL);
	pthread_cond_init(&channel->changed, NULL);
	poller_open(&channel->helper_poller, channel->team->adapter, false,
		    CHANNEL_COMPLETIONS + 2 * DATA_DEPTH);
	return &channel->helper_poller;
}

void gather_start(struct channel *channel, unsigned int peer)
{
	channel->data = (struct pair){
		.type = IBV_QPT_RC,
		.send_depth = DATA_DEPTH,
		.receive_depth = DATA_DEPTH,
		.max_sge = channel->team->max_sge,
		.notify = on_data,
		.owner = channel,
	};
	pair_open(&channel->data, &channel->helper_poller);
	team_connect_one(channel->team, &channel->data, peer);
	worker_start(&channel->helper, help, channel);
}
