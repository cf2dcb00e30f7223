// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/interval.h"

/* A tunnel with this many times the links' bytes runs over something else. */
#define MAX_TUNNEL_SHARE 1.25

/* The counters of a bond and of its ports are not read together, so they differ a little. */
#define MIN_FULLER 1.01

struct builder {
	struct interval *in;
	const struct snapshot *start;
};

/* A device whose counters are unknown carried nothing. */
static struct path_device measure(const struct builder *b, const struct link_sample *to,
				  size_t link)
{
	const struct link_sample *from = matching_link(b->start, to);
	double seconds = b->in->links_s;
	struct flow f;

	if (!from || !from->counted || !to->counted || !(seconds > 0) ||
	    !flow_delta(from->flow, to->flow, &f))
		return (struct path_device){ to, link };
	return (struct path_device){ to,
				     link,
				     .tx_bytes = (double)f.tx_bytes / seconds,
				     .rx_bytes = (double)f.rx_bytes / seconds,
				     .tx_packets = (double)f.tx_packets / seconds,
				     .rx_packets = (double)f.rx_packets / seconds };
}

static struct path_device *find_device(const struct interval *in, const struct link_sample *sample)
{
	return FIND(d, in->devices, in->nr_devices, d->sample == sample);
}

static void add_device(struct interval *in, struct path_device device)
{
	*PUSH(in->devices, in->nr_devices) = device;
}

/*
 * The port that carries the most for its speed fills first. Bytes that the bond has but no port
 * does are taken to be spread evenly.
 */
static void weigh_ports(const struct builder *b, const struct path_device *bond)
{
	struct link_usage *link = &b->in->links[bond->link];
	double fullest = MIN_FULLER * fmax(bond->tx_bytes, bond->rx_bytes);
	double tx = 0, rx = 0, tx_rest = bond->tx_bytes, rx_rest = bond->rx_bytes;

	for_each(port, b->in->end->links, b->in->end->nr_links) {
		struct path_device part;

		if (port->parent != bond->sample->id || !(port->bond_share > 0))
			continue;
		part = measure(b, port, bond->link);
		tx_rest -= part.tx_bytes;
		rx_rest -= part.rx_bytes;
		tx = fmax(tx, part.tx_bytes / port->bond_share);
		rx = fmax(rx, part.rx_bytes / port->bond_share);
		if (fmax(tx, rx) > fullest) {
			fullest = fmax(tx, rx);
			link->fullest_port = port->name;
		}
	}
	if (bond->tx_bytes > 0)
		link->tx_skew = (tx + fmax(tx_rest, 0)) / bond->tx_bytes;
	if (bond->rx_bytes > 0)
		link->rx_skew = (rx + fmax(rx_rest, 0)) / bond->rx_bytes;
}

/* Adds a device, and those whose traffic its counters include. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static void add_with_children(struct builder *b, const struct link_sample *sample, size_t link,
			      int depth)
{
	const struct snapshot *end = b->in->end;
	struct path_device all, own;
	size_t at = b->in->nr_devices;

	if (find_device(b->in, sample) || depth > MAX_NESTING)
		return;
	own = all = measure(b, sample, link);
	add_device(b->in, all);
	for_each(child, end->links, end->nr_links) {
		struct path_device part;

		if (!sample->id || child->parent != sample->id)
			continue;
		part = measure(b, child, link);
		own.tx_bytes = fmax(own.tx_bytes - part.tx_bytes, 0);
		own.rx_bytes = fmax(own.rx_bytes - part.rx_bytes, 0);
		add_with_children(b, child, link, depth + 1);
	}
	if (sample->kind == NETDEV_BOND && sample->id)
		weigh_ports(b, &all);
	own.is_port = true;
	b->in->devices[at] = own;
	/* A synthetic NIC moves the traffic itself while it has no VF. */
	if (sample->kind == NETDEV_BOND ||
	    (sample->kind == NETDEV_SYNTHETIC &&
	     2 * (own.tx_bytes + own.rx_bytes) < all.tx_bytes + all.rx_bytes)) {
		memmove(&b->in->devices[at], &b->in->devices[at + 1],
			(--b->in->nr_devices - at) * sizeof(own));
		add_device(b->in, all);
	}
}

/* If the user has named a VLAN or a bridge as the link, its ports are further down. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static void add_with_lowers(struct builder *b, const struct link_sample *sample, size_t link,
			    int depth)
{
	const struct snapshot *end = b->in->end;
	const struct link_sample *lower = snapshot_link(end, sample->lower);

	if (!lower || depth > MAX_NESTING || sample->kind != NETDEV_UPPER)
		return add_with_children(b, sample, link, 0);
	add_with_lowers(b, lower, link, depth + 1);
	for_each(port, end->links, end->nr_links)
		if (sample->id && port->master == sample->id)
			add_with_children(b, port, link, 0);
	if (!find_device(b->in, sample))
		add_device(b->in, measure(b, sample, link));
}

static double links_bytes(const struct interval *in, size_t link, enum way way)
{
	double sum = 0;

	for (size_t i = 0; i < in->nr_links; i++)
		if (link == ANY_LINK || link == i)
			sum += (way == WAY_IN ? 0 : in->links[i].tx_bytes) +
			       (way == WAY_OUT ? 0 : in->links[i].rx_bytes);
	return sum;
}

static void add_if_above(struct builder *b, const struct link_sample *sample)
{
	struct interval *in = b->in;
	const struct path_device *lower = find_device(in, snapshot_link(in->end, sample->lower));
	struct path_device device = measure(b, sample, lower ? lower->link : ANY_LINK);

	/* A team or a bridge may have ports on several links, and the first may be idle. */
	for_each(port, in->devices, in->nr_devices) {
		if (!sample->id || port->sample->master != sample->id)
			continue;
		lower = lower ?: port;
		if (port->link != device.link)
			device.link = ANY_LINK;
	}
	if (sample->kind == NETDEV_UPPER ?
		    lower != NULL :
		    device.tx_bytes + device.rx_bytes <=
				    MAX_TUNNEL_SHARE * links_bytes(in, ANY_LINK, WAY_BOTH) &&
			    !(in->nr_links == 1 && in->links->loopback))
		add_device(in, device);
}

void path_make(struct interval *in, const struct snapshot *start)
{
	const struct snapshot *end = in->end;
	struct builder b = { in, start };
	size_t link = 0;

	for_each(sample, end->links, end->nr_links)
		if (!sample->spare)
			add_with_lowers(&b, sample, link++, 0);
	for_each(sample, end->links, end->nr_links)
		if (sample->kind == NETDEV_UPPER && !find_device(in, sample))
			add_if_above(&b, sample);
	for_each(sample, end->links, end->nr_links)
		if (netdev_is_tunnel(sample->kind) && !find_device(in, sample))
			add_if_above(&b, sample);
}

double path_share(const struct interval *in, const struct path_device *device, enum way way)
{
	double bytes, share;

	if (!(links_bytes(in, ANY_LINK, way) > 0))
		way = WAY_BOTH;
	bytes = (way == WAY_IN ? 0 : device->tx_bytes) + (way == WAY_OUT ? 0 : device->rx_bytes);
	share = bytes / links_bytes(in->host, device->link, way) *
		links_bytes(in, device->link, way) / links_bytes(in, ANY_LINK, way);
	return share > 0 ? fmin(share, 1) : 0;
}

static bool carries(const struct interval *in, const struct path_device *device)
{
	return path_share(in, device, WAY_BOTH) >= MIN_PATH_SHARE;
}

bool path_includes(const struct interval *in, const struct path_device *device)
{
	unsigned int master = device->sample->master;

	return carries(in, device) ||
	       (master && FIND(d, in->devices, in->nr_devices,
			       d->sample->master == master && carries(in, d)));
}

double path_tunnel_share(const struct interval *in, enum netdev_kind kind)
{
	double share = 0;

	for_each(device, in->devices, in->nr_devices)
		if (device->sample->kind == kind && !device->is_port)
			share += path_share(in, device, WAY_OUT);
	return fmin(share, 1);
}

/* The stack's counters include loopback, whose packets may be of either version. */
double path_ipv6_share(const struct interval *in)
{
	const struct stack_counts *c = &in->stack;
	double ipv6 = (double)delta(c->loopback_packets, c->ipv6_packets_out);
	double ipv4 = (double)delta(c->loopback_packets + c->ipv6_packets_out, c->packets_out);
	double links = links_bytes(in->host, ANY_LINK, WAY_OUT) * in->links_s;

	/* Too few packets to fill the links are background chatter beside the pods' traffic. */
	if (!in->has_stack || !((ipv4 + ipv6) * 16 * 65536 > links))
		return 0;
	return ipv6 / (ipv4 + ipv6);
}
