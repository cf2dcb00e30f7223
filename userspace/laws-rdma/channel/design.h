/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_CHANNEL_DESIGN_H
#define LAWS_RDMA_CHANNEL_DESIGN_H

/*
 * What the channel's designs share. Each is a function that does whatever can be done now, and
 * is called after every completion and every new transfer. None of them waits.
 *
 * The two ends tell each other things in notes: small writes into the next slot of the peer's
 * inbox, whose immediate data gives their kind. What lies in memory is little-endian.
 */
#include "laws-rdma/channel/channel.h"
#include "laws-rdma/transport/watchdog.h"

#define RING_BYTES ((uint64_t)256 * 1024)
/* Each write uses up whole slots of the ring, which bounds how many can be under way. */
#define SLOT_BYTES ((uint64_t)1024)
/* So the peer never lacks a receive: a write and a tail for each slot, and a window of others. */
#define RECEIVE_DEPTH (2 * RING_BYTES / SLOT_BYTES + 128)
#define SEND_DEPTH 128
#define NR_NOTES 1024

enum signal {
	SIGNAL_RECORD, /* no note: a record has landed in the ring */
	SIGNAL_LANDED, /* no note: a message has landed in the offered buffer */
	NOTE_HEAD,     /* value: how far the ring is filled */
	NOTE_TAIL,     /* value: how far it has been emptied */
	NOTE_OFFER,    /* the next message's buffer */
	NOTE_DONE,     /* the oldest offer has been read */
	NOTE_GRANT,    /* value: how many scatter receives have been posted */
};

struct note {
	uint64_t value; /* in an offer: the address, or the block size */
	uint64_t key, length;
};

/* The peer's has the same layout. */
struct channel_arena {
	struct note inbox[NR_NOTES], outbox[SEND_DEPTH];
	/* Only in the designs that copy. */
	_Alignas(4096) char ring[RING_BYTES];
	char staging[RING_BYTES];
};

struct transfer {
	struct span span;
	struct ibv_mr *mr;
	size_t moved;
	uint64_t ticket; /* the request or the arrival that ends it */
};

/* Counts of transfers, each no greater than the one before. */
struct lane {
	struct transfer transfers[CHANNEL_WINDOW];
	uint64_t begun, offered, started, finished, released;
};

struct channel {
	struct team *team;
	enum design design;
	void (*progress)(struct channel *channel);
	struct pair pair;
	struct channel_arena *arena;
	struct lane out, in;
	uint64_t copied;

	/* Positions in the rings count bytes from the start, and never wrap. */
	uint64_t head, peer_tail;	     /* sending */
	uint64_t peer_head, tail, told_tail; /* receiving */

	uint64_t notes_sent, notes_read;
	struct note offers[CHANNEL_WINDOW];
	uint64_t offers_made, offers_taken; /* by the peer, and by this end */
	uint64_t records, landings, dones, grants;

	/* The gather design. Its helper thread and the application take turns under @lock. */
	struct pair data;
	struct poller helper_poller;
	struct worker helper;
	pthread_mutex_t lock;
	pthread_cond_t changed;
};

void progress_basic(struct channel *channel);
void progress_records(struct channel *channel);
void progress_read(struct channel *channel);
void progress_write(struct channel *channel);
void progress_gather(struct channel *channel);

/* Opens the gather design's poller, and then its second pair and its thread. */
struct poller *gather_prepare(struct channel *channel);
void gather_start(struct channel *channel, unsigned int peer);

/* Needs room in the pair. */
void send_note(struct channel *channel, enum signal kind, struct note note);

/* The peer's next offer, which must be for @transfer; NULL if it has not come. */
const struct note *peek_offer(struct channel *channel, const struct transfer *transfer);

void set_peer_tail(struct channel *channel, uint64_t tail);
_Noreturn void channel_broken(const char *what);

static inline struct transfer *transfer_at(struct lane *lane, uint64_t number)
{
	return &lane->transfers[number % CHANNEL_WINDOW];
}

/* Finishes the started transfers whose tickets @reached covers. */
static inline void finish_up_to(struct lane *lane, uint64_t reached)
{
	while (lane->finished < lane->started &&
	       transfer_at(lane, lane->finished)->ticket <= reached)
		lane->finished++;
}

/* Where the byte at @offset lies. @run is cut down to the bytes that follow it with no gap. */
static inline char *span_at(const struct span *span, size_t offset, size_t *run)
{
	if (!span->block)
		return span->start + offset;
	*run = lesser(*run, span->block - offset % span->block);
	return span->start + offset / span->block * span->stride + offset % span->block;
}

#endif /* LAWS_RDMA_CHANNEL_DESIGN_H */
