/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_TEAM_H
#define LAWS_RDMA_TRANSPORT_TEAM_H

/*
 * The processes of one measurement. Rank 0 is the client, with a control connection to each of
 * the others, and passes on what they have to tell each other. Every rank calls these together.
 */
#include "laws-rdma/transport/control.h"
#include "laws-rdma/transport/pair.h"

#define MAX_RANKS (LOP_MAX_PEERS + 1)

struct regcache;

struct team {
	struct adapter *adapter;
	struct regcache *cache;
	unsigned int rank, size;
	struct control *controls; /* to ranks 1 and up; or, for those, the one to rank 0 */
	bool spin;
	unsigned int max_sge; /* that every rank can do */
};

/* Returns once every rank has called it. */
void team_sync(struct team *team);

/* Joins @pairs[rank], where it is not NULL, to the pair which that rank has for this one. */
void team_connect(struct team *team, struct pair *const *pairs);

/* The same, for one pair. */
void team_connect_one(struct team *team, struct pair *pair, unsigned int peer);

#endif /* LAWS_RDMA_TRANSPORT_TEAM_H */
