/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SOCKET_TALLY_H
#define LAWS_COLLECT_SOCKET_TALLY_H

/*
 * Turns readings of the sockets' lifetime counters into the bytes that moved between the readings,
 * by class. This code only does arithmetic.
 */
#include "collect/socket_class.h"

/*
 * The kernel's hash of a socket has a random key, so any socket is as likely as another to be at the
 * start of a dump, and the start has nearly the same sockets each time. Each of them stands for its
 * share of all sockets. The heavy sockets are read one by one wherever they are in the table, and
 * stand only for themselves.
 */
struct socket_reading {
	int64_t time_ns;
	struct tcp_socket *first; /* in the order of the dump */
	struct tcp_socket *heavy;
	size_t nr_first, nr_heavy;
	bool complete;	   /* the first sockets are all that there are */
	size_t nr_sockets; /* in all, if the reading is not complete */
};

struct cgroup_tally {
	uint64_t id;
	struct peer_counts counts;
};

/* Starts zeroed. The caller may take the counts and clear them. */
struct socket_tally {
	bool on_wire; /* count bytes when they cross the network, not when they cross the socket */
	struct peer_counts host;
	struct cgroup_tally *cgroups;
	size_t nr_cgroups;

	struct known_socket *known; /* sorted by cookie */
	size_t nr_known;
	bool was_complete;
};

void socket_tally_add(struct socket_tally *tally, const struct socket_reading *reading);
void socket_tally_free(struct socket_tally *tally);

#endif /* LAWS_COLLECT_SOCKET_TALLY_H */
