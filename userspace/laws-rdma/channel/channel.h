/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_CHANNEL_CHANNEL_H
#define LAWS_RDMA_CHANNEL_CHANNEL_H

/*
 * A channel is an ordered stream of messages to and from one peer. It implements every design
 * except the raw ones. The n-th send matches the peer's n-th receive, and their lengths must be
 * equal.
 */
#include "laws-rdma/model/design.h"
#include "laws-rdma/transport/comm.h"

#define CHANNEL_WINDOW 8	 /* outstanding sends, and also outstanding receives */
#define CHANNEL_CHUNK 32768	 /* bytes in one chunk of the pipeline */
#define CHANNEL_COMPLETIONS 1024 /* the CQ depth that one channel needs */

/*
 * A message buffer. If @block is not 0, the data is strided: it lies in blocks of @block bytes that
 * start @stride bytes apart. The zero-copy designs do not accept strided data, and the gather
 * design needs the same block size at both ends.
 */
struct span {
	char *start;
	size_t length; /* at least 1; excludes the gaps between blocks */
	size_t block, stride;
};

struct channel;

/*
 * Opening and closing are collective: every rank must call them. All channels that share @cq make
 * progress while any one of them waits.
 */
struct channel *channel_open(struct comm *comm, struct cq *cq, unsigned int peer,
			     enum design design);
void channel_close(struct channel *channel);

/*
 * These start a transfer, and block only while the window is full. The caller must not touch the
 * buffer until the transfer has finished.
 */
void channel_send(struct channel *channel, struct span span);
void channel_receive(struct channel *channel, struct span span);

/* Waits until at most @max_pending sends, and at most as many receives, are unfinished. */
void channel_wait(struct channel *channel, unsigned int max_pending);

/* Adds this end's counters to @op_counts. Registrations are counted by the registration cache. */
void channel_add_op_counts(struct channel *channel, uint64_t *op_counts);

#endif /* LAWS_RDMA_CHANNEL_CHANNEL_H */
