/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_CHANNEL_CHANNEL_H
#define LAWS_RDMA_CHANNEL_CHANNEL_H

/*
 * An ordered stream of messages to and from one peer, in any of the designs that are not raw.
 * The n-th send pairs with the peer's n-th receive, and their lengths must be equal.
 */
#include "laws-rdma/model/design.h"
#include "laws-rdma/transport/comm.h"

#define CHANNEL_WINDOW 8 /* the most sends, and receives, under way at once */
#define CHANNEL_CHUNK 32768
#define CHANNEL_COMPLETIONS 1024 /* the room that a channel needs in its poller */

/*
 * With a @block, the bytes lie in blocks whose starts are @stride apart. The zero-copy designs
 * take none, and the gather design needs the same block size at both ends.
 */
struct span {
	char *start;
	size_t length; /* at least 1, gaps not counted */
	size_t block, stride;
};

struct channel;

/*
 * The whole team opens and closes channels together. Channels that share a @poller make progress
 * while any of them waits.
 */
struct channel *channel_open(struct comm *comm, struct cq *cq, unsigned int peer,
			     enum design design);
void channel_close(struct channel *channel);

/* These wait only while the window is full. The bytes are the channel's until they are done. */
void channel_send(struct channel *channel, struct span span);
void channel_receive(struct channel *channel, struct span span);

/* Until at most @left sends, and as many receives, are not done. */
void channel_wait(struct channel *channel, unsigned int left);

/* Adds what this end has done so far, registrations apart. */
void channel_add_op_counts(struct channel *channel, uint64_t *op_counts);

#endif /* LAWS_RDMA_CHANNEL_CHANNEL_H */
