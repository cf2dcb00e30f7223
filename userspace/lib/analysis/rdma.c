// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/rdma.h"

#define ROCE_HEADER_BYTES 58 /* Ethernet, IPv4, UDP, the base transport header and the ICRC */
#define MAX_HEADER_BYTES 128 /* of any RDMA packet */
#define IDLE_PACKETS 32	     /* an idle port still exchanges this many management packets */

/* The totals for all ports of a device. */
struct wire {
	bool seen, has_bytes, has_packets, has_netdev;
	struct flow port, netdev;
};

const char *byte_source_name(enum byte_source source)
{
	static const char *const names[] = { NULL, "kernel", "port", "link" };

	return names[source];
}

/* Returns whether any counter increased. */
static bool verbs_delta(struct verbs_sample *result, const struct snapshot *start,
			const struct snapshot *end)
{
	static const struct verbs_sample unseen;
	const struct verbs_sample *from = matching_verbs(start, result) ?: &unseen;
	const struct verbs_sample *to = matching_verbs(end, result) ?: &unseen;
	uint64_t any = 0;

	for (size_t i = 0; i < ARRAY_SIZE(result->counter); i++)
		any |= result->counter[i] = delta(from->counter[i], to->counter[i]);
	for (size_t i = 0; i < ARRAY_SIZE(result->sizes); i++)
		result->sizes[i] = delta(from->sizes[i], to->sizes[i]);
	return any;
}

static void add_port(struct wire *wire, const struct port_sample *from,
		     const struct port_sample *to)
{
	struct flow port, netdev;
	bool steady = flow_delta(from->flow, to->flow, &port);

	wire->seen = true;
	wire->has_bytes &= steady && from->has_bytes && to->has_bytes;
	wire->has_packets &= steady && from->has_packets && to->has_packets;
	flow_add(&wire->port, port);
	if (from->has_netdev && to->has_netdev && flow_delta(from->netdev, to->netdev, &netdev)) {
		wire->has_netdev = true;
		flow_add(&wire->netdev, netdev);
	}
}

static struct wire wire_delta(struct rdma_device *device, const struct snapshot *start,
			      const struct snapshot *end)
{
	struct wire wire = { .has_bytes = true, .has_packets = true };

	for_each(to, end->ports, end->nr_ports) {
		if (strcmp(to->device, device->verbs.name) != 0)
			continue;
		device->software = to->software;
		if (matching_port(start, to))
			add_port(&wire, matching_port(start, to), to);
	}
	if (!wire.seen)
		return (struct wire){};

	/* IPoIB's traffic belongs to the network stack, not to RDMA. */
	if (wire.has_netdev && !device->software)
		flow_delta(wire.netdev, wire.port, &wire.port);
	return wire;
}

static double packets_of(struct flow flow)
{
	return (double)(flow.rx_packets + flow.tx_packets);
}

static double less_headers(uint64_t bytes, uint64_t packets, unsigned int header)
{
	return (double)delta(header * packets, bytes);
}

static double payload_at_least(struct flow flow)
{
	return less_headers(flow.rx_bytes, flow.rx_packets, MAX_HEADER_BYTES) +
	       less_headers(flow.tx_bytes, flow.tx_packets, MAX_HEADER_BYTES);
}

static void set_bytes(struct rdma_device *device, enum byte_source source, double tx, double rx)
{
	device->source = source;
	device->tx_bytes = tx;
	device->rx_bytes = rx;
}

/* A software provider can use its network device's bytes if both counted the same packets. */
static bool link_carries_only_rdma(const struct rdma_device *device, const struct wire *wire)
{
	double packets = packets_of(wire->port);

	return device->software && wire->has_netdev && wire->has_packets &&
	       fabs(packets_of(wire->netdev) - packets) <= 0.1 * packets;
}

static void set_bytes_from_wire(struct rdma_device *device, const struct wire *wire)
{
	const struct flow *link = &wire->netdev;

	if (wire->has_bytes) {
		set_bytes(device, BYTES_PORT, (double)wire->port.tx_bytes,
			  (double)wire->port.rx_bytes);
	} else if (link_carries_only_rdma(device, wire)) {
		set_bytes(device, BYTES_LINK,
			  less_headers(link->tx_bytes, link->tx_packets, ROCE_HEADER_BYTES),
			  less_headers(link->rx_bytes, link->rx_packets, ROCE_HEADER_BYTES));
	} else {
		set_bytes(device, BYTES_UNKNOWN, NAN, NAN);
		if (!wire->has_netdev || !wire->has_packets)
			device->why_unknown = "its port has no byte counters, or they were reset";
		else if (packets_of(*link) < packets_of(wire->port))
			device->why_unknown =
				"it has no byte counters, and its traffic does not leave the host";
		else
			device->why_unknown =
				"it has no byte counters, and shares its link with other traffic";
	}
}

/* Whether the wire carried much that the kernel did not see, such as a peer's reads and writes. */
static bool kernel_missed_much(const struct rdma_device *device, const struct wire *wire)
{
	double seen = device->tx_bytes + device->rx_bytes;

	if (wire->has_bytes && wire->has_packets)
		return payload_at_least(wire->port) > 1.25 * seen;
	if (wire->has_bytes)
		return (double)(wire->port.rx_bytes + wire->port.tx_bytes) >
		       1.25 * seen + 2 * MAX_HEADER_BYTES * device->messages;
	return link_carries_only_rdma(device, wire) && payload_at_least(wire->netdev) > 1.25 * seen;
}

static bool wire_was_busy(const struct wire *wire)
{
	if (wire->has_packets)
		return packets_of(wire->port) > IDLE_PACKETS;
	return wire->has_bytes && wire->port.rx_bytes + wire->port.tx_bytes > IDLE_PACKETS * 1024UL;
}

static void add_device(struct rdma_usage *usage, const char *name, const struct snapshot *start,
		       const struct snapshot *end)
{
	struct rdma_device device = {};
	const uint64_t *counter = device.verbs.counter;
	struct wire wire;
	bool active, bypassed;

	APPEND(device.verbs.name, "%s", name);
	wire = wire_delta(&device, start, end);
	active = usage->counted && verbs_delta(&device.verbs, start, end);
	if (!active && !wire_was_busy(&wire))
		return;

	for (size_t i = 0; i < ARRAY_SIZE(device.verbs.sizes); i++)
		device.messages += (double)device.verbs.sizes[i];
	set_bytes(&device, BYTES_KERNEL, (double)counter[LAWS_R_TX_BYTES],
		  (double)counter[LAWS_R_RX_BYTES]);
	bypassed = device.messages == 0 && wire_was_busy(&wire);
	if (bypassed || counter[LAWS_R_DOORBELLS] || kernel_missed_much(&device, &wire)) {
		set_bytes_from_wire(&device, &wire);
		device.messages = NAN;
	}

	*PUSH(usage->devices, usage->nr_devices) = device;
	usage->tx_bytes += device.tx_bytes;
	usage->rx_bytes += device.rx_bytes;
	usage->messages += device.messages;
	usage->bypassed |= bypassed;
	usage->user_events += (double)counter[LAWS_R_USER_EVENTS];
}

void rdma_usage_make(struct rdma_usage *usage, const struct snapshot *start,
		     const struct snapshot *end)
{
	*usage = (struct rdma_usage){ .counted = start->has_rdma && end->has_rdma };
	for (size_t i = 0; i < end->nr_ports; i++)
		if (!i || strcmp(end->ports[i].device, end->ports[i - 1].device) != 0)
			add_device(usage, end->ports[i].device, start, end);
	/* These devices were removed during the interval. */
	for (size_t i = 0; i < end->nr_verbs; i++)
		if (!FIND(p, end->ports, end->nr_ports, !strcmp(p->device, end->verbs[i].name)))
			add_device(usage, end->verbs[i].name, start, end);
}

void rdma_usage_free(struct rdma_usage *usage)
{
	free(usage->devices);
	usage->devices = NULL;
}
