/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_CHANNEL_INTERNAL_H
#define LAWS_RDMA_CHANNEL_INTERNAL_H

/*
 * The state that the channel's designs share. Each design is a progress function, which does all
 * the work that is possible now and never blocks. It is called after every completion and every new
 * transfer.
 *
 * The two ends coordinate through notifications: small RDMA writes to the next slot of the peer's
 * inbox, whose immediate data gives their type. Values in memory are little-endian.
 */
#include "laws-rdma/base/worker.h"
#include "laws-rdma/channel/channel.h"

#define RING_BYTES ((uint64_t)256 * 1024)
/* Each write occupies whole slots of the ring, which limits the number of outstanding writes. */
#define SLOT_BYTES ((uint64_t)1024)
/*
 * Enough that the peer never runs out of receives: a data write and a tail update for each slot,
 * and a window of other notifications.
 */
#define RECEIVE_DEPTH (2 * RING_BYTES / SLOT_BYTES + 128)
#define SEND_DEPTH 128
#define INBOX_SLOTS 1024

/* The immediate data of a write. All but the first two come with a notification. */
enum immediate {
	IMM_RECORD,	  /* a record has been written to the ring */
	IMM_DATA_WRITTEN, /* a message has been written to the advertised buffer */
	IMM_HEAD,	  /* value: the position up to which the ring is filled */
	IMM_TAIL,	  /* value: the position up to which the ring has been emptied */
	IMM_ADVERT,	  /* advertises the buffer of the next message */
	IMM_READ_DONE,	  /* the oldest advertised buffer has been read */
	IMM_CREDIT,	  /* value: the total number of scatter receives posted */
};

struct notification {
	uint64_t value; /* in IMM_ADVERT: the buffer's address, or for gather the block size */
	uint64_t rkey, length;
};

/* A channel's registered memory. The layout is the same at both ends. */
struct channel_buffers {
	struct notification inbox[INBOX_SLOTS], outbox[SEND_DEPTH];
	/* These are allocated only for the designs that copy. */
	_Alignas(4096) char ring[RING_BYTES];
	char staging[RING_BYTES];
};

/* One send or receive. */
struct transfer {
	struct span span;
	struct ibv_mr *mr;
	size_t moved;	  /* bytes copied or posted so far */
	uint64_t done_at; /* it is finished when the completion counter reaches this value */
};

/*
 * The transfers in one direction. Each counter says how many transfers have reached that stage. A
 * design may skip stages.
 */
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
	uint64_t copied; /* bytes */

	/* Ring positions are byte counts since the channel was opened. They never wrap. */
	uint64_t head, peer_tail;		 /* in the peer's ring */
	uint64_t peer_head, tail, reported_tail; /* in this end's ring */

	uint64_t notifications_sent, notifications_read;
	struct notification adverts[CHANNEL_WINDOW];
	uint64_t adverts_received, adverts_used;
	uint64_t new_records; /* records whose headers have not been read yet */
	uint64_t messages_written, reads_done, credits; /* totals reported by the peer */

	/* For the gather design, in which @lock protects the whole channel. */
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

/*
 * gather_prepare() opens the helper's CQ. gather_start() connects the data QP and starts the helper
 * thread.
 */
struct cq *gather_prepare(struct channel *channel);
void gather_start(struct channel *channel, unsigned int peer);

/* Sends a notification. The send queue must have room. */
void channel_notify(struct channel *channel, enum immediate kind, struct notification message);

/*
 * Returns the peer's next advertisement, which must match @transfer, or NULL if none has arrived.
 */
const struct notification *channel_peek_advert(struct channel *channel,
					       const struct transfer *transfer);

/* Processes a write with immediate data from the peer. */
void channel_handle_immediate(struct channel *channel, enum immediate kind);

void channel_set_peer_tail(struct channel *channel, uint64_t tail);
_Noreturn void channel_protocol_error(const char *what);

static inline struct transfer *transfer_at(struct transfer_queue *queue, uint64_t number)
{
	return &queue->transfers[number % CHANNEL_WINDOW];
}

/* Finishes the started transfers whose done_at is at most @reached. */
static inline void finish_up_to(struct transfer_queue *queue, uint64_t reached)
{
	while (queue->finished < queue->started &&
	       transfer_at(queue, queue->finished)->done_at <= reached)
		queue->finished++;
}

/* Returns the address of the byte at @offset, and limits @run to the bytes before the next gap. */
static inline char *span_at(const struct span *span, size_t offset, size_t *run)
{
	if (!span->block)
		return span->start + offset;
	*run = min_u64(*run, span->block - offset % span->block);
	return span->start + offset / span->block * span->stride + offset % span->block;
}

#endif /* LAWS_RDMA_CHANNEL_INTERNAL_H */
