/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_SHAPE_H
#define LAWS_ANALYSIS_SHAPE_H

/* How the links' traffic is divided into calls, packets and frames. All counts are per second. */
#include "analysis/measurements.h"

#define TCP_HEADERS 52	 /* IPv4, and TCP with timestamps */
#define FRAME_HEADERS 66 /* the same with Ethernet */
#define MAX_PACKET_BYTES 65536.0

struct direction {
	double bytes;	/* payload */
	double calls;	/* socket calls that moved data; unknown without the module */
	double packets; /* what the stack handles: before segmentation, after aggregation */
	double frames;	/* what the driver handles */
	double counted; /* what the link counts, which includes frames that the NIC split or merged */
	double acks;	/* the packets that carry no payload */
};

struct udp_traffic {
	double bytes, calls, frames;
	double unseen_frames; /* the further frames of batches that the link counts as one packet */
	double fragmented,
		fragments; /* the datagrams that IP splits, and their part of the frames */
};

struct shape {
	struct direction out, in; /* everything but the traffic of UDP sockets */
	struct udp_traffic udp_out, udp_in;
	double mss;
	double connections;
	double from_files; /* the share of the bytes sent that are in files' pages, and not copied */
	bool gained_ktls;  /* a predicted change turned kTLS on, so the sockets do not show it */
	bool ipv6;	   /* most packets are IPv6 */
	/* Packets and ACKs come from the stack's counters. If not, as with containers, they are inferred. */
	bool exact;
};

void shape_make(struct shape *shape, const struct measurements *host);

/* The links' payload in both directions, for every protocol. */
static inline double shape_bytes(const struct shape *s)
{
	return s->out.bytes + s->in.bytes + s->udp_out.bytes + s->udp_in.bytes;
}

/* The share of the bytes that moved in calls of at least @min_bytes, from a histogram of sizes. */
double share_in_calls_of(const uint64_t sizes[LAWS_SIZES], double min_bytes);

/* The same for the share of the calls. */
double share_of_calls_of(const uint64_t sizes[LAWS_SIZES], double min_bytes);

#endif /* LAWS_ANALYSIS_SHAPE_H */
