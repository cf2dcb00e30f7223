// SPDX-License-Identifier: GPL-2.0-only
/* Compares the bytes that sockets moved with the bytes that the links carried. */
#include <math.h>

#include "advice/cross_checks/cross_check.h"
#include "util/format.h"

/* The allowance for retransmissions, for TLS records, and for data that waits in socket buffers. */
#define TOLERANCE 1.25

/* Ethernet, IPv6 and TCP with timestamps, twice over, as in a tunnel. */
#define MAX_HEADER_BYTES 172

/* Each segment that a socket needs may be as small as IPv4 allows, and may have its own ACK. */
#define MIN_SEGMENT_BYTES 536
#define PACKETS_PER_CONNECTION 8

/* Some drivers refresh their counters only this often. */
#define REFRESH_S 2

/* A smaller difference could be the broadcasts and monitoring that reach an idle host. */
#define MIN_BYTES_PER_S 100e3

/* The most that tun and tap devices may have of the network overhead, and RDMA of the bytes. */
#define NEGLIGIBLE_SHARE 0.02

/* Bytes per second. At most one of the last two is above zero. */
struct balance {
	double sockets, links;
	double only_on_links, only_in_sockets;
};

/*
 * The share of the true count that a late counter could add or leave out. Each of a budget's short
 * windows sees a whole refresh or none, so there the error is three standard deviations.
 */
static double refresh_error(const struct interval *in)
{
	double refreshes = in->links_s / REFRESH_S;

	return in->windowed ? 3 / sqrt(refreshes) : 1 / refreshes;
}

/*
 * Routed and bridged packets both enter the network stack without being delivered to this host, which
 * the packets of AF_XDP and DPDK never do. The packets of containers look the same.
 */
static double max_forwarded_packets(const struct interval *in)
{
	double undelivered = (double)in->host_counter[LAWS_C_RX_PACKETS] / in->watched_s -
			     (double)in->stack.delivered / in->links_s;

	return fmax(undelivered, (double)in->stack.forwarded / in->links_s);
}

/*
 * TCP also sends segments that belong to no socket call, as it does during a SYN flood. A forwarded
 * packet may gain or lose a tunnel's headers.
 */
static double header_bytes(const struct measurements *m, double sockets)
{
	const struct interval *in = m->interval;
	double segments = fmax(sockets / MIN_SEGMENT_BYTES + interval_host_calls(in),
			       (double)in->stack.segments_out / in->links_s);
	double connections = (double)(in->host_counter[LAWS_C_TCP_CONNECTS] +
				      in->host_counter[LAWS_C_TCP_ACCEPTS]) /
			     in->watched_s;

	return MAX_HEADER_BYTES * fmin(2 * segments + PACKETS_PER_CONNECTION * connections +
					       max_forwarded_packets(in) / 2,
				       measured_packets(m));
}

/* A forwarded byte crosses the links once in each direction, beside the bytes of the sockets. */
static double forwarded_bytes(const struct interval *in, double sockets)
{
	const uint64_t *c = in->host_counter;
	double sent = (double)delta(c[LAWS_C_TCP_TX_LOCAL_BYTES] + c[LAWS_C_UDP_TX_LOCAL_BYTES],
				    c[LAWS_C_TCP_TX_BYTES] + c[LAWS_C_UDP_TX_BYTES]) /
		      in->watched_s;
	double rx = 0, tx = 0;

	for_each(link, in->links, in->nr_links) {
		rx += link->rx_bytes;
		tx += link->tx_bytes;
	}
	/* Sockets may use links that the user has left out. */
	if (!in->end->link_chosen) {
		rx -= sockets - sent;
		tx -= sent;
	}
	return 2 * fmin(fmax(fmin(rx, tx), 0), max_forwarded_packets(in) * MAX_PACKET_BYTES);
}

/* Guests and RDMA use the links without sockets. Unknown RDMA bytes could be any number. */
static bool can_compare(const struct measurements *host)
{
	const struct interval *in = host->interval;

	if (host->has_rdma &&
	    !(host->rdma.bytes <= NEGLIGIBLE_SHARE * (double)in->host_remote_bytes))
		return false;
	return !in->end->sampled_only && !in->link_is_local && !host->handshakes_only &&
	       !isnan(host->link_bytes) &&
	       (double)in->host_state_ns[LAWS_STATE_NET_VIRT] <=
		       NEGLIGIBLE_SHARE * (double)in->host_overhead_ns;
}

static struct balance find_balance(const struct measurements *host)
{
	const struct interval *in = host->interval;
	struct balance b = { measured_remote_bytes(host), host->link_bytes };
	double error = refresh_error(in);
	double min_carried = in->end->link_chosen ? 0 : 1 - error;
	double explained = b.sockets + header_bytes(host, b.sockets) +
			   forwarded_bytes(in, b.sockets);

	if (!can_compare(host))
		return b;
	if (b.links / (1 + error) > TOLERANCE * explained + MIN_BYTES_PER_S)
		b.only_on_links = b.links - explained;
	/* Whatever the excuse, links that show nothing must not make remote traffic look local. */
	if (b.sockets * fmax(min_carried / TOLERANCE, 0.01) > b.links &&
	    b.sockets > b.links + MIN_BYTES_PER_S)
		b.only_in_sockets = b.sockets - b.links;
	return b;
}

static bool find(const struct predictions *p, struct disagreement *d)
{
	const struct measurements *host = p->measured->host;
	struct balance b = find_balance(host);
	bool has_udp = host->interval->end->has_udp;

	if (b.only_on_links > 0) {
		APPEND(d->finding,
		       "The links carried %s, of which sockets, headers and forwarding explain only %s. The rest may be dropped, be forwarded by XDP, or use %sAF_XDP, DPDK, raw sockets or SCTP, whose work counts as application time.",
		       format_bit_rate(8 * b.links).text,
		       format_bit_rate(8 * (b.links - b.only_on_links)).text,
		       has_udp ? "" : "UDP, ");
		APPEND(d->next_step,
		       "%sLook for drops with 'nstat' and for sockets with 'ss -ap --xdp --packet --raw --sctp', and measure without that traffic.",
		       has_udp ?
			       "" :
			       "The module that took these measurements does not count UDP, so upgrade it first. ");
	} else if (b.only_in_sockets > 0) {
		APPEND(d->finding,
		       "Sockets exchanged %s with other hosts, but the links carried only %s. The rest was dropped, or used a device that laws does not count as a link.",
		       format_bit_rate(8 * b.sockets).text,
		       format_bit_rate(8 * (b.sockets - b.only_in_sockets)).text);
		APPEND(d->next_step, "%s",
		       refresh_error(host->interval) < 1 ?
			       "Find the device with 'ip -s link', and name it with --link." :
			       "Some counters lag, so measure for longer. If that does not help, name the device with --link.");
	}
	return b.only_on_links > 0 || b.only_in_sockets > 0;
}

/* Bytes that no socket explains are taken to cost as much as the others do, in application time. */
static void believe_links(struct measurements *m, const struct measurements *host, struct balance b)
{
	double cpus = host->o_cpus * b.only_on_links / (b.links - b.only_on_links);

	m->unseen_share = fmin(cpus, m->a_cpus) / (m->a_cpus + m->o_cpus);
	m->bytes_from_links = false; /* no card may take them for forwarded traffic */
}

/* The overhead that was put down to local traffic, for want of a link, crossed one after all. */
static void believe_sockets(struct measurements *m)
{
	if (m->traffic == TRAFFIC_ENOUGH)
		m->wire_share = measured_remote_share(m);
}

static void believe_other(struct measurements *m, struct interval *in,
			  const struct measurements *original)
{
	struct balance b = find_balance(original->host);

	if (b.only_on_links > 0)
		believe_links(m, original->host, b);
	else
		believe_sockets(m);
}

const struct cross_check check_bytes_disagree = { find, believe_other };
