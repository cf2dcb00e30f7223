// SPDX-License-Identifier: GPL-2.0-only
/* Recognises traffic that is nearly all TCP handshakes, whose cost is not a cost per byte. */
#include <math.h>

#include "analysis/measurements.h"

#define MIN_SEGMENT_BYTES 536
#define MAX_DATA_SHARE 0.05 /* of the packets; a request on a new connection has about 0.2 */
#define MIN_PACKETS 100
#define MIN_OVERHEAD_SHARE 0.1 /* of the busy time; a port scan is not a busy host's work */

/* Opening and closing a connection take about this many packets in each direction. */
#define PACKETS_EACH_WAY 4

/* IP counts nothing as forwarded by a bridge or by IPVS, but TCP counts each segment that it makes. */
static bool passes_packets_on(const struct interval *in)
{
	double sent = 0, received = 0;

	for_each(link, in->links, in->nr_links) {
		sent += link->tx_packets;
		received += link->packets - link->tx_packets;
	}
	return in->stack.forwarded > in->stack.packets_in / 2 ||
	       (in->has_stack &&
		sent - (double)in->stack.segments_out / in->links_s > received / 2);
}

/* The links' frames are too short to hold payload, and are TCP's, and are for this host. */
static bool links_carry_bare_tcp(const struct measurements *m)
{
	const struct interval *in = m->interval;
	const struct stack_counts *stack = &in->stack;

	if (m->has_rdma || !(m->link_payload < 0.1 * m->link_bytes) || passes_packets_on(in) ||
	    in->host_state_ns[LAWS_STATE_NET_VIRT] > in->host_state_ns[LAWS_STATE_NET_RX] / 10)
		return false;
	if (in->end->sampled_only)
		return stack->segments_out > stack->packets_out / 2;
	return in->counts.counter[LAWS_C_NOT_TCP_NS] < in->counts.state[LAWS_STATE_NET_RX].all / 2;
}

/* Per second. Without the module, only the segments that were sent are known. */
static double data_segments(const struct measurements *m)
{
	const struct interval *in = m->interval;
	/* A connection that opens on one of the chosen CPUs may move its data on another. */
	double elsewhere = (double)delta(socket_bytes(in->counts.counter), in->host_bytes);

	if (in->end->sampled_only)
		return (double)in->stack.data_segments_out / in->links_s;
	return (in->owner ? measured_socket_calls(m) : interval_host_calls(in)) +
	       (m->bytes + elsewhere / in->watched_s) / MIN_SEGMENT_BYTES;
}

void measure_handshakes(struct measurements *m)
{
	const struct interval *in = m->interval;
	double each_way = PACKETS_EACH_WAY * fmax(measured_connections(m), 0);
	double packets = 2 * each_way, received = 0;

	if (links_carry_bare_tcp(m)) {
		packets = fmax(packets, measured_packets(m));
		for_each(link, in->links, in->nr_links)
			received += fmax(link->packets - link->tx_packets, 0);
	}
	m->handshakes_only = packets * in->watched_s >= MIN_PACKETS &&
			     m->o_cpus > MIN_OVERHEAD_SHARE * (m->a_cpus + m->o_cpus) &&
			     data_segments(m) < MAX_DATA_SHARE * packets;
	/* The kernel does not count SYNs, so take each packet that no connection explains for one. */
	if (m->handshakes_only && received > 2 * each_way)
		m->failed_connections = received - each_way;
}
