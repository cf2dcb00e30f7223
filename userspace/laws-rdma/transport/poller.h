/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_POLLER_H
#define LAWS_RDMA_TRANSPORT_POLLER_H

/* A completion queue, and waiting on it: by spinning, or asleep until the adapter's event. */
#include "laws-rdma/fit/lop.h"
#include "laws-rdma/transport/adapter.h"

#define POLLER_MAX_PAIRS LOP_MAX_PEERS

struct pair;

struct poller {
	struct adapter *adapter;
	struct ibv_cq *cq;
	struct ibv_comp_channel *events; /* NULL when spinning */
	bool armed;
	struct pair *pairs[POLLER_MAX_PAIRS]; /* NULL once closed */
	unsigned int nr_pairs;
};

/* @depth is the most completions that its pairs can leave unread. */
void poller_open(struct poller *poller, struct adapter *adapter, bool spin, unsigned int depth);

/* Closes its pairs too. */
void poller_close(struct poller *poller);

/* Hands at least one completion to its pair. */
void poller_turn(struct poller *poller);

/* The same in steps: false means that the next completion will raise an event, to be taken. */
bool poller_try(struct poller *poller);
void poller_take_event(struct poller *poller);

#endif /* LAWS_RDMA_TRANSPORT_POLLER_H */
