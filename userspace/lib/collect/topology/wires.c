// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the ports that share a wire. The wire is the link, and its physical function (PF) or, in
 * switchdev mode, its uplink stands for it. The virtual functions (VFs) become that device's children.
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "collect/topology/netdevs.h"

/* Two counts of the same bytes may differ by this share, because they are not read together. */
#define MAX_DRIFT 0.05

/* Returns the N of a representor's port name, such as "pf0vf3" or "c1pf0sf2", or else -1. */
static long represented_function(const char *name)
{
	if (*name == 'c')
		name += 1 + strspn(name + 1, "0123456789");
	return !strncmp(name, "pf", 2) && isdigit((unsigned char)name[2]) ?
		       strtol(name + 2, NULL, 10) :
		       -1;
}

/* Returns the N of a physical port's name, such as "p0", or else -1. */
static long physical_port(const char *name)
{
	return *name == 'p' && isdigit((unsigned char)name[1]) ? strtol(name + 1, NULL, 10) : -1;
}

static bool is_same(const char *text, const char *other)
{
	return *text && !strcmp(text, other);
}

static struct netdev *find_uplink(const struct netdevs *devices, const struct netdev *representor)
{
	long number = represented_function(representor->port_name);
	struct netdev *uplink = FIND(d, devices->list, devices->count,
				     !d->is_representor && !d->sample.virtual &&
					     is_same(d->function, representor->function) &&
					     physical_port(d->port_name) >= 0);

	if (uplink)
		return uplink;
	return FIND(d, devices->list, devices->count,
		    physical_port(d->port_name) == number &&
			    !strcmp(d->switch_id, representor->switch_id));
}

static bool is_free_port(const struct netdev *device)
{
	return device->is_port && !device->is_representor && !device->sample.parent;
}

static void join(struct netdev *device, const struct netdev *wire)
{
	if (!wire || wire == device)
		return;
	device->sample.parent = wire->shares_wire ? wire->sample.parent : wire->sample.index;
	device->shares_wire = true;
}

/* If the PF has no interface, the first of its VFs stands for the wire. */
static const struct netdev *find_wire(const struct netdevs *devices, const struct netdev *port)
{
	const char *pf = port->physical_function;
	const struct netdev *wire = FIND(d, devices->list, devices->count,
					 !d->is_representor && is_same(pf, d->function) &&
						 d->port_number == port->port_number);

	if (wire)
		return wire;
	return FIND(d, devices->list, devices->count,
		    !d->is_representor &&
			    (*pf ? is_same(pf, d->physical_function) &&
					     d->port_number == port->port_number :
				   !*d->physical_function && is_same(port->port_id, d->port_id)));
}

static bool is_near(uint64_t count, uint64_t other)
{
	return fabs((double)count - (double)other) <= MAX_DRIFT * (double)MAX(count, other);
}

/* What a function sends, its representor receives, and the uplink sends on. */
static bool is_represented(const struct flow *port, const struct flow *representor,
			   const struct flow *uplink)
{
	return port->tx_bytes && is_near(port->tx_bytes, representor->rx_bytes) &&
	       is_near(port->rx_bytes, representor->tx_bytes) &&
	       (double)uplink->tx_bytes >= (1 - MAX_DRIFT) * (double)port->tx_bytes &&
	       (double)uplink->rx_bytes >= (1 - MAX_DRIFT) * (double)port->rx_bytes;
}

/* A function whose PF sysfs does not name can still be recognized by its representor's counters. */
static void join_switch(struct netdevs *devices, const struct netdev *representor)
{
	struct netdev *uplink = find_uplink(devices, representor), *port;

	if (!uplink)
		return;
	uplink->counting = uplink->is_mlx5 ? WIRE_INCLUDED : WIRE_PARTLY;
	port = FIND(d, devices->list, devices->count,
		    is_free_port(d) && physical_port(d->port_name) < 0 &&
			    is_represented(&d->sample.flow, &representor->sample.flow,
					   &uplink->sample.flow));
	if (port)
		join(port, uplink);
}

void netdevs_join_wires(struct netdevs *devices)
{
	size_t kept = 0;

	for_each(device, devices->list, devices->count)
		device->is_representor = represented_function(device->port_name) >= 0;
	for_each(device, devices->list, devices->count)
		if (is_free_port(device))
			join(device, find_wire(devices, device));
	for_each(device, devices->list, devices->count)
		if (device->is_representor)
			join_switch(devices, device);
	for_each(device, devices->list, devices->count)
		if (!device->is_representor)
			devices->list[kept++] = *device;
	devices->count = kept;
}

/* Only increases are added, so a VF that comes or goes does not make the wire's counters jump. */
static void add_up_wire(struct netdevs *devices, struct netdev *wire)
{
	struct flow sum = {}, more = {};

	for_each(device, devices->list, devices->count)
		if (device->shares_wire && device->sample.parent == wire->sample.index)
			flow_add(&sum, device->increase);
	add_deltas(&more, wire->counting == WIRE_PARTLY ? &wire->increase : NULL, &sum,
		   sizeof(more));
	for (int depth = 0; wire && depth < MAX_NESTING; depth++) {
		flow_add(&wire->added, more);
		wire = netdev_by_index(devices, wire->sample.parent);
	}
}

void netdevs_add_up_wires(struct netdevs *devices)
{
	for_each(device, devices->list, devices->count)
		if (device->is_port && !device->shares_wire && device->counting != WIRE_INCLUDED)
			add_up_wire(devices, device);
}
