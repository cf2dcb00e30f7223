// SPDX-License-Identifier: GPL-2.0-only
/*
 * The designs that move a message straight between the users' registered buffers. One end offers
 * its buffer, and the other reads it or writes it.
 */
#include "laws-rdma/channel/design.h"

static void offer_buffers(struct channel *channel, struct lane *lane)
{
	while (lane->started < lane->begun && pair_room(&channel->pair)) {
		struct transfer *transfer = transfer_at(lane, lane->started++);

		transfer->ticket = lane->started;
		send_note(channel, NOTE_OFFER,
			  (struct note){ (uintptr_t)transfer->span.start, transfer->mr->rkey,
					 transfer->span.length });
	}
}

static void take_offers(struct channel *channel, struct lane *lane, enum ibv_wr_opcode opcode)
{
	while (lane->started < lane->begun && pair_room(&channel->pair)) {
		struct transfer *transfer = transfer_at(lane, lane->started);
		struct ibv_sge piece = piece_of(transfer->mr, transfer->span.start,
						transfer->span.length);
		const struct note *offer = peek_offer(channel, transfer);

		if (!offer)
			return;
		pair_post(&channel->pair, &(struct post){
						  .opcode = opcode,
						  .pieces = &piece,
						  .nr_pieces = 1,
						  .remote = offer->value,
						  .key = offer->key,
						  .immediate = SIGNAL_LANDED,
						  .signal = true,
					  });
		transfer->ticket = channel->pair.posted;
		channel->offers_taken++;
		lane->started++;
	}
}

void progress_read(struct channel *channel)
{
	struct lane *in = &channel->in;

	while (in->finished < in->started && pair_room(&channel->pair) &&
	       transfer_at(in, in->finished)->ticket <= channel->pair.completed) {
		send_note(channel, NOTE_DONE, (struct note){});
		in->finished++;
	}
	take_offers(channel, in, IBV_WR_RDMA_READ);
	offer_buffers(channel, &channel->out);
	finish_up_to(&channel->out, channel->dones);
}

void progress_write(struct channel *channel)
{
	offer_buffers(channel, &channel->in);
	take_offers(channel, &channel->out, IBV_WR_RDMA_WRITE_WITH_IMM);
	finish_up_to(&channel->out, channel->pair.completed);
	finish_up_to(&channel->in, channel->landings);
}
