// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <math.h>
#include <net/if_arp.h>
#include <stdlib.h>

#include "collect/links.h"
#include "collect/topology/netdevs.h"

/* A host may have thousands of VLANs or tunnels. The stack samples speak for the rest. */
#define MAX_OF_A_KIND 64

#define TYPE_IP6GRE 823 /* ARPHRD_IP6GRE, which the C library lacks */

static struct netdev *netdev_by_name(const struct netdevs *devices, const char *name)
{
	return FIND(d, devices->list, devices->count, !strcmp(d->sample.name, name));
}

/* @dir is the bus device. A subfunction (SF) is a child of its PF, while a VF has a link to it. */
static void read_function(struct netdev *device, const char *dir)
{
	char *real = realpath(dir, NULL), driver[32];

	if (!real)
		return;
	APPEND(device->function, "%s", basename(real));
	if (!read_target(device->physical_function, sizeof(device->physical_function), dir,
			 "physfn") &&
	    path_exists("%s/sfnum", dir)) {
		*strrchr(real, '/') = '\0';
		APPEND(device->physical_function, "%s", basename(real));
	}
	read_target(driver, sizeof(driver), dir, "driver");
	device->is_mlx5 = !strcmp(driver, "mlx5_core");
	free(real);
}

static void read_port(struct netdev *device, const char *root)
{
	const char *name = device->sample.name;
	char dir[PATH_MAX] = "";

	device->is_infiniband = netdev_is_ipoib(root, name);
	APPEND(dir, NETDEV "/device", root, name);
	read_function(device, dir);
	read_number(&device->port_number, NETDEV "/dev_port", root, name);
	read_line(device->port_name, sizeof(device->port_name), NETDEV "/phys_port_name", root,
		  name);
	read_line(device->port_id, sizeof(device->port_id), NETDEV "/phys_port_id", root, name);
	read_line(device->switch_id, sizeof(device->switch_id), NETDEV "/phys_switch_id", root,
		  name);
}

static enum bond_mode read_bond_mode(const char *root, const char *name)
{
	char mode[32];

	read_line(mode, sizeof(mode), NETDEV "/bonding/mode", root, name);
	return strstr(mode, "active-backup") ? BOND_ONE_ACTIVE :
	       strstr(mode, "broadcast")     ? BOND_BROADCASTS :
					       BOND_SPREADS;
}

/* Returns the device, which may have been added before, or NULL. This may move the list. */
static struct netdev *add_device(struct netdevs *devices, const char *root, const char *name)
{
	struct netdev *device = netdev_by_name(devices, name);
	struct link_sample sample;

	if (device || !read_netdev(root, name, &sample))
		return device;
	device = PUSH(devices->list, devices->count);
	device->sample = sample;
	device->is_port = netdev_is_port(root, name);
	if (device->is_port) {
		read_port(device, root);
	} else if (!sample.virtual) {
		device->sample.kind = NETDEV_BOND;
		device->bond_mode = read_bond_mode(root, name);
	}
	return device;
}

/* A bond or a synthetic NIC counts the traffic of its ports, and stands for them as the link. */
static void add_masters(struct netdevs *devices, const char *root, const char *port)
{
	struct netdev *device = add_device(devices, root, port);

	for (int depth = 0; device && depth < MAX_NESTING; depth++) {
		char dir[PATH_MAX] = "", name[LINK_NAME_SIZE];
		struct link_sample master;

		APPEND(dir, NETDEV, root, device->sample.name);
		if (!read_target(name, sizeof(name), dir, "master") ||
		    !read_netdev(root, name, &master))
			return;
		device->sample.master = master.index;
		if (master.virtual)
			return;
		device->sample.parent = master.index;
		device = add_device(devices, root, name);
		if (device && device->is_port)
			device->sample.kind = NETDEV_SYNTHETIC;
	}
}

/* Ports of the same name can be in many namespaces, so the name starts with the namespace's. */
static void add_foreign(struct netdevs *devices, const char *root, const struct foreign_port *port)
{
	struct netdev *device = PUSH(devices->list, devices->count);
	char dir[PATH_MAX] = "";

	*device = (struct netdev){ .foreign = port, .is_port = true };
	device->sample = (struct link_sample){ .index = foreign_index(port->nsid, port->ifindex),
					       .counted = true,
					       .speed = NAN,
					       .flow = port->flow };
	device->sample.id = device->sample.index;
	if (!strncmp(port->netns, "/run/", strlen("/run/")))
		APPEND(device->sample.name, "%s/%s", basename(port->netns), port->name);
	else
		APPEND(device->sample.name, "netns%d/%s", port->nsid, port->name);
	APPEND(device->port_name, "%s", port->port_name);
	APPEND(dir, "%s/sys/bus/%s/devices/%s", root, port->bus, port->device);
	if (*port->device)
		read_function(device, dir);
}

/* The list grows as it is walked, so a device follows those that it is stacked on. */
static void add_uppers(struct netdevs *devices, const char *root)
{
	size_t limit = devices->count + MAX_OF_A_KIND;

	for (size_t i = 0; i < devices->count && devices->count < limit; i++) {
		struct link_sample lower = devices->list[i].sample;
		struct dirent **entries;

		if (devices->list[i].foreign || netdev_is_tunnel(lower.kind))
			continue;
		entries = dir_list(NETDEV, root, lower.name);
		for (struct dirent **entry = entries; *entry && devices->count < limit; entry++) {
			const char *name = (*entry)->d_name;
			size_t known = devices->count;
			struct netdev *upper;

			if (strncmp(name, "upper_", strlen("upper_")) != 0)
				continue;
			upper = add_device(devices, root, name + strlen("upper_"));
			/* A bond that no port has led to is one of VLANs or the like, and no link. */
			if (upper && (devices->count > known ?
					      !upper->is_port :
					      upper->sample.virtual && !upper->sample.kind)) {
				upper->sample.virtual = true;
				upper->sample.kind = NETDEV_UPPER;
				upper->sample.lower = lower.index;
			}
		}
		dir_list_free(entries);
	}
}

static enum netdev_kind read_tunnel_kind(const char *root, const char *name)
{
	char text[256];
	uint64_t type = 0;

	read_text(text, sizeof(text), NETDEV "/uevent", root, name);
	if (strstr(text, "DEVTYPE=vxlan\n") || strstr(text, "DEVTYPE=geneve\n") ||
	    strstr(text, "DEVTYPE=bareudp\n"))
		return NETDEV_UDP_TUNNEL;
	if (strstr(text, "DEVTYPE=wireguard\n"))
		return NETDEV_ENCRYPTED_TUNNEL;
	read_number(&type, NETDEV "/type", root, name);
	if (type == ARPHRD_IPGRE || type == TYPE_IP6GRE)
		return NETDEV_GRE_TUNNEL;
	if (type == ARPHRD_TUNNEL || type == ARPHRD_SIT)
		return NETDEV_IPV4_TUNNEL;
	return type == ARPHRD_TUNNEL6 ? NETDEV_IPV6_TUNNEL : NETDEV_PLAIN;
}

static void add_tunnels(struct netdevs *devices, const char *root, struct dirent **names)
{
	size_t limit = devices->count + MAX_OF_A_KIND;

	for (struct dirent **name = names; *name && devices->count < limit; name++) {
		enum netdev_kind kind = read_tunnel_kind(root, (*name)->d_name);
		struct netdev *tunnel = kind ? add_device(devices, root, (*name)->d_name) : NULL;

		if (tunnel && tunnel->sample.virtual)
			tunnel->sample.kind = kind;
	}
}

/* sysfs does not list an IPoIB partition among the uppers of its parent. */
static void add_partitions(struct netdevs *devices, const char *root, struct dirent **names)
{
	size_t limit = devices->count + MAX_OF_A_KIND;

	if (!FIND(d, devices->list, devices->count, d->is_infiniband))
		return;
	for (struct dirent **name = names; *name && devices->count < limit; name++) {
		unsigned int parent = ipoib_parent(root, (*name)->d_name);
		struct netdev *partition = parent ? add_device(devices, root, (*name)->d_name) :
						    NULL;

		if (partition) {
			partition->sample.kind = NETDEV_UPPER;
			partition->sample.lower = parent;
		}
	}
}

void netdevs_find(struct netdevs *devices, const char *root, struct dirent **names,
		  const struct namespaces *namespaces)
{
	*devices = (struct netdevs){};
	for (struct dirent **name = names; *name; name++)
		if (netdev_is_port(root, (*name)->d_name))
			add_masters(devices, root, (*name)->d_name);
	for_each(port, namespaces->ports, namespaces->nr_ports)
		add_foreign(devices, root, port);
	netdevs_join_wires(devices);
	add_tunnels(devices, root, names);
	add_partitions(devices, root, names);
	add_uppers(devices, root);
}
