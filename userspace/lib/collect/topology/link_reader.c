// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "collect/features.h"
#include "collect/links.h"
#include "collect/topology/link_reader.h"

#define TOPOLOGY_LIFE_NS (10 * NS_PER_S)

/* The CPU time for searching other namespaces: in the first reading, and in each later one. */
#define FIRST_SEARCH_NS NS_PER_S
#define SEARCH_STEP_NS (NS_PER_S / 200)

/* The time that mlx5 is given to fetch an uplink's counters from its firmware. */
#define FIRMWARE_WAIT_NS (NS_PER_S / 200)

/* FNV-1a. A device that is made again under the same name has a new inode. */
static uint64_t hash_listing(struct dirent **names)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (; *names; names++) {
		for (const char *c = (*names)->d_name; *c; c++)
			hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
		hash = (hash ^ (*names)->d_ino) * 0x100000001b3;
	}
	return hash;
}

static void find_devices(struct link_reader *r, const char *root, struct dirent **names)
{
	struct netdevs found;

	netdevs_find(&found, root, names, &r->namespaces);
	for_each(device, found.list, found.count) {
		const struct netdev *before = netdev_by_index(&r->devices, device->sample.index);

		if (before && before->sample.counted) {
			device->sample.flow = before->sample.flow;
			device->added = before->added;
		}
	}
	free(r->devices.list);
	r->devices = found;
}

/* The devices point into the list of foreign ports, so they are found again whenever it changes. */
static void update_topology(struct link_reader *r, const char *root)
{
	struct dirent **names = dir_list(NETDEV, root, "");
	int64_t search_ns = r->stale_ns ? SEARCH_STEP_NS : FIRST_SEARCH_NS;
	uint64_t listing = hash_listing(names);
	bool stale = !namespaces_read(&r->namespaces) || listing != r->listing ||
		     monotonic_ns() >= r->stale_ns;

	if (stale) {
		namespaces_check(&r->namespaces, root);
		r->listing = listing;
		r->stale_ns = monotonic_ns() + TOPOLOGY_LIFE_NS;
	}
	if (namespaces_search(&r->namespaces, search_ns)) {
		/* The search took time, and all counters must be of the same moment. */
		namespaces_read(&r->namespaces);
		stale = true;
	}
	if (stale)
		find_devices(r, root, names);
	dir_list_free(names);
}

/* An mlx5 uplink answers with the counters that it fetched after the previous request. */
static void refresh_late_counters(const struct netdevs *devices, const char *root)
{
	bool asked = false;
	struct flow flow;

	for_each(device, devices->list, devices->count)
		if (device->counting == WIRE_INCLUDED && !device->foreign)
			asked |= read_netdev_flow(root, device->sample.name, &flow);
	if (asked)
		nanosleep(&(struct timespec){ .tv_nsec = FIRMWARE_WAIT_NS }, NULL);
}

static void read_counters(struct netdev *device, const char *root)
{
	struct link_sample *sample = &device->sample;
	struct link_sample before = *sample;

	if (device->foreign)
		sample->flow = device->foreign->flow;
	else
		sample->counted = read_netdev_flow(root, sample->name, &sample->flow);
	if (!before.counted || !sample->counted ||
	    !flow_delta(before.flow, sample->flow, &device->increase))
		device->increase = (struct flow){};
}

static void read_foreign_speed(const struct foreign_port *port, void *speed)
{
	*(double *)speed = ethtool_speed(port->name);
}

static void read_speed(struct link_reader *r, struct netdev *device, const char *root)
{
	device->sample.speed = device->foreign ? NAN : read_netdev_speed(root, device->sample.name);
	if (device->foreign && !device->shares_wire)
		namespaces_visit(&r->namespaces, device->foreign, read_foreign_speed,
				 &device->sample.speed);
}

static bool has_vfs(const struct netdevs *devices, const struct netdev *bond)
{
	for_each(vf, devices->list, devices->count) {
		const struct netdev *wire = vf->shares_wire ?
						    netdev_by_index(devices, vf->sample.parent) :
						    NULL;

		if (wire && wire->sample.parent == bond->sample.index)
			return true;
	}
	return false;
}

/* Ports that state no speed are taken to be equal. */
static double share_of_bond(const struct netdevs *devices, const struct netdev *port)
{
	const struct netdev *bond = netdev_by_index(devices, port->sample.parent);
	double ports = 0;

	if (!bond || bond->sample.kind != NETDEV_BOND || bond->bond_mode == BOND_BROADCASTS)
		return 0;
	/* Such a bond has the speed of one port, but the VFs of a standby port use its wire too. */
	if (bond->bond_mode == BOND_ONE_ACTIVE)
		return has_vfs(devices, bond);
	if (!isnan(bond->sample.speed))
		return isnan(port->sample.speed) ? 0 : port->sample.speed / bond->sample.speed;
	for_each(device, devices->list, devices->count)
		ports += device->sample.parent == bond->sample.index;
	return 1 / ports;
}

static void add_sample(const struct netdevs *devices, const struct netdev *device,
		       struct snapshot *snapshot)
{
	struct link_sample *link = PUSH(snapshot->links, snapshot->nr_links);
	const struct netdev *port = FIND(d, devices->list, devices->count,
					 d->sample.parent == device->sample.index);

	*link = device->sample;
	link->spare = link->virtual || link->parent;
	link->bond_share = share_of_bond(devices, device);
	link->includes_rdma = device->counting == WIRE_INCLUDED ||
			      (port && port->counting == WIRE_INCLUDED);
	/* Such a bond counts each packet once for every port. */
	if (port && device->bond_mode == BOND_BROADCASTS) {
		link->flow = (struct flow){};
		for_each(d, devices->list, devices->count)
			if (d->sample.parent == link->index &&
			    d->sample.flow.tx_bytes >= link->flow.tx_bytes)
				link->flow = d->sample.flow;
	}
	flow_add(&link->flow, device->added);
}

static void add_named_link(const char *root, const char *name, struct snapshot *snapshot)
{
	if (name && !strchr(name, '/'))
		add_netdev_link(root, name, snapshot);
}

void link_reader_start(struct link_reader *r, const char *root)
{
	update_topology(r, root);
}

void link_reader_read(struct link_reader *r, const char *root, const char *only,
		      struct snapshot *snapshot)
{
	update_topology(r, root);
	refresh_late_counters(&r->devices, root);
	for_each(device, r->devices.list, r->devices.count)
		read_counters(device, root);
	snapshot->links_time_ns = monotonic_ns();
	for_each(device, r->devices.list, r->devices.count)
		read_speed(r, device, root);
	netdevs_add_up_wires(&r->devices);
	for_each(device, r->devices.list, r->devices.count)
		add_sample(&r->devices, device, snapshot);
	snapshot->hidden_ports = (unsigned int)delta(r->namespaces.nr_ports,
						     r->namespaces.nr_hidden);
	/*
	 * Add the named device before the RDMA ports, so that a RoCE port can join it. Add it again
	 * after them, because an InfiniBand port may have replaced it.
	 */
	add_named_link(root, only, snapshot);
	read_rdma_ports(root, &r->devices, snapshot);
	add_named_link(root, only, snapshot);
	if (only)
		snapshot_choose_link(snapshot, only);
}

struct foreign_query {
	const struct link_sample *link;
	struct snapshot *snapshot;
};

static void add_foreign_settings(const struct foreign_port *port, void *data)
{
	const struct foreign_query *query = data;
	struct feature_reader features;

	feature_reader_open(&features);
	feature_reader_add(&features, query->link, port->name, port->ifindex, query->snapshot);
	feature_reader_close(&features);
	add_setting(query->snapshot, query->link->name, "netns", port->netns);
}

/* A host may have hundreds of unused VFs. A standby port is unused too, but it has a master. */
static bool needs_settings(const struct link_sample *link, const struct netdev *device)
{
	if (!link->spare)
		return link->index;
	return device && (link->master || link->flow.rx_packets || link->flow.tx_packets);
}

/* RFS is set for each queue, and the first stands for all. */
static void add_flow_steering(const struct link_sample *link, struct snapshot *snapshot)
{
	char flows[16];

	if (read_line(flows, sizeof(flows), NETDEV "/queues/rx-0/rps_flow_cnt", "", link->name))
		add_setting(snapshot, link->name, "rps_flow_cnt", flows);
}

void link_reader_add_settings(struct link_reader *r, struct snapshot *snapshot)
{
	struct feature_reader features;

	feature_reader_open(&features);
	for_each(link, snapshot->links, snapshot->nr_links) {
		const struct netdev *device = netdev_by_index(&r->devices, link->index);

		if (!needs_settings(link, device))
			continue;
		if (device && device->foreign)
			namespaces_visit(&r->namespaces, device->foreign, add_foreign_settings,
					 &(struct foreign_query){ link, snapshot });
		else
			feature_reader_add(&features, link, link->name, link->index, snapshot);
		if (!device || !device->foreign)
			add_flow_steering(link, snapshot);
	}
	feature_reader_close(&features);
}

void link_reader_free(struct link_reader *r)
{
	namespaces_free(&r->namespaces);
	free(r->devices.list);
	*r = (struct link_reader){};
}
