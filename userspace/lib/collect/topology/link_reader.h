/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_TOPOLOGY_LINK_READER_H
#define LAWS_COLLECT_TOPOLOGY_LINK_READER_H

/*
 * Reads the links, and the devices that their traffic passes through, for a series of snapshots. It
 * remembers how the devices are connected, so that most readings take only their counters.
 */
#include "collect/topology/netdevs.h"

/* Zero is a valid state. */
struct link_reader {
	struct netdevs devices;
	struct namespaces namespaces;
	uint64_t listing; /* a hash of the names in /sys/class/net */
	int64_t stale_ns; /* when to look at the connections again; 0 before the first reading */
};

/* Finds the devices. That can take a moment, which the first reading would otherwise spend. */
void link_reader_start(struct link_reader *reader, const char *root);

/*
 * Adds the links and the RDMA ports. The other devices are added as spare. If @only names a device
 * of any kind, it is the only link.
 */
void link_reader_read(struct link_reader *reader, const char *root, const char *only,
		      struct snapshot *snapshot);

/* Adds the drivers, features and size limits of the devices in the latest reading. */
void link_reader_add_settings(struct link_reader *reader, struct snapshot *snapshot);

void link_reader_free(struct link_reader *reader);

#endif /* LAWS_COLLECT_TOPOLOGY_LINK_READER_H */
