/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SOCK_DIAG_H
#define LAWS_COLLECT_SOCK_DIAG_H

/* Asks the kernel about the connected TCP sockets of this network namespace. See sock_diag(7). */
#include <netinet/in.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>

#include "util/base.h"

enum ktls_mode {
	KTLS_OFF,
	KTLS_SOFTWARE,
	KTLS_HARDWARE,
};

/* Counters that run for the life of a socket. */
struct socket_counters {
	uint64_t acked, received; /* payload that has crossed the network */
	uint64_t written, read;	  /* payload that has crossed the socket's interface */
	uint64_t sent, retransmitted;
	uint64_t busy_us;	  /* time with data that was unsent or unacknowledged */
	uint64_t rwnd_limited_us; /* the part of that time spent waiting for the peer's window */
};

struct tcp_socket {
	uint64_t cookie; /* unique until the next boot */
	uint64_t cgroup; /* the id of the cgroup that created it; 0 if unknown */
	struct inet_diag_sockid id;
	uint8_t family;
	bool has_unsent_data;
	bool ktls_visible, ktls_13;
	enum ktls_mode ktls_tx, ktls_rx;
	uint32_t mss, min_rtt_us;
	uint32_t rtt_us;  /* the smoothed round-trip time; 0 if unknown */
	uint32_t idle_ms; /* since it last sent or received data */
	struct socket_counters counters;
};

/* Starts zeroed. A dump keeps its place between calls for any length of time, and holds no lock. */
struct sock_diag {
	bool open;
	bool complete; /* the dump has reached its end */
	int fd;
	int offset, length; /* of the messages in the buffer */
	_Alignas(struct nlmsghdr) char buffer[32768];
};

/* Starts a dump of IPv4 and IPv6 sockets, mixed, in the order of the kernel's hash table. */
void sock_diag_dump(struct sock_diag *diag);

/* Returns false, and closes @diag, at the end of the dump or after an error. */
bool sock_diag_next(struct sock_diag *diag, struct tcp_socket *socket);

/* Reads one socket again, or returns false if it is gone. @diag must not be in a dump. */
bool sock_diag_refresh(struct sock_diag *diag, struct tcp_socket *socket);

void sock_diag_close(struct sock_diag *diag);

/* Returns false unless the message describes a socket and has its tcp_info. */
bool sock_diag_decode(const struct nlmsghdr *message, struct tcp_socket *socket);

#endif /* LAWS_COLLECT_SOCK_DIAG_H */
