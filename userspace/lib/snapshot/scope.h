/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_SCOPE_H
#define LAWS_SNAPSHOT_SCOPE_H

/* The part of a host that the user asks about: some CPUs, some processes or a cgroup. */
#include "snapshot/snapshot.h"

#define MAX_PIDS 256

struct cpu_list {
	bool given; /* false means every CPU */
	bool has[MAX_CPUS];
};

/* Some processes, or a cgroup and its descendants. With neither, it is the whole host. */
struct scope {
	uint32_t pids[MAX_PIDS];
	size_t nr_pids;
	uint64_t since_ns; /* a process that started after this time has only reused a pid */
	char *cgroup;	   /* the path from the root, without a trailing slash except for "/" */
};

static inline bool scope_is_host(const struct scope *scope)
{
	return !scope->nr_pids && !scope->cgroup;
}

/* The parsers return NULL, or a message that says what is wrong and how to fix it. */
const char *parse_cpu_list(const char *text, struct cpu_list *list);

/* Adds pids to @scope. They are separated by commas, or by blanks as pidof prints them. */
const char *parse_pids(const char *text, struct scope *scope);

#endif /* LAWS_SNAPSHOT_SCOPE_H */
