// SPDX-License-Identifier: GPL-2.0-only
/* Reads single network devices from sysfs. topology/ works out which of them are links. */
#include <math.h>
#include <net/if_arp.h>
#include <string.h>

#include "collect/host.h"
#include "collect/links.h"
#include "collect/topology/link_reader.h"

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
bool netdev_is_port(const char *root, const char *name)
{
	uint64_t index, parent;

	if (!path_exists(NETDEV "/device", root, name))
		return false;
	return !read_number(&index, NETDEV "/ifindex", root, name) ||
	       !read_number(&parent, NETDEV "/iflink", root, name) || index == parent;
}

bool netdev_is_ipoib(const char *root, const char *name)
{
	uint64_t type;

	return read_number(&type, NETDEV "/type", root, name) && type == ARPHRD_INFINIBAND;
}

unsigned int ipoib_parent(const char *root, const char *name)
{
	uint64_t index, parent;

	if (!netdev_is_ipoib(root, name) || !read_number(&index, NETDEV "/ifindex", root, name) ||
	    !read_number(&parent, NETDEV "/iflink", root, name))
		return 0;
	return parent == index ? 0 : (unsigned int)parent;
}

/* Drivers report an unknown speed as -1, as 0, or as -1 truncated to 16 or 32 bits. */
double stated_speed(uint64_t megabits)
{
	return !megabits || megabits == UINT16_MAX || megabits >= INT32_MAX ?
		       NAN :
		       (double)megabits * 1e6;
}

double read_netdev_speed(const char *root, const char *name)
{
	uint64_t megabits;

	return read_number(&megabits, NETDEV "/speed", root, name) ? stated_speed(megabits) : NAN;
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

bool read_netdev(const char *root, const char *name, struct link_sample *link)
{
	uint64_t index, type;

	if (!read_number(&index, NETDEV "/ifindex", root, name))
		return false;
	*link = (struct link_sample){ .index = (unsigned int)index, .id = (unsigned int)index };
	APPEND(link->name, "%s", name);
	link->loopback = read_number(&type, NETDEV "/type", root, name) && type == ARPHRD_LOOPBACK;
	link->virtual = !netdev_is_port(root, name) && !path_exists(NETDEV "/bonding", root, name);
	link->speed = read_netdev_speed(root, name);
	link->counted = read_netdev_flow(root, name, &link->flow);
	return true;
}

void add_netdev_link(const char *root, const char *name, struct snapshot *snapshot)
{
	struct link_sample link;

	if (!find_link(snapshot, name) && read_netdev(root, name, &link))
		*PUSH(snapshot->links, snapshot->nr_links) = link;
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
	struct link_reader reader = {};
	size_t kept = 0;

	link_reader_read(&reader, root, only, snapshot);
	link_reader_free(&reader);
	for_each(link, snapshot->links, snapshot->nr_links)
		if (!link->spare)
			snapshot->links[kept++] = *link;
	snapshot->nr_links = kept;
}
