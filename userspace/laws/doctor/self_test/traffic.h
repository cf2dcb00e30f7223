/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_SELF_TEST_TRAFFIC_H
#define LAWS_DOCTOR_SELF_TEST_TRAFFIC_H

/*
 * The self-test's traffic on 127.0.0.1. Each function adds what its calls returned to @bytes. After
 * a failure it returns false and sets errno.
 */
#include "util/base.h"

enum byte_kind {
	TCP_SENT,
	TCP_RECEIVED,
	UDP_SENT,
	UDP_RECEIVED,
	NR_BYTE_KINDS
};

/* Both ends of a TCP connection, and two UDP sockets that are connected to each other. */
struct loopback {
	int tcp[2], udp[2];
};

/* The sockets stay open until the process ends, even after a failure. They leave no TIME_WAIT. */
bool loopback_open(struct loopback *sockets);

struct ping_pong {
	uint64_t round_trips;
	double round_trip_ns; /* the typical one; NAN if there were too few to tell */
};

/* The two ends of a 64-byte ping-pong. The server returns when the client has finished. */
bool ping_pong_client(const struct loopback *sockets, int64_t deadline_ns, struct ping_pong *result,
		      uint64_t *bytes);
bool ping_pong_server(const struct loopback *sockets, uint64_t *bytes);

/* Sends and receives messages of many sizes, over TCP and UDP. It needs no server. */
bool send_assorted(const struct loopback *sockets, uint64_t *bytes);

#endif /* LAWS_DOCTOR_SELF_TEST_TRAFFIC_H */
