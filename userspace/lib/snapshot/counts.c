// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "snapshot/counts.h"

#define WORDS (sizeof(struct counts) / sizeof(uint64_t))

void state_time_add(struct state_time *sum, struct state_time more)
{
	sum->all += more.all;
	sum->self += more.self;
	sum->local += more.local;
	sum->local_self += more.local_self;
}

void counts_add(struct counts *sum, const struct counts *more)
{
	for (size_t i = 0; i < WORDS; i++)
		((uint64_t *)sum)[i] += ((const uint64_t *)more)[i];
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
