/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_LINKS_H
#define LAWS_COLLECT_LINKS_H

/* Helpers shared by the readers of network devices and of RDMA ports. */
#include "snapshot/snapshot.h"

/* The format of a device's sysfs directory. It takes the root and the name. */
#define NETDEV "%s/sys/class/net/%s"

struct netdevs;

bool netdev_is_port(const char *root, const char *name);
bool netdev_is_ipoib(const char *root, const char *name);
bool read_netdev_flow(const char *root, const char *name, struct flow *flow);

/* Returns the index of the device that an IPoIB partition belongs to, or 0 for any other device. */
unsigned int ipoib_parent(const char *root, const char *name);

/* These return bits per second, or NAN if the speed is unknown. */
double read_netdev_speed(const char *root, const char *name);
double stated_speed(uint64_t megabits);

/* Reads a device, but not how it is connected to others. Returns false if there is none. */
bool read_netdev(const char *root, const char *name, struct link_sample *link);

struct link_sample *find_link(const struct snapshot *snapshot, const char *name);
void add_netdev_link(const char *root, const char *name, struct snapshot *snapshot);

/* Adds the RDMA ports, and adds their traffic to the links. Read the network devices first. */
void read_rdma_ports(const char *root, const struct netdevs *netdevs, struct snapshot *snapshot);

#endif /* LAWS_COLLECT_LINKS_H */
