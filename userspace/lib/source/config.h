/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_CONFIG_H
#define LAWS_SOURCE_CONFIG_H

/* What a source of snapshots should watch or read. Each program fills this in from its options. */
#include "snapshot/scope.h"

#define DEFAULT_BUDGET 0.01

/* Takes a series of intervals, each of which starts where the previous one ended. */
struct interval_sink {
	void (*add)(void *data, const struct snapshot *start, const struct snapshot *end);
	void *data;
};

/* Strings are as the user typed them, or NULL. */
struct source_config {
	const char *link;   /* treat this device as the only link */
	const char *cgroup; /* look up this cgroup, and put its path in the scope */

	/* For reading a recording. */
	const char *path; /* NULL to measure this host instead */
	const char *from, *to;
	int64_t period_ns; /* join recorded intervals until they last this long */

	/* For measuring this host. */
	double budget; /* the share of busy CPU time that measuring may cost; 1 for no limit */
	double sample_seconds; /* sample stacks at a rate that suits this duration; 0 for never */
	bool no_module;	       /* estimate everything from stack samples */
	bool calibrate;	       /* first measure what sendfile and GRO cost on this host */
	const struct cpu_list *cpus; /* CPUs that must exist, or NULL */
	struct interval_sink sink; /* if set, it gets the intervals and the snapshots stay empty */

	/* The optional parts of a snapshot of this host. */
	bool owners;	   /* the module's rows for processes, cgroups and devices */
	bool limits;	   /* the cpusets and quotas of those rows */
	bool processes;	   /* each process's CPU time, from procfs */
	bool settings;	   /* the settings of the kernel and the links */
	bool spare_links;  /* other devices, which a later --link may name */
	double link_speed; /* replaces each link's own speed, if it is above 0 */
};

#endif /* LAWS_SOURCE_CONFIG_H */
