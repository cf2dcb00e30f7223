// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "laws-rdma/transport/comm.h"
#include "laws-rdma/transport/watchdog.h"

static_assert(MAX_RANKS * sizeof(struct qp_address) <= MAX_FRAME_WORDS * sizeof(uint64_t),
	      "a rank's addresses must fit in a frame");

void comm_sync(struct comm *comm)
{
	uint64_t nothing = 0; /* the frames are empty */

	if (comm->rank) {
		control_send(comm->controls, &nothing, 0);
		control_receive(comm->controls, &nothing, 0);
	} else {
		for_each(control, comm->controls, comm->size - 1)
			control_receive(control, &nothing, 0);
		for_each(control, comm->controls, comm->size - 1)
			control_send(control, &nothing, 0);
	}
	watchdog_feed();
}

/*
 * Rank 0's part of an all-to-all exchange of queue pair addresses. On entry, @own holds this
 * rank's address for each other rank. On return, it holds each other rank's address for this one.
 */
static void exchange_addresses(struct comm *comm, struct qp_address *own)
{
	struct qp_address(*sent_by)[MAX_RANKS] = must(calloc(MAX_RANKS, sizeof(*sent_by)));
	size_t size = comm->size * sizeof(*own);

	memcpy(sent_by[0], own, size);
	for (size_t from = 1; from < comm->size; from++)
		control_receive(&comm->controls[from - 1], sent_by[from], size);
	for (size_t to = 0; to < comm->size; to++) {
		struct qp_address column[MAX_RANKS];

		for (size_t from = 0; from < comm->size; from++)
			column[from] = sent_by[from][to];
		if (to)
			control_send(&comm->controls[to - 1], column, size);
		else
			memcpy(own, column, size);
	}
	free(sent_by);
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
