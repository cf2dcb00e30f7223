/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_SHAPE_H
#define LAWS_ANALYSIS_SHAPE_H

/* How the links' traffic is cut into calls, packets and frames. Counts are for each second. */
#include "snapshot/snapshot.h"

#define TCP_HEADERS 52	 /* IPv4, and TCP with timestamps */
#define FRAME_HEADERS 66 /* and Ethernet */
#define MAX_PACKET_BYTES 65536.0

struct report;

struct direction {
	double bytes;	/* payload */
	double calls;	/* that moved some; unknown without the module */
	double packets; /* that the stack handles */
	double frames;	/* that the driver handles */
	double counted; /* by the link, which may be of frames that the NIC cut or joined */
	double acks;	/* the part of those that carries no payload */
};

struct shape {
	struct direction out, in;
	double mss;
	double connections;
	bool ipv6; /* most of it */

	/* If not, as with containers, packets and acknowledgements are inferred from the rest. */
	bool exact;
};

void shape_make(struct shape *shape, const struct report *host, const struct snapshot *start);

/* The share of the bytes that moved in calls of at least @least, from a histogram of their sizes. */
double share_in_calls_of(const uint64_t sizes[LAWS_SIZES], double least);

#endif /* LAWS_ANALYSIS_SHAPE_H */
