/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_CHANNEL_INTERNAL_H
#define LAWS_RDMA_CHANNEL_INTERNAL_H

/*
 * What the channel's designs share. Each is a function that does whatever can be done now, and
 * is called after every completion and every new transfer. None of them waits.
 *
 * The two ends tell each other things in notes: small writes into the next slot of the peer's
 * inbox, whose immediate data gives their kind. What lies in memory is little-endian.
 */
#include "laws-rdma/base/worker.h"
#include "laws-rdma/channel/channel.h"

#define RING_BYTES ((uint64_t)256 * 1024)
/* Each write uses up whole slots of the ring, which bounds how many can be under way. */
#define SLOT_BYTES ((uint64_t)1024)
/* So the peer never lacks a receive: a write and a tail for each slot, and a window of others. */
#define RECEIVE_DEPTH (2 * RING_BYTES / SLOT_BYTES + 128)
#define SEND_DEPTH 128
#define INBOX_SLOTS 1024

enum immediate {
	IMM_RECORD,	  /* no note: a record has landed in the ring */
	IMM_DATA_WRITTEN, /* no note: a message has landed in the offered buffer */
	IMM_HEAD,	  /* value: how far the ring is filled */
	IMM_TAIL,	  /* value: how far it has been emptied */
	IMM_ADVERT,	  /* the next message's buffer */
	IMM_READ_DONE,	  /* the oldest offer has been read */
	IMM_CREDIT,	  /* value: how many scatter receives have been posted */
};

struct notification {
	uint64_t value; /* in an offer: the address, or the block size */
	uint64_t key, length;
};

/* The peer's has the same layout. */
struct channel_buffers {
	struct notification inbox[INBOX_SLOTS], outbox[SEND_DEPTH];
	/* Only in the designs that copy. */
	_Alignas(4096) char ring[RING_BYTES];
	char staging[RING_BYTES];
};

struct transfer {
	struct span span;
	struct ibv_mr *mr;
	size_t moved;
	uint64_t done_at; /* the request or the arrival that ends it */
};

/* Counts of transfers, each no greater than the one before. */
struct transfer_queue {
	struct transfer transfers[CHANNEL_WINDOW];
	uint64_t queued, advertised, started, finished, released;
};

struct channel {
	struct comm *comm;
	enum design design;
	void (*progress)(struct channel *channel);
	struct qp qp;
	struct channel_buffers *buffers;
	struct transfer_queue out, in;
	uint64_t copied;

	/* Positions in the rings count bytes from the start, and never wrap. */
	uint64_t head, peer_tail;		 /* sending */
	uint64_t peer_head, tail, reported_tail; /* receiving */

	uint64_t notifications_sent, notifications_read;
	struct notification adverts[CHANNEL_WINDOW];
	uint64_t adverts_received, adverts_used; /* by the peer, and by this end */
	uint64_t new_records, messages_written, reads_done, credits;

	/* The gather design. Its helper thread and the application take turns under @lock. */
	struct qp data;
	struct cq helper_cq;
	struct worker helper;
	pthread_mutex_t lock;
	pthread_cond_t changed;
};

void basic_progress(struct channel *channel);
void piggyback_progress(struct channel *channel);
void zero_copy_read_progress(struct channel *channel);
void zero_copy_write_progress(struct channel *channel);
void gather_progress(struct channel *channel);

/* Opens the gather design's poller, and then its second pair and its thread. */
struct cq *gather_prepare(struct channel *channel);
void gather_start(struct channel *channel, unsigned int peer);

/* Needs room in the pair. */
void channel_notify(struct channel *channel, enum immediate kind, struct notification notification);

/* The peer's next offer, which must be for @transfer; NULL if it has not come. */
const struct notification *channel_peek_advert(struct channel *channel,
					       const struct transfer *transfer);

void channel_set_peer_tail(struct channel *channel, uint64_t tail);
_Noreturn void channel_protocol_error(const char *what);

static inline struct transfer *transfer_at(struct transfer_queue *queue, uint64_t number)
{
	return &queue->transfers[number % CHANNEL_WINDOW];
}

/* Finishes the started transfers whose tickets @reached covers. */
static inline void finish_up_to(struct transfer_queue *queue, uint64_t reached)
{
	while (queue->finished < queue->started &&
	       transfer_at(queue, queue->finished)->done_at <= reached)
		queue->finished++;
}

/* Where the byte at @offset lies. @run is cut down to the bytes that follow it with no gap. */
static inline char *span_at(const struct span *span, size_t offset, size_t *run)
{
	if (!span->block)
		return span->start + offset;
	*run = min_u64(*run, span->block - offset % span->block);
	return span->start + offset / span->block * span->stride + offset % span->block;
}

#endif /* LAWS_RDMA_CHANNEL_INTERNAL_H */
