/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_PEERS_H
#define LAWS_ANALYSIS_PEERS_H

/* What a sample of the host's TCP sockets says about its peers and their traffic. */
#include <math.h>

#include "util/base.h"

/*
 * Each share is of the TCP payload that leaves or enters the host, and is NAN if unknown. A socket's
 * bytes in both directions count towards every class that it is in.
 */
struct peers {
	double nearby;	   /* the peer is in the same data centre */
	double rdma_ready; /* the peer is nearby, and the protocol has an RDMA transport */

	double tls;		       /* kTLS is on, or the service's port is one that uses TLS */
	double ktls_tx, ktls_rx;       /* the kernel does the encryption or decryption */
	double ktls_13;		       /* kTLS is on, with TLS 1.3 */
	double ktls_hw_tx, ktls_hw_rx; /* the part of those that the NIC already does */

	double peer_limited; /* sending mostly waits for the peer's receive window */
	double loss_limited; /* sending is held back by packet loss */

	double mss;	      /* the mean, in bytes */
	const char *protocol; /* the one with the most bytes, such as "NVMe/TCP"; NULL if unknown */

	/* The sample's bytes as a share of those counted. Unless it is near 1, the rest is unknown. */
	double explained;
};

#define PEERS_UNKNOWN \
	((struct peers){ NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NULL, NAN })

struct interval;

/* An owner gets only the evidence of its own sockets, unless it has nearly all of the bytes. */
struct peers peers_of(const struct interval *interval);

#endif /* LAWS_ANALYSIS_PEERS_H */
