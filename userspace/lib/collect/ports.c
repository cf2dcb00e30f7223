// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads RDMA ports from sysfs. An InfiniBand port is a link, and replaces its IPoIB device.
 * A RoCE port and its Ethernet device count as one link.
 */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collect/links.h"
#include "collect/sysfs.h"
#include "collect/topology/netdevs.h"

#define DEVICES "%s/sys/class/infiniband"

/* The standard data counters are in units of four bytes, however many lanes the port has. */
static bool read_bytes(const char *dir, struct flow *flow)
{
	static const struct {
		const char *rx, *tx;
		unsigned int unit;
	} sources[] = {
		{ "counters/port_rcv_data", "counters/port_xmit_data", 4 },
		{ "hw_counters/rx_bytes", "hw_counters/tx_bytes", 1 },
		{ "hw_counters/rcvd_bytes", "hw_counters/sent_bytes", 1 },
	};

	for_each(source, sources, ARRAY_SIZE(sources)) {
		uint64_t rx, tx;

		/* A 32-bit counter saturates at its maximum. */
		if (!read_number(&rx, "%s/%s", dir, source->rx) || rx == UINT32_MAX ||
		    !read_number(&tx, "%s/%s", dir, source->tx) || tx == UINT32_MAX)
			continue;
		flow->rx_bytes = rx * source->unit;
		flow->tx_bytes = tx * source->unit;
		return true;
	}
	return false;
}

static bool read_packets(const char *dir, struct flow *flow)
{
	static const char *const sources[][2] = {
		{ "counters/port_rcv_packets", "counters/port_xmit_packets" },
		{ "hw_counters/rx_pkts", "hw_counters/tx_pkts" },
		{ "hw_counters/rcvd_pkts", "hw_counters/sent_pkts" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		if (read_number(&flow->rx_packets, "%s/%s", dir, sources[i][0]) &&
		    read_number(&flow->tx_packets, "%s/%s", dir, sources[i][1]))
			return true;
	return false;
}

/*
 * Parses "100 Gb/sec (4X EDR)". That is the signalling rate, of which SDR, DDR and QDR lose
 * a fifth to 8b/10b encoding.
 */
static double read_rate(const char *dir)
{
	char line[64], *unit;
	double rate;

	read_line(line, sizeof(line), "%s/rate", dir);
	rate = strtod(line, &unit) * 1e9;
	if (!(rate > 0) || isinf(rate) || strncmp(unit, " Gb/sec", 7) != 0)
		return NAN;
	if (strstr(unit, "SDR)") || strstr(unit, "DDR)") || strstr(unit, "QDR)"))
		return 0.8 * rate;
	return rate;
}

/* Finds the port's IPoIB device, whose traffic the port's counters include. */
static struct link_sample *find_ipoib(const char *root, const struct port_sample *port,
				      const struct snapshot *snapshot)
{
	for_each(link, snapshot->links, snapshot->nr_links) {
		const char *name = link->name;
		uint64_t index;

		if (!link->virtual &&
		    path_exists(DEVICES "/%s/device/net/%s", root, port->device, name) &&
		    netdev_is_ipoib(root, name) &&
		    read_number(&index, NETDEV "/dev_port", root, name) &&
		    index + 1 == port->number)
			return link;
	}
	return NULL;
}

/* A partition is a device of its own, and its parent's counters leave its traffic out. */
static void count_ipoib(const char *root, const struct link_sample *ipoib, struct port_sample *port,
			const struct snapshot *snapshot)
{
	port->has_netdev = ipoib->counted;
	port->netdev = ipoib->flow;
	for_each(link, snapshot->links, snapshot->nr_links)
		if (link->lower == ipoib->id && ipoib_parent(root, link->name))
			flow_add(&port->netdev, link->flow);
}

static void add_infiniband_link(const char *root, const char *dir, struct port_sample *port,
				struct snapshot *snapshot)
{
	struct link_sample *link = find_ipoib(root, port, snapshot);
	struct link_sample *bond = link ? snapshot_link(snapshot, link->parent) : NULL;

	/* As a link, a port without counters would make the traffic of all links unknown. */
	if (!port->has_bytes)
		return;
	if (link)
		count_ipoib(root, link, port, snapshot);
	/* A bond of IPoIB devices carries nothing that the ports do not count. */
	if (bond)
		bond->spare = true;
	if (!link || bond)
		link = PUSH(snapshot->links, snapshot->nr_links);
	*link = (struct link_sample){ .counted = true,
				      .speed = read_rate(dir),
				      .flow = port->flow };
	APPEND(link->name, "%s/%u", port->device, port->number);
}

/* Whether a network device is stacked on others, as a VLAN or a bridge is. */
static bool is_stacked(const char *root, const char *name)
{
	struct dirent **entries = dir_list(NETDEV, root, name);
	bool stacked = false;

	for (struct dirent **entry = entries; *entry; entry++)
		stacked |= !strncmp((*entry)->d_name, "lower_", 6);
	dir_list_free(entries);
	return stacked;
}

/*
 * Hardware RDMA traffic bypasses the Ethernet device's counters, so it is added to them.
 * The traffic of a software provider, such as Soft-RoCE, is already in them.
 */
static void join_ethernet_link(const char *root, const char *dir, const char *name,
			       struct port_sample *port, struct snapshot *snapshot)
{
	struct link_sample *link;

	if (port->software)
		port->has_netdev = read_netdev_flow(root, name, &port->netdev);
	if (!is_stacked(root, name))
		add_netdev_link(root, name, snapshot);

	link = find_link(snapshot, name);
	if (port->software)
		return;
	for (int depth = 0; link && !link->includes_rdma && depth < MAX_NESTING; depth++) {
		if (port->has_bytes)
			flow_add(&link->flow, port->flow);
		if (isnan(link->speed))
			link->speed = read_rate(dir);
		link = snapshot_link(snapshot, link->parent);
	}
}

/* sysfs gives the Ethernet device's name in its own namespace, which may be a container's. */
static const char *link_name(const char *root, const struct netdevs *netdevs, const char *device,
			     const char *netdev)
{
	char dir[PATH_MAX] = "", function[sizeof(netdevs->list->function)];
	const struct netdev *foreign;

	APPEND(dir, DEVICES "/%s", root, device);
	if (!read_target(function, sizeof(function), dir, "device"))
		return netdev;
	foreign = FIND(d, netdevs->list, netdevs->count,
		       d->foreign && !strcmp(d->function, function) &&
			       !strcmp(d->foreign->name, netdev));
	return foreign ? foreign->sample.name : netdev;
}

static void add_port(const char *root, const struct netdevs *netdevs, const char *device,
		     const char *number, struct snapshot *snapshot)
{
	struct port_sample *port = PUSH(snapshot->ports, snapshot->nr_ports);
	char dir[PATH_MAX] = "", netdev[LINK_NAME_SIZE], description[80];

	APPEND(dir, DEVICES "/%s/ports/%s", root, device, number);
	APPEND(port->device, "%s", device);
	port->number = (unsigned int)strtoul(number, NULL, 10);
	read_line(description, sizeof(description), DEVICES "/%s/node_desc", root, device);
	port->software = !strcmp(description, "rxe") || !strncmp(description, "Software iWARP", 14);
	port->has_bytes = read_bytes(dir, &port->flow);
	port->has_packets = read_packets(dir, &port->flow);

	if (read_line(netdev, sizeof(netdev), "%s/gid_attrs/ndevs/0", dir) ||
	    read_line(netdev, sizeof(netdev), DEVICES "/%s/parent", root, device))
		join_ethernet_link(root, dir, link_name(root, netdevs, device, netdev), port,
				   snapshot);
	else
		add_infiniband_link(root, dir, port, snapshot);
}

void read_rdma_ports(const char *root, const struct netdevs *netdevs, struct snapshot *snapshot)
{
	struct dirent **devices = dir_list(DEVICES, root);

	for (struct dirent **device = devices; *device; device++) {
		struct dirent **ports = dir_list(DEVICES "/%s/ports", root, (*device)->d_name);

		for (struct dirent **port = ports; *port; port++)
			add_port(root, netdevs, (*device)->d_name, (*port)->d_name, snapshot);
		dir_list_free(ports);
	}
	dir_list_free(devices);
}
