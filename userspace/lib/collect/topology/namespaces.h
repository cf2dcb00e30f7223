/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_TOPOLOGY_NAMESPACES_H
#define LAWS_COLLECT_TOPOLOGY_NAMESPACES_H

/*
 * Finds the NICs that are in other network namespaces, which sysfs does not show, and reads their
 * counters. That needs only CAP_NET_ADMIN. Entering a namespace needs CAP_SYS_ADMIN.
 */
#include <net/if.h>

#include "snapshot/snapshot.h"

struct foreign_port {
	int nsid; /* this namespace's id for the one that has the device */
	unsigned int ifindex;
	char name[IFNAMSIZ], port_name[IFNAMSIZ];
	char bus[32], device[64]; /* its directory under /sys/bus; empty on old kernels */
	char netns[64];		  /* a file that refers to its namespace; empty if none is known */
	struct flow flow;
};

/* Zero is a valid state. No namespace is held open, since that would keep its NICs from the host. */
struct namespaces {
	struct nl_sock *route;
	struct foreign_port *ports;
	size_t nr_ports;
	size_t nr_hidden; /* the devices that sysfs hides, whether they were found or not */

	/* A search goes through the namespaces' ids, and then through the files that name them. */
	int *ids;
	char **files;
	size_t nr_ids, next_id, nr_files, next_file;
	bool searching;
	int64_t next_search_ns;
};

/* Counts the hidden devices again, and starts a search if some are missing. */
void namespaces_check(struct namespaces *n, const char *root);

/* Continues the search, if there is one, for about @cpu_ns. Returns whether it found anything. */
bool namespaces_search(struct namespaces *n, int64_t cpu_ns);

/* Reads the ports' counters. Returns false if one has gone or was renamed, and forgets that one. */
bool namespaces_read(struct namespaces *n);

/* Calls @visit in the port's namespace, unless that cannot be entered. */
void namespaces_visit(struct namespaces *n, const struct foreign_port *port,
		      void (*visit)(const struct foreign_port *port, void *data), void *data);

void namespaces_free(struct namespaces *n);

#endif /* LAWS_COLLECT_TOPOLOGY_NAMESPACES_H */
