/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_COUNTS_H
#define LAWS_SNAPSHOT_COUNTS_H

/* The times and counters that the module keeps for each CPU and for each row. */
#include "util/base.h"
#include "uapi/laws.h"

#define MAX_STATES 32 /* the limit on state ids, with room for newer modules */
#define NR_TASK_SAMPLES 70

/*
 * Nanoseconds in one state. "self" is the part of "all" that is the cost of measuring. "local" and
 * "local_self" are the parts of those two that went to traffic within this host.
 */
struct state_time {
	uint64_t all, self, local, local_self;
};

struct counts {
	struct state_time state[MAX_STATES];
	uint64_t counter[__LAWS_C_MAX];
	uint64_t tx_sizes[LAWS_SIZES],
		rx_sizes[LAWS_SIZES]; /* histograms of the sizes of TCP calls */
	/* Only in rows: the stack samples of their tasks, in the order of task_sample_index(). */
	uint64_t samples[NR_TASK_SAMPLES];
};

/* The increase of a counter, or 0 if it fell. */
static inline uint64_t delta(uint64_t start, uint64_t end)
{
	return end > start ? end - start : 0;
}

/* Adds the increase of each counter in an array or struct of @size bytes. NULL counts as zeros. */
void add_deltas(void *sum, const void *start, const void *end, size_t size);

void state_time_add(struct state_time *sum, struct state_time more);
void counts_add(struct counts *sum, const struct counts *more);
void counts_subtract(struct counts *from, const struct counts *less); /* clamps at zero */
bool counts_are_zero(const struct counts *counts);

static inline uint64_t tcp_bytes(const uint64_t *counter)
{
	return counter[LAWS_C_TCP_TX_BYTES] + counter[LAWS_C_TCP_RX_BYTES];
}

static inline uint64_t tcp_local_bytes(const uint64_t *counter)
{
	return counter[LAWS_C_TCP_TX_LOCAL_BYTES] + counter[LAWS_C_TCP_RX_LOCAL_BYTES];
}

static inline uint64_t udp_bytes(const uint64_t *counter)
{
	return counter[LAWS_C_UDP_TX_BYTES] + counter[LAWS_C_UDP_RX_BYTES];
}

static inline uint64_t udp_local_bytes(const uint64_t *counter)
{
	return counter[LAWS_C_UDP_TX_LOCAL_BYTES] + counter[LAWS_C_UDP_RX_LOCAL_BYTES];
}

static inline uint64_t socket_bytes(const uint64_t *counter)
{
	return tcp_bytes(counter) + udp_bytes(counter);
}

static inline uint64_t socket_local_bytes(const uint64_t *counter)
{
	return tcp_local_bytes(counter) + udp_local_bytes(counter);
}

/* The payload through sockets, RDMA verbs and tap devices. */
static inline uint64_t moved_bytes(const uint64_t *counter)
{
	return socket_bytes(counter) + counter[LAWS_C_RDMA_TX_BYTES] +
	       counter[LAWS_C_RDMA_RX_BYTES] + counter[LAWS_C_VIRT_TX_BYTES] +
	       counter[LAWS_C_VIRT_RX_BYTES];
}

static inline bool is_rdma_state(size_t id)
{
	return id >= LAWS_STATE_RDMA_POST && id <= LAWS_STATE_RDMA_SOFT;
}

/* The total time in the RDMA states. */
uint64_t counts_rdma_ns(const struct counts *counts);

/* The time in softirqs and interrupts, which run outside the tasks that they work for. */
struct state_time counts_deferred_time(const struct counts *counts);

#endif /* LAWS_SNAPSHOT_COUNTS_H */
