// SPDX-License-Identifier: GPL-2.0-only
/*
 * RDMA ports. An InfiniBand port is a link, and takes the place of its IPoIB device. A RoCE port
 * and its Ethernet device are one link.
 */
#include <limits.h>
#include <math.h>
#include <net/if_arp.h>
#include <stdlib.h>
#include <string.h>

#include "collect/links.h"
#include "collect/sysfs.h"

#define DEVICES "%s/sys/class/infiniband"

/* The standard counters are in words of four bytes, however many lanes the port has. */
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

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		uint64_t rx, tx;

		/* A 32-bit counter stops at its top. */
		if (!read_number(&rx, "%s/%s", dir, sources[i].rx) || rx == UINT32_MAX ||
		    !read_number(&tx, "%s/%s", dir, sources[i].tx) || tx == UINT32_MAX)
			continue;
		flow->rx_bytes = rx * sources[i].unit;
		flow->tx_bytes = tx * sources[i].unit;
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

/* "100 Gb/sec (4X EDR)" states the signalling rate; up to QDR a fifth of that is coding. */
static double read_rate(const char *dir)
{
	char line[64], *unit;
	double rate;

	read_line(line, sizeof(line), "%s/rate", dir);
	rate = strtod(line, &unit) * 1e9;
	if (!(rate > 0) || isinf(rate) || strncmp(unit, " Gb/sec", 7) != 0)
		return NAN;
	return strstr(unit, "SDR)") || strstr(unit, "DDR)") || strstr(unit, "QDR)") ? 0.8 * rate :
										      rate;
}

/* Finds the port's IPoIB device, whose traffic the port's counters include. */
static struct link_sample *find_ipoib(const char *root, const struct port_sample *port,
				      const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->nr_links; i++) {
		const char *name = snapshot->links[i].name;
		uint64_t type, index;

		if (path_exists(DEVICES "/%s/device/net/%s", root, port->device, name) &&
		    read_number(&type, NETDEV "/type", root, name) && type == ARPHRD_INFINIBAND &&
		    read_number(&index, NETDEV "/dev_port", root, name) &&
		    index + 1 == port->number)
			return &snapshot->links[i];
	}
	return NULL;
}

static void add_own_link(const char *root, const char *dir, struct port_sample *port,
			 struct snapshot *snapshot)
{
	struct link_sample *link = find_ipoib(root, port, snapshot);

	/* Without counters the port tells nothing, and must not make the other links unknown. */
	if (!port->has_bytes)
		return;
	if (link) {
		port->has_netdev = link->counted;
		port->netdev = link->flow;
	} else {
		link = PUSH(snapshot->links, snapshot->nr_links);
	}
	*link = (struct link_sample){ .counted = true,
				      .speed = read_rate(dir),
				      .flow = port->flow };
	append(link->name, sizeof(link->name), "%s/%u", port->device, port->number);
}

/* Whether a network device sits on others, as a VLAN or a bridge does. */
static bool is_stacked(const char *root, const char *name)
{
	struct dirent **entries = list_names(NETDEV, root, name);
	bool stacked = false;

	for (struct dirent **entry = entries; *entry; entry++)
		stacked |= !strncmp((*entry)->d_name, "lower_", 6);
	free_names(entries);
	return stacked;
}

/* An adapter's RDMA traffic passes by its Ethernet device's counters; software's does not. */
static void join_ethernet_link(const char *root, const char *dir, char name[LINK_NAME_SIZE],
			       struct port_sample *port, struct snapshot *snapshot)
{
	struct link_sample *link;

	if (port->software)
		port->has_netdev = read_netdev_flow(root, name, &port->netdev);
	climb_to_link(root, name);
	if (!is_stacked(root, name))
		add_netdev_link(root, name, snapshot);

	link = find_link(snapshot, name);
	if (!link || port->software)
		return;
	if (port->has_bytes)
		flow_add(&link->flow, port->flow);
	if (isnan(link->speed))
		link->speed = read_rate(dir);
}

static void add_port(const char *root, const char *device, const char *number,
		     struct snapshot *snapshot)
{
	struct port_sample *port = PUSH(snapshot->ports, snapshot->nr_ports);
	char dir[PATH_MAX] = "", netdev[LINK_NAME_SIZE], description[80];

	append(dir, sizeof(dir), DEVICES "/%s/ports/%s", root, device, number);
	append(port->device, sizeof(port->device), "%s", device);
	port->number = (unsigned int)strtoul(number, NULL, 10);
	read_line(description, sizeof(description), DEVICES "/%s/node_desc", root, device);
	port->software = !strcmp(description, "rxe") || !strncmp(description, "Software iWARP", 14);
	port->has_bytes = read_bytes(dir, &port->flow);
	port->has_packets = read_packets(dir, &port->flow);

	if (read_line(netdev, sizeof(netdev), "%s/gid_attrs/ndevs/0", dir) ||
	    read_line(netdev, sizeof(netdev), DEVICES "/%s/parent", root, device))
		join_ethernet_link(root, dir, netdev, port, snapshot);
	else
		add_own_link(root, dir, port, snapshot);
}

void read_rdma_ports(const char *root, struct snapshot *snapshot)
{
	struct dirent **devices = list_names(DEVICES, root);

	for (struct dirent **device = devices; *device; device++) {
		struct dirent **ports = list_names(DEVICES "/%s/ports", root, (*device)->d_name);

		for (struct dirent **port = ports; *port; port++)
			add_port(root, (*device)->d_name, (*port)->d_name, snapshot);
		free_names(ports);
	}
	free_names(devices);
}
