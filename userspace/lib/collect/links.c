// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads network devices from sysfs. A link is a physical port or a bond of ports. Bridges,
 * VLANs and veths are not links, because their traffic would be counted twice.
 */
#include <limits.h>
#include <math.h>
#include <net/if_arp.h>
#include <string.h>
#include <unistd.h>

#include "collect/host.h"
#include "collect/links.h"
#include "collect/sysfs.h"

#define MAX_NESTING 8
#define MAX_SPARES 48

bool device_exists(const char *root, const char *name)
{
	struct snapshot snapshot = {};
	bool found;

	read_links(root, name, &snapshot);
	found = snapshot.nr_links;
	snapshot_free(&snapshot);
	return found;
}

/* An IPoIB partition has its parent's device too, but its iflink points to the parent. */
static bool is_port(const char *root, const char *name)
{
	uint64_t index, parent;

	if (!path_exists(NETDEV "/device", root, name))
		return false;
	return !read_number(&index, NETDEV "/ifindex", root, name) ||
	       !read_number(&parent, NETDEV "/iflink", root, name) || index == parent;
}

/* If the device's master is a bond or a synthetic NIC, replaces @name with the master's. */
static bool move_to_master(const char *root, char name[LINK_NAME_SIZE])
{
	char path[PATH_MAX], target[PATH_MAX] = "";
	const char *master;

	snprintf(path, sizeof(path), NETDEV "/master", root, name);
	if (readlink(path, target, sizeof(target) - 1) < 0)
		return false;
	master = basename(target);
	if (strlen(master) >= LINK_NAME_SIZE ||
	    (!path_exists(NETDEV "/bonding", root, master) && !is_port(root, master)))
		return false;
	memcpy(name, master, strlen(master) + 1);
	return true;
}

/* Drivers report an unknown speed as -1, as 0, or as -1 truncated to 16 or 32 bits. */
static double read_speed(const char *root, const char *name)
{
	uint64_t megabits;

	if (!read_number(&megabits, NETDEV "/speed", root, name) || !megabits ||
	    megabits == UINT16_MAX || megabits >= INT32_MAX)
		return NAN;
	return (double)megabits * 1e6;
}

bool read_netdev_flow(const char *root, const char *name, struct flow *flow)
{
	return read_number(&flow->rx_bytes, NETDEV "/statistics/rx_bytes", root, name) &&
	       read_number(&flow->tx_bytes, NETDEV "/statistics/tx_bytes", root, name) &&
	       read_number(&flow->rx_packets, NETDEV "/statistics/rx_packets", root, name) &&
	       read_number(&flow->tx_packets, NETDEV "/statistics/tx_packets", root, name);
}

struct link_sample *find_link(const struct snapshot *snapshot, const char *name)
{
	return FIND(link, snapshot->links, snapshot->nr_links, !strcmp(link->name, name));
}

void add_netdev_link(const char *root, const char *name, struct snapshot *snapshot)
{
	struct link_sample *link;
	uint64_t index, type;

	if (find_link(snapshot, name) || !read_number(&index, NETDEV "/ifindex", root, name))
		return;

	link = PUSH(snapshot->links, snapshot->nr_links);
	APPEND(link->name, "%s", name);
	link->index = (unsigned int)index;
	link->loopback = read_number(&type, NETDEV "/type", root, name) && type == ARPHRD_LOOPBACK;
	link->virtual = !is_port(root, name) && !path_exists(NETDEV "/bonding", root, name);
	link->speed = read_speed(root, name);
	link->counted = read_netdev_flow(root, name, &link->flow);
}

void resolve_link_name(const char *root, char name[LINK_NAME_SIZE])
{
	for (int depth = 0; depth < MAX_NESTING && move_to_master(root, name); depth++)
		;
}

static void add_physical_links(const char *root, struct snapshot *snapshot)
{
	struct dirent **devices = dir_list(NETDEV, root, "");

	for (struct dirent **device = devices; *device; device++) {
		char name[LINK_NAME_SIZE] = "";

		if (!is_port(root, (*device)->d_name))
			continue;
		APPEND(name, "%s", (*device)->d_name);
		resolve_link_name(root, name);
		add_netdev_link(root, name, snapshot);
	}
	dir_list_free(devices);
}

static void add_named_link(const char *root, const char *name, struct snapshot *snapshot)
{
	if (name && !strchr(name, '/'))
		add_netdev_link(root, name, snapshot);
}

static void keep_only(const char *name, struct snapshot *snapshot)
{
	const struct link_sample *link = find_link(snapshot, name);

	if (link)
		snapshot->links[0] = *link;
	snapshot->nr_links = !!link;
}

void read_spare_links(const char *root, struct snapshot *snapshot)
{
	struct dirent **devices = dir_list(NETDEV, root, "");
	size_t first = snapshot->nr_links;

	add_netdev_link(root, "lo", snapshot);
	for (struct dirent **device = devices; *device && snapshot->nr_links < first + MAX_SPARES;
	     device++)
		add_netdev_link(root, (*device)->d_name, snapshot);
	for (size_t i = first; i < snapshot->nr_links; i++)
		snapshot->links[i].spare = true;
	dir_list_free(devices);
}

void read_links(const char *root, const char *only, struct snapshot *snapshot)
{
	add_physical_links(root, snapshot);
	/*
	 * Add the named device before the RDMA ports, so that a RoCE port can join it. Add it again
	 * after them, because an InfiniBand port may have replaced it.
	 */
	add_named_link(root, only, snapshot);
	read_rdma_ports(root, snapshot);
	add_named_link(root, only, snapshot);
	if (only)
		keep_only(only, snapshot);
	snapshot->links_time_ns = monotonic_ns();
}
