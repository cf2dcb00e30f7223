/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_TOPOLOGY_NETDEVS_H
#define LAWS_COLLECT_TOPOLOGY_NETDEVS_H

/* The physical ports of all namespaces, the devices that are stacked on them, and the tunnels. */
#include "collect/sysfs.h"
#include "collect/topology/namespaces.h"

/* What the counters of a port have to do with those of the VFs that share its wire. */
enum wire_counting {
	WIRE_APART,   /* they leave the VFs out */
	WIRE_PARTLY,  /* in switchdev mode, they include what is not switched in hardware */
	WIRE_INCLUDED /* they are the wire's own, and so include RDMA too */
};

enum bond_mode {
	BOND_SPREADS, /* by a hash, or in turn */
	BOND_ONE_ACTIVE,
	BOND_BROADCASTS,
};

struct netdev {
	struct link_sample sample; /* with the device's own counters */
	const struct foreign_port *foreign;
	bool is_port, is_infiniband;
	enum bond_mode bond_mode;

	/* These tell which ports share a wire. A text is empty if the driver does not give it. */
	char function[64], physical_function[64]; /* bus addresses; only a VF has the second */
	uint64_t port_number;
	char port_name[32], port_id[72], switch_id[72];
	bool is_mlx5;
	bool is_representor;
	bool shares_wire; /* its parent is the device that stands for their wire */
	enum wire_counting counting;

	struct flow increase; /* since the previous reading */
	struct flow added;    /* what the VFs below it have moved that it does not count */
};

struct netdevs {
	struct netdev *list;
	size_t count;
};

/* Finds the devices among @names and the foreign ports, and how they are stacked. */
void netdevs_find(struct netdevs *devices, const char *root, struct dirent **names,
		  const struct namespaces *namespaces);

/* Joins the ports that share a wire, and drops the representors. */
void netdevs_join_wires(struct netdevs *devices);

/* Adds the increase of each VF's counters to @added of the devices above it. */
void netdevs_add_up_wires(struct netdevs *devices);

static inline struct netdev *netdev_by_index(const struct netdevs *devices, unsigned int index)
{
	return index ? FIND(d, devices->list, devices->count, d->sample.index == index) : NULL;
}

#endif /* LAWS_COLLECT_TOPOLOGY_NETDEVS_H */
