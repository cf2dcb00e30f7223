// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/udp.h"

#define USUAL_PAYLOAD 1450.0 /* of a full frame, for either protocol */
#define MAX_PAYLOAD 65536.0

static struct udp_direction direction_of(const struct interval *in, uint64_t bytes, uint64_t local,
					 uint64_t calls)
{
	double on_links = (double)(in->link_is_local ? local : delta(local, bytes));

	return (struct udp_direction){
		(double)bytes,
		in->end->sampled_only ? NAN : fmax((double)calls, (double)bytes / MAX_PAYLOAD),
		bytes ? fmin(on_links / (double)bytes, 1) : 0,
	};
}

/* A call that moves nothing is nearly always a receive that finds no datagram. */
struct udp_direction udp_sent(const struct interval *in)
{
	const uint64_t *c = in->counts.counter;

	return direction_of(in, c[LAWS_C_UDP_TX_BYTES], c[LAWS_C_UDP_TX_LOCAL_BYTES],
			    delta(delta(c[LAWS_C_UDP_RX_CALLS], c[LAWS_C_UDP_EMPTY_CALLS]),
				  c[LAWS_C_UDP_TX_CALLS]));
}

bool udp_may_send_batches(const struct interval *in)
{
	struct udp_direction sent = udp_sent(in);

	return sent.bytes > 0 && !(sent.bytes <= 2 * USUAL_PAYLOAD * sent.calls);
}

/*
 * Every subscriber reads its own copy of a multicast datagram. The signs are more reads than packets,
 * and more bytes than the links received. GRO gives only the first, and an unseen link only the second.
 */
static double share_of_copies(const struct interval *host)
{
	const uint64_t *c = host->host_counter;
	double bytes = (double)delta(c[LAWS_C_UDP_RX_LOCAL_BYTES], c[LAWS_C_UDP_RX_BYTES]);
	double reads = (double)delta(c[LAWS_C_UDP_EMPTY_CALLS], c[LAWS_C_UDP_RX_CALLS]) * bytes /
		       (double)c[LAWS_C_UDP_RX_BYTES];
	double carried = -(double)delta(c[LAWS_C_TCP_RX_LOCAL_BYTES], c[LAWS_C_TCP_RX_BYTES]);

	if (host->link_is_local || !c[LAWS_C_RX_PACKETS] || !(reads > 0))
		return 0;
	for_each(link, host->links, host->nr_links)
		carried += link->rx_bytes * host->watched_s;
	return fmax(1 - fmax((double)c[LAWS_C_RX_PACKETS] / reads, carried / bytes), 0);
}

double udp_copied_bytes(const struct interval *in)
{
	const uint64_t *c = in->owner ? in->counts.counter : in->host_counter;

	return share_of_copies(in->host) *
	       (double)delta(c[LAWS_C_UDP_RX_LOCAL_BYTES], c[LAWS_C_UDP_RX_BYTES]);
}

struct udp_direction udp_received(const struct interval *in)
{
	const uint64_t *c = in->counts.counter;
	struct udp_direction received =
		direction_of(in, c[LAWS_C_UDP_RX_BYTES], c[LAWS_C_UDP_RX_LOCAL_BYTES],
			     delta(c[LAWS_C_UDP_EMPTY_CALLS], c[LAWS_C_UDP_RX_CALLS]));

	received.on_links *= 1 - share_of_copies(in->host);
	return received;
}

/* An amount of something for UDP sockets, and for everything else. */
struct split {
	double udp, rest;
};

static double share(struct split s)
{
	return s.udp > 0 ? s.udp / (s.udp + s.rest) : 0;
}

static struct split sum(struct split x, struct split y)
{
	return (struct split){ x.udp + y.udp, x.rest + y.rest };
}

/* Estimates the packets of at most @size bytes in one direction. TCP acknowledges every other one. */
static struct split packets(const struct interval *in, bool out, double size)
{
	const struct counts *c = &in->counts;
	struct udp_direction udp = out ? udp_sent(in) : udp_received(in);
	double sent = fmax((double)delta(c->tx_sizes[0], c->counter[LAWS_C_TCP_TX_CALLS]),
			   (double)c->counter[LAWS_C_TCP_TX_BYTES] / size);
	double received = fmax((double)delta(c->rx_sizes[0], c->counter[LAWS_C_TCP_RX_CALLS]),
			       (double)c->counter[LAWS_C_TCP_RX_BYTES] / size);

	return (struct split){ fmax(udp.calls,
				    udp.bytes / (isnan(udp.calls) ? USUAL_PAYLOAD : size)),
			       out ? fmax(sent, received / 2) : fmax(received, sent / 2) };
}

/* If the links carry far more packets than sockets explain, as on a router, those are not UDP's. */
static struct split with_others(const struct interval *in, struct split s)
{
	struct split all = sum(packets(in, true, USUAL_PAYLOAD), packets(in, false, USUAL_PAYLOAD));
	double on_links = 0;

	for_each(link, in->links, in->nr_links)
		on_links += link->packets * in->watched_s;
	s.rest += fmax(on_links - 2 * (all.udp + all.rest), 0);
	return s;
}

static struct split frames(const struct interval *in, bool out, bool incoming)
{
	struct split none = {};

	return with_others(in, sum(out ? packets(in, true, USUAL_PAYLOAD) : none,
				   incoming ? packets(in, false, USUAL_PAYLOAD) : none));
}

/*
 * The module times the packets that are not TCP, but tunnels' packets are among those. UDP sockets
 * can have no more of the time than they have of the packets if TCP's were as few as possible.
 */
static double share_of_receiving(const struct interval *in)
{
	double not_tcp = (double)in->counts.counter[LAWS_C_NOT_TCP_NS];
	double others = fmax((double)in->counts.state[LAWS_STATE_NET_RX].all - not_tcp, 0);
	struct split timed = { not_tcp, others * (1 - share(frames(in, true, true))) };

	if (in->end->sampled_only)
		return share(frames(in, false, true));
	return fmin(share(timed), share(with_others(in, packets(in, false, MAX_PAYLOAD))));
}

static double share_of_deferred(const struct interval *in, enum work_unit unit)
{
	switch (unit) {
	case PER_ACK:
	case PER_CONNECTION:
		return 0;
	case PER_PACKET_OUT:
	case PER_FRAME_OUT:
		return share(frames(in, true, false));
	case PER_BUFFER_IN:
	case PER_FRAME_IN:
		/* A driver's poll also frees what was sent, which a stack does not always show. */
		return fmax(share(frames(in, false, true)),
			    unit == PER_BUFFER_IN ? share(frames(in, true, true)) : 0);
	case PER_PACKET_IN:
		return share_of_receiving(in);
	default:
		return share(frames(in, true, true));
	}
}

/* QUIC encrypts with the same libraries as TLS does, so their time is divided by bytes. */
static double share_of_application(const struct interval *in, enum work_part part)
{
	const uint64_t *c = in->counts.counter;

	if ((part == PART_SYSCALL || part == PART_EPOLL) && !in->end->sampled_only)
		return share((struct split){
			(double)(c[LAWS_C_UDP_TX_CALLS] + c[LAWS_C_UDP_RX_CALLS]),
			(double)(c[LAWS_C_TCP_TX_CALLS] + c[LAWS_C_TCP_RX_CALLS]) });
	return share((struct split){ (double)udp_bytes(c), (double)tcp_bytes(c) });
}

double udp_share_of(const struct interval *in, struct work work)
{
	switch (work.state) {
	case LAWS_STATE_UDP_SEND:
	case LAWS_STATE_UDP_RECV:
		return 1;
	case LAWS_STATE_NET_RX:
	case LAWS_STATE_NET_TX:
	case LAWS_STATE_NET_IRQ:
		return share_of_deferred(in, work.unit);
	case LAWS_STATE_APP:
		return share_of_application(in, work.part);
	default:
		return 0;
	}
}
