/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_TRANSPORT_COMM_H
#define LAWS_RDMA_TRANSPORT_COMM_H

/*
 * The processes that take part in a test, like an MPI communicator. Rank 0 is the client. It has a
 * control connection to every other rank, and relays information between them. The functions here
 * are collective: every rank must call them.
 */
#include "laws-rdma/transport/control.h"
#include "laws-rdma/transport/qp.h"
#include "laws-rdma/transport/regcache.h"

struct comm {
	struct adapter *adapter;
	struct regcache *cache;
	unsigned int rank, size;
	struct control *controls; /* rank 0 has one for each peer; a peer has one, to rank 0 */
	bool busy_poll;
	unsigned int max_sge; /* the limit that every rank supports */
};

/* Returns once every rank has called it. It uses the control connections, not RDMA. */
void comm_sync(struct comm *comm);

/* Connects each non-NULL @qps[rank] to the matching queue pair of that rank. */
void comm_connect(struct comm *comm, struct qp *const *qps);

/* Like comm_connect(), for a single queue pair to the rank @peer. */
void comm_connect_one(struct comm *comm, struct qp *qp, unsigned int peer);

#endif /* LAWS_RDMA_TRANSPORT_COMM_H */
