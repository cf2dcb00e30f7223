// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <unistd.h>

#include "check.h"
#include "laws-rdma/bench/barrier.h"

#define MAX_WAYS 4
#define FREE_RUNS 3

/* The late rank lets all others enter, and gives them time to leave if they wrongly can. */
static void be_late(const struct team *team, unsigned long number)
{
	for (unsigned int rank = 0; rank < team->size; rank++)
		while (rank != team->rank && marks[rank] < number)
			usleep(1000);
	usleep((exhaustive ? 10000 : 2000) * team->size);
}

static void pass(const struct team *team, struct barrier *barrier, unsigned int late)
{
	unsigned long number = marks[team->rank] + 1;

	if (team->rank == late)
		be_late(team, number);
	marks[team->rank] = number;
	barrier_wait(barrier);
	for (unsigned int rank = 0; rank < team->size; rank++)
		EXPECT(marks[rank] >= number, "rank %u of %u left before rank %u had entered",
		       team->rank, team->size, rank);
}

/* The highest rank drops out after each size of team. */
void check_barriers(struct team *team)
{
	unsigned int cases = 0;

	for (; team->size >= 2 && team->rank < team->size; team->size--) {
		for (unsigned int ways = 1; ways <= MAX_WAYS; ways++, cases++) {
			struct barrier *barrier = barrier_open(team, ways);

			for (unsigned int late = 0; late < team->size; late++)
				if (exhaustive || late == ways % team->size)
					pass(team, barrier, late);
			for (int i = 0; i < (exhaustive ? 50 : FREE_RUNS); i++)
				pass(team, barrier, MAX_RANKS);
			barrier_close(barrier);
		}
	}
	if (!team->rank)
		printf("cases=%u\n", cases);
}
