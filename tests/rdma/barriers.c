// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <unistd.h>

#include "check.h"
#include "laws-rdma/bench/barrier_test.h"

#define MAX_WAYS 4
#define FREE_RUNS 3

/* The late rank lets all others enter, and gives them time to leave if they wrongly can. */
static void be_late(const struct comm *comm, unsigned long number)
{
	for (unsigned int rank = 0; rank < comm->size; rank++)
		while (rank != comm->rank && shared_counters[rank] < number)
			usleep(1000);
	usleep((exhaustive ? 10000 : 2000) * comm->size);
}

static void pass(const struct comm *comm, struct barrier *barrier, unsigned int late)
{
	unsigned long number = shared_counters[comm->rank] + 1;

	if (comm->rank == late)
		be_late(comm, number);
	shared_counters[comm->rank] = number;
	barrier_wait(barrier);
	for (unsigned int rank = 0; rank < comm->size; rank++)
		EXPECT(shared_counters[rank] >= number,
		       "rank %u of %u left before rank %u had entered", comm->rank, comm->size,
		       rank);
}

/* The highest rank drops out after each size of team. */
void check_barriers(struct comm *comm)
{
	unsigned int cases = 0;

	for (; comm->size >= 2 && comm->rank < comm->size; comm->size--) {
		for (unsigned int ways = 1; ways <= MAX_WAYS; ways++, cases++) {
			struct barrier *barrier = barrier_open(comm, ways);

			for (unsigned int late = 0; late < comm->size; late++)
				if (exhaustive || late == ways % comm->size)
					pass(comm, barrier, late);
			for (int i = 0; i < (exhaustive ? 50 : FREE_RUNS); i++)
				pass(comm, barrier, MAX_RANKS);
			barrier_close(barrier);
		}
	}
	if (!comm->rank)
		printf("cases=%u\n", cases);
}
