/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_UDP_H
#define LAWS_ANALYSIS_UDP_H

/*
 * UDP's part of an interval. Its socket calls have states of their own. It shares softirqs,
 * interrupts and the application with TCP, so its part of those is an estimate.
 */
#include "analysis/interval.h"

#define UDP_HEADERS 28 /* IPv4 and UDP */

/* The totals of one direction. The calls are those that moved data, and unknown without the module. */
struct udp_direction {
	double bytes, calls;
	double on_links; /* the share of both that could have crossed a link */
};

struct udp_direction udp_sent(const struct interval *in);
struct udp_direction udp_received(const struct interval *in);

/* Whether the mean send holds several frames, as with UDP_SEGMENT, or its size is unknown. */
bool udp_may_send_batches(const struct interval *in);

/* The remote bytes that sockets read as further copies of a multicast or broadcast datagram. */
double udp_copied_bytes(const struct interval *in);

/* The share of one kind of work that was done for UDP sockets. The part and unit may be unknown. */
double udp_share_of(const struct interval *in, struct work work);

#endif /* LAWS_ANALYSIS_UDP_H */
