// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "snapshot/counts.h"

/* struct counts holds only 64-bit counters, so it can be treated as an array of them. */
#define WORDS (sizeof(struct counts) / sizeof(uint64_t))

void add_deltas(void *sum, const void *start, const void *end, size_t size)
{
	const uint64_t *from = start, *to = end;

	for (size_t i = 0; i < size / sizeof(*to); i++)
		((uint64_t *)sum)[i] += delta(from ? from[i] : 0, to[i]);
}

void state_time_add(struct state_time *sum, struct state_time more)
{
	add_deltas(sum, NULL, &more, sizeof(more));
}

void counts_add(struct counts *sum, const struct counts *more)
{
	add_deltas(sum, NULL, more, sizeof(*more));
}

void counts_subtract(struct counts *from, const struct counts *less)
{
	for (size_t i = 0; i < WORDS; i++)
		((uint64_t *)from)[i] = delta(((const uint64_t *)less)[i], ((uint64_t *)from)[i]);
}

bool counts_are_zero(const struct counts *counts)
{
	static const struct counts zero;

	return !memcmp(counts, &zero, sizeof(zero));
}

uint64_t counts_rdma_ns(const struct counts *counts)
{
	uint64_t sum = 0;

	for (size_t id = LAWS_STATE_RDMA_POST; is_rdma_state(id); id++)
		sum += counts->state[id].all;
	return sum;
}

struct state_time counts_deferred_time(const struct counts *counts)
{
	struct state_time sum = {};

	for (size_t id = LAWS_STATE_NET_RX; id <= LAWS_STATE_NET_IRQ; id++)
		state_time_add(&sum, counts->state[id]);
	return sum;
}
