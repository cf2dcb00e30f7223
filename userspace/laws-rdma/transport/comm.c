// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdlib.h>

#include "laws-rdma/transport/comm.h"
#include "laws-rdma/transport/watchdog.h"

static_assert(MAX_RANKS * sizeof(struct qp_address) <= MAX_FRAME_WORDS * sizeof(uint64_t),
	      "a rank's addresses must fit in a frame");

void comm_sync(struct comm *comm)
{
	uint64_t nothing = 0;

	if (comm->rank) {
		control_send(comm->controls, &nothing, 0);
		control_receive(comm->controls, &nothing, 0);
	} else {
		for (unsigned int i = 0; i + 1 < comm->size; i++)
			control_receive(&comm->controls[i], &nothing, 0);
		for (unsigned int i = 0; i + 1 < comm->size; i++)
			control_send(&comm->controls[i], &nothing, 0);
	}
	watchdog_feed();
}

/* Replaces the addresses that rank 0 has for the others with those that they have for it. */
static void exchange_addresses(struct comm *comm, struct qp_address *own)
{
	size_t ranks = comm->size, row_size = ranks * sizeof(*own);
	struct qp_address *all = must(calloc(MAX_RANKS, MAX_RANKS * sizeof(*own))),
			  column[MAX_RANKS];

	for (size_t to = 0; to < ranks; to++)
		all[to] = own[to];
	for (size_t from = 1; from < ranks; from++)
		control_receive(&comm->controls[from - 1], all + from * ranks, row_size);
	for (size_t to = 0; to < ranks; to++) {
		for (size_t from = 0; from < ranks; from++)
			(to ? column : own)[from] = all[from * ranks + to];
		if (to)
			control_send(&comm->controls[to - 1], column, row_size);
	}
	free(all);
}

void comm_connect(struct comm *comm, struct qp *const *qps)
{
	struct qp_address addresses[MAX_RANKS] = {};
	unsigned int ranks = comm->size;

	for (unsigned int rank = 0; rank < ranks; rank++)
		if (qps[rank])
			addresses[rank] = qp_address(qps[rank]);
	if (comm->rank) {
		control_send(comm->controls, addresses, ranks * sizeof(*addresses));
		control_receive(comm->controls, addresses, ranks * sizeof(*addresses));
	} else {
		exchange_addresses(comm, addresses);
	}
	for (unsigned int rank = 0; rank < ranks; rank++) {
		if (qps[rank])
			qp_connect(qps[rank], &addresses[rank]);
		watchdog_feed();
	}
	comm_sync(comm);
}

void comm_connect_one(struct comm *comm, struct qp *qp, unsigned int peer)
{
	struct qp *qps[MAX_RANKS] = {};

	qps[peer] = qp;
	comm_connect(comm, qps);
}
