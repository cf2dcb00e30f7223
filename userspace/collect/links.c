// SPDX-License-Identifier: GPL-2.0-only
/*
 * A link is a physical port or a bond of them. Bridges, VLANs and veths have no device behind
 * them and are never added on top.
 */
#include <dirent.h>
#include <limits.h>
#include <math.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collect/host.h"
#include "collect/sysfs.h"

#define DEVICE "%s/sys/class/net/%s"
#define MAX_NESTING 8

bool device_exists(const char *root, const char *name)
{
	return strlen(name) < LINK_NAME_SIZE && !strchr(name, '/') &&
	       path_exists(DEVICE "/ifindex", root, name);
}

/* IPoIB's partitions share their parent's device, and name the parent as their iflink. */
static bool is_port(const char *root, const char *name)
{
	uint64_t index, parent;

	if (!path_exists(DEVICE "/device", root, name))
		return false;
	return !read_number(&index, DEVICE "/ifindex", root, name) ||
	       !read_number(&parent, DEVICE "/iflink", root, name) || index == parent;
}

/* Replaces @name with that of the bond, or the synthetic NIC, that the device is a part of. */
static bool climb(const char *root, char name[LINK_NAME_SIZE])
{
	char path[PATH_MAX], target[PATH_MAX] = "";
	const char *master;

	snprintf(path, sizeof(path), DEVICE "/master", root, name);
	if (readlink(path, target, sizeof(target) - 1) < 0)
		return false;
	master = basename(target);
	if (strlen(master) >= LINK_NAME_SIZE ||
	    (!path_exists(DEVICE "/bonding", root, master) && !is_port(root, master)))
		return false;
	memcpy(name, master, strlen(master) + 1);
	return true;
}

/* Drivers say "unknown" as -1, as 0, or as -1 cut to 16 or 32 bits. */
static double read_speed(const char *root, const char *name)
{
	uint64_t megabits;

	if (!read_number(&megabits, DEVICE "/speed", root, name) || !megabits ||
	    megabits == UINT16_MAX || megabits >= INT32_MAX)
		return NAN;
	return (double)megabits * 1e6;
}

static void add_link(const char *root, const char *name, struct snapshot *snapshot)
{
	uint64_t index, type, rx_packets = 0, tx_packets = 0;
	struct link_sample *link;

	for (size_t i = 0; i < snapshot->nr_links; i++)
		if (!strcmp(snapshot->links[i].name, name))
			return;
	if (!read_number(&index, DEVICE "/ifindex", root, name))
		return;

	link = PUSH(snapshot->links, snapshot->nr_links);
	append(link->name, sizeof(link->name), "%s", name);
	link->index = (unsigned int)index;
	link->loopback = read_number(&type, DEVICE "/type", root, name) && type == ARPHRD_LOOPBACK;
	link->speed = read_speed(root, name);
	link->counted = read_number(&link->rx_bytes, DEVICE "/statistics/rx_bytes", root, name) &&
			read_number(&link->tx_bytes, DEVICE "/statistics/tx_bytes", root, name) &&
			read_number(&rx_packets, DEVICE "/statistics/rx_packets", root, name) &&
			read_number(&tx_packets, DEVICE "/statistics/tx_packets", root, name);
	link->packets = rx_packets + tx_packets;
}

static void discover(const char *root, struct snapshot *snapshot)
{
	struct dirent **entries = NULL;
	char path[PATH_MAX];
	int count;

	snprintf(path, sizeof(path), DEVICE, root, "");
	count = scandir(path, &entries, NULL, versionsort);
	for (int i = 0; i < count; i++) {
		char name[LINK_NAME_SIZE] = "";

		if (is_port(root, entries[i]->d_name)) {
			append(name, sizeof(name), "%s", entries[i]->d_name);
			for (int depth = 0; depth < MAX_NESTING && climb(root, name); depth++)
				;
			add_link(root, name, snapshot);
		}
		free(entries[i]);
	}
	free(entries);
}

void read_links(const char *root, const char *only, struct snapshot *snapshot)
{
	if (only)
		add_link(root, only, snapshot);
	else
		discover(root, snapshot);
	snapshot->links_time_ns = monotonic_ns();
}
