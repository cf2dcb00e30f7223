/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_COMM_H
#define LAWS_RDMA_TRANSPORT_COMM_H

/*
 * The processes of one measurement. Rank 0 is the client, with a control connection to each of
 * the others, and passes on what they have to tell each other. Every rank calls these together.
 */
#include "laws-rdma/transport/control.h"
#include "laws-rdma/transport/qp.h"

struct regcache;

struct comm {
	struct adapter *adapter;
	struct regcache *cache;
	unsigned int rank, size;
	struct control *controls; /* to ranks 1 and up; or, for those, the one to rank 0 */
	bool busy_poll;
	unsigned int max_sge; /* that every rank can do */
};

/* Returns once every rank has called it. */
void comm_sync(struct comm *comm);

/* Joins @pairs[rank], where it is not NULL, to the pair which that rank has for this one. */
void comm_connect(struct comm *comm, struct qp *const *qps);

/* The same, for one pair. */
void comm_connect_one(struct comm *comm, struct qp *qp, unsigned int peer);

#endif /* LAWS_RDMA_TRANSPORT_COMM_H */
