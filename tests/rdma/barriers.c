// SPDX-License-Identifier: GPL-2.0-only
/* Checks that no rank leaves a barrier before every rank has entered it. */
#include <stdio.h>
#include <unistd.h>

#include "check.h"
#include "laws-rdma/bench/barrier_test.h"

#define MAX_WAYS 4
#define RUNS_WITHOUT_DELAY 3

/*
 * Waits until all other ranks have entered, and then long enough for a faulty barrier to release
 * them.
 */
static void enter_late(const struct comm *comm, unsigned long number)
{
	for (unsigned int rank = 0; rank < comm->size; rank++)
		while (rank != comm->rank && shared_counters[rank] < number)
			usleep(1000);
	usleep((exhaustive ? 10000 : 2000) * comm->size);
}

static void run_barrier(const struct comm *comm, struct barrier *barrier, unsigned int late)
{
	unsigned long number = shared_counters[comm->rank] + 1;

	if (comm->rank == late)
		enter_late(comm, number);
	shared_counters[comm->rank] = number;
	barrier_wait(barrier);
	for (unsigned int rank = 0; rank < comm->size; rank++)
		EXPECT(shared_counters[rank] >= number,
		       "rank %u of %u left before rank %u had entered", comm->rank, comm->size,
		       rank);
}

/* Tests every number of ranks, by dropping the highest rank after each pass. */
void check_barriers(struct comm *comm)
{
	unsigned int cases = 0;

	for (; comm->size >= 2 && comm->rank < comm->size; comm->size--) {
		for (unsigned int ways = 1; ways <= MAX_WAYS; ways++, cases++) {
			struct barrier *barrier = barrier_open(comm, ways);

			for (unsigned int late = 0; late < comm->size; late++)
				if (exhaustive || late == ways % comm->size)
					run_barrier(comm, barrier, late);
			for (int i = 0; i < (exhaustive ? 50 : RUNS_WITHOUT_DELAY); i++)
				run_barrier(comm, barrier, MAX_RANKS);
			barrier_close(barrier);
		}
	}
	if (!comm->rank)
		printf("cases=%u\n", cases);
}
