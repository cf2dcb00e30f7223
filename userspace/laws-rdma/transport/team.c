// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdlib.h>

#include "laws-rdma/transport/team.h"
#include "laws-rdma/transport/watchdog.h"

static_assert(MAX_RANKS * sizeof(struct pair_address) <= MAX_FRAME_WORDS * sizeof(uint64_t),
	      "a rank's addresses must fit in a frame");

void team_sync(struct team *team)
{
	uint64_t nothing = 0;

	if (team->rank) {
		control_send(team->controls, &nothing, 0);
		control_receive(team->controls, &nothing, 0);
	} else {
		for (unsigned int i = 0; i + 1 < team->size; i++)
			control_receive(&team->controls[i], &nothing, 0);
		for (unsigned int i = 0; i + 1 < team->size; i++)
			control_send(&team->controls[i], &nothing, 0);
	}
	watchdog_feed();
}

/* Replaces the addresses that rank 0 has for the others with those that they have for it. */
static void transpose(struct team *team, struct pair_address *own)
{
	size_t ranks = team->size, row_size = ranks * sizeof(*own);
	struct pair_address *all = must(calloc(MAX_RANKS, MAX_RANKS * sizeof(*own))),
			    column[MAX_RANKS];

	for (size_t to = 0; to < ranks; to++)
		all[to] = own[to];
	for (size_t from = 1; from < ranks; from++)
		control_receive(&team->controls[from - 1], all + from * ranks, row_size);
	for (size_t to = 0; to < ranks; to++) {
		for (size_t from = 0; from < ranks; from++)
			(to ? column : own)[from] = all[from * ranks + to];
		if (to)
			control_send(&team->controls[to - 1], column, row_size);
	}
	free(all);
}

void team_connect(struct team *team, struct pair *const *pairs)
{
	struct pair_address addresses[MAX_RANKS] = {};
	unsigned int ranks = team->size;

	for (unsigned int rank = 0; rank < ranks; rank++)
		if (pairs[rank])
			addresses[rank] = pair_address(pairs[rank]);
	if (team->rank) {
		control_send(team->controls, addresses, ranks * sizeof(*addresses));
		control_receive(team->controls, addresses, ranks * sizeof(*addresses));
	} else {
		transpose(team, addresses);
	}
	for (unsigned int rank = 0; rank < ranks; rank++) {
		if (pairs[rank])
			pair_join(pairs[rank], &addresses[rank]);
		watchdog_feed();
	}
	team_sync(team);
}

void team_connect_one(struct team *team, struct pair *pair, unsigned int peer)
{
	struct pair *pairs[MAX_RANKS] = {};

	pairs[peer] = pair;
	team_connect(team, pairs);
}
