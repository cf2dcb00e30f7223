// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/sysfs.h"
#include "collect/topology/namespaces.h"
#include "collect/topology/rtnetlink.h"

#define SEARCH_PAUSE_NS (60 * NS_PER_S)

/*
 * A device's "net" directory lists only this namespace's interfaces, but its link count includes
 * all of them. It exists only while there is at least one.
 */
static size_t count_hidden_of(const char *path)
{
	struct dirent **names;
	struct stat status;
	size_t visible = 0;

	if (stat(path, &status))
		return 0;
	names = dir_list("%s", path);
	while (names[visible])
		visible++;
	dir_list_free(names);
	return MAX(delta(2 + visible, status.st_nlink), !visible);
}

static size_t count_hidden(const char *root)
{
	static const char *const buses[] = { "pci", "virtio", "vmbus", "xen", "auxiliary", "usb" };
	size_t count = 0;

	for_each(bus, buses, ARRAY_SIZE(buses)) {
		struct dirent **devices = dir_list("%s/sys/bus/%s/devices", root, *bus);

		for (struct dirent **device = devices; *device; device++) {
			char path[PATH_MAX] = "";

			APPEND(path, "%s/sys/bus/%s/devices/%s/net", root, *bus, (*device)->d_name);
			count += count_hidden_of(path);
		}
		dir_list_free(devices);
	}
	return count;
}

/* Returns a descriptor for the namespace that @file refers to and sets @nsid, or returns -1. */
static int open_namespace(struct namespaces *n, const char *file, int *nsid)
{
	int fd = open(file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	*nsid = fd < 0 ? -1 : rtnl_namespace_id(n->route, fd);
	return fd;
}

static int id_of_file(struct namespaces *n, const char *file)
{
	int nsid, fd = open_namespace(n, file, &nsid);

	if (fd >= 0)
		close(fd);
	return nsid;
}

static bool lacks_a_file(const struct namespaces *n)
{
	return FIND(port, n->ports, n->nr_ports, !*port->netns);
}

static void end_search(struct namespaces *n)
{
	while (n->nr_files)
		free(n->files[--n->nr_files]);
	free(n->files);
	free(n->ids);
	n->files = NULL;
	n->ids = NULL;
	n->nr_ids = n->next_id = n->next_file = 0;
	n->searching = false;
}

void namespaces_check(struct namespaces *n, const char *root)
{
	size_t before = n->nr_hidden;

	n->nr_hidden = count_hidden(root);
	if (n->nr_hidden != before)
		n->next_search_ns = 0;
	for_each(port, n->ports, n->nr_ports) {
		if (*port->netns && id_of_file(n, port->netns) != port->nsid) {
			*port->netns = '\0';
			n->next_search_ns = 0;
		}
	}
	/* The kernel's namespaces have nothing to do with a made-up tree. */
	if (*root || n->searching || monotonic_ns() < n->next_search_ns ||
	    (n->nr_ports >= n->nr_hidden && !lacks_a_file(n)))
		return;
	n->route = n->route ?: rtnl_open();
	if (!n->route)
		return;
	/* The kernel gives a namespace an id when a device is moved into it. */
	n->nr_ids = rtnl_namespace_ids(n->route, &n->ids);
	n->searching = true;
	n->next_search_ns = monotonic_ns() + SEARCH_PAUSE_NS;
}

static bool search_namespace(struct namespaces *n, int nsid)
{
	struct foreign_port *found;
	size_t count = rtnl_ports(n->route, nsid, 0, &found), before = n->nr_ports;

	for_each(port, found, count)
		if (!FIND(p, n->ports, n->nr_ports, p->nsid == nsid && p->ifindex == port->ifindex))
			*PUSH(n->ports, n->nr_ports) = *port;
	free(found);
	return n->nr_ports > before;
}

static void list_files(struct namespaces *n, const char *dir, const char *suffix)
{
	struct dirent **names = dir_list("%s", dir);

	for (struct dirent **name = names; *name; name++) {
		char path[PATH_MAX] = "";

		APPEND(path, "%s/%s%s", dir, (*name)->d_name, suffix);
		if (strlen(path) < sizeof(n->ports->netns) &&
		    (!*suffix || isdigit((unsigned char)*(*name)->d_name)))
			*PUSH(n->files, n->nr_files) = must(strdup(path));
	}
	dir_list_free(names);
}

static bool try_file(struct namespaces *n, const char *file)
{
	int nsid = id_of_file(n, file);
	bool used = false;

	for_each(port, n->ports, n->nr_ports) {
		if (port->nsid == nsid && !*port->netns) {
			APPEND(port->netns, "%s", file);
			used = true;
		}
	}
	return used;
}

bool namespaces_search(struct namespaces *n, int64_t cpu_ns)
{
	int64_t limit = n->searching ? own_cpu_ns() + cpu_ns : 0;
	bool found = false;

	while (n->searching && own_cpu_ns() < limit) {
		if (n->next_id < n->nr_ids && n->nr_ports < n->nr_hidden) {
			found |= search_namespace(n, n->ids[n->next_id++]);
			continue;
		}
		/* A name outlasts a process, so names come first. */
		if (lacks_a_file(n) && !n->files) {
			list_files(n, "/run/netns", "");
			list_files(n, "/run/docker/netns", "");
			list_files(n, "/proc", "/ns/net");
		}
		if (lacks_a_file(n) && n->files && n->next_file < n->nr_files)
			found |= try_file(n, n->files[n->next_file++]);
		else
			end_search(n);
	}
	return found;
}

bool namespaces_read(struct namespaces *n)
{
	size_t kept = 0, before = n->nr_ports;

	for_each(port, n->ports, n->nr_ports) {
		struct foreign_port *now;

		if (rtnl_ports(n->route, port->nsid, port->ifindex, &now) &&
		    !strcmp(now->name, port->name) && !strcmp(now->device, port->device)) {
			port->flow = now->flow;
			n->ports[kept++] = *port;
		}
		free(now);
	}
	n->nr_ports = kept;
	if (kept < before)
		n->next_search_ns = 0;
	return kept == before;
}

void namespaces_visit(struct namespaces *n, const struct foreign_port *port,
		      void (*visit)(const struct foreign_port *port, void *data), void *data)
{
	int home = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC), nsid = -1;
	/* Entering this thread's own namespace shows that it will be allowed to come back. */
	int away = home < 0 || setns(home, CLONE_NEWNET) ? -1 :
							   open_namespace(n, port->netns, &nsid);

	if (nsid == port->nsid && !setns(away, CLONE_NEWNET)) {
		visit(port, data);
		/* Only a lack of memory can make this fail now. */
		must(setns(home, CLONE_NEWNET) ? NULL : n);
	}
	if (away >= 0)
		close(away);
	if (home >= 0)
		close(home);
}

void namespaces_free(struct namespaces *n)
{
	end_search(n);
	rtnl_close(n->route);
	free(n->ports);
	*n = (struct namespaces){};
}
