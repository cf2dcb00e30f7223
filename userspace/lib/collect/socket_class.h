/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SOCKET_CLASS_H
#define LAWS_COLLECT_SOCKET_CLASS_H

/* Classifies a socket by its peer, its service, and what limits its sending. */
#include "collect/sock_diag.h"
#include "snapshot/peer_counts.h"

/* What a socket did between two readings. */
struct socket_activity {
	uint64_t bytes;
	uint64_t elapsed_us; /* 0 if the socket is new, since its age is unknown */
	uint64_t busy_us, rwnd_limited_us;
	bool had_unsent_data; /* at either reading */
	double loss;	      /* the share of recently sent bytes that were retransmissions */
};

/* Whether the peer is a loopback address, or the socket's own. */
bool socket_is_local(const struct tcp_socket *socket);

/* Returns counts in which each class that the socket belongs to has the activity's bytes. */
struct peer_counts socket_classify(const struct tcp_socket *socket,
				   const struct socket_activity *activity);

#endif /* LAWS_COLLECT_SOCKET_CLASS_H */
