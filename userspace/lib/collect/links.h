/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_LINKS_H
#define LAWS_COLLECT_LINKS_H

/* Between the readers of network devices and of RDMA ports. */
#include "snapshot/snapshot.h"

#define NETDEV "%s/sys/class/net/%s"

bool read_netdev_flow(const char *root, const char *name, struct flow *flow);

/* Replaces a port's name with that of the link that it is a part of. */
void climb_to_link(const char *root, char name[LINK_NAME_SIZE]);

struct link_sample *find_link(const struct snapshot *snapshot, const char *name);
void add_netdev_link(const char *root, const char *name, struct snapshot *snapshot);

/* Adds the ports, and their traffic to the links. Call it once the other links are there. */
void read_rdma_ports(const char *root, struct snapshot *snapshot);

#endif /* LAWS_COLLECT_LINKS_H */
