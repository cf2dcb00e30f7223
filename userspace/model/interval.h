/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_INTERVAL_H
#define LAWS_MODEL_INTERVAL_H

/* The difference of two snapshots. */
#include "model/rdma.h"

struct link_usage {
	char name[LINK_NAME_SIZE];
	bool loopback;
	double speed;			    /* bits per second, as the device states it */
	double rx_bytes, tx_bytes, packets; /* per second */
};

struct interval {
	const struct snapshot *end; /* for the names of the host, states and hooks */
	double seconds;
	struct link_usage *links;
	size_t nr_links;

	/* The module was absent or reloaded, and nothing below is known. */
	bool gap;
	double watched_s;
	uint64_t host_bytes;	    /* TCP payload on every CPU, chosen or not */
	uint64_t host_remote_bytes; /* the part of it that is not loopback's */
	uint64_t host_overhead_ns;
	struct rdma_usage rdma;

	/* These cover the chosen CPUs. A CPU that was online for half the time counts as half. */
	double cpus, cores;
	double steal; /* the share of their time that a hypervisor took */
	unsigned int busiest_cpu;
	double busiest;	 /* the share of its time that it was not idle */
	double most_app; /* the largest share of one CPU's time that was in the app state */
	struct state_time state[MAX_STATES];
	uint64_t counter[__LAWS_C_MAX];
};

/* @end must outlive the interval. */
void interval_make(struct interval *interval, const struct snapshot *start,
		   const struct snapshot *end, const struct cpu_list *chosen);
void interval_free(struct interval *interval);

/* The sum of the states of one class. */
struct state_time interval_class(const struct interval *interval, enum laws_class class);

static inline uint64_t tcp_bytes(const uint64_t *counter)
{
	return counter[LAWS_C_TCP_TX_BYTES] + counter[LAWS_C_TCP_RX_BYTES];
}

static inline uint64_t tcp_local_bytes(const uint64_t *counter)
{
	return counter[LAWS_C_TCP_TX_LOCAL_BYTES] + counter[LAWS_C_TCP_RX_LOCAL_BYTES];
}

#endif /* LAWS_MODEL_INTERVAL_H */
