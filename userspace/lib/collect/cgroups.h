/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_CGROUPS_H
#define LAWS_COLLECT_CGROUPS_H

/* Finds cgroup hierarchies, and the cgroups in them. @root is "" except in tests. */
#include <limits.h>

#include "snapshot/snapshot.h"

/* The mount point of a hierarchy that is not mounted is empty. */
struct cgroup_mounts {
	char v2[PATH_MAX], v1_cpu[PATH_MAX], v1_cpuset[PATH_MAX];
};

void find_cgroup_mounts(const char *root, struct cgroup_mounts *mounts);

/* Finds only cgroup v2, which is quicker on a host with many mounts. Returns false without it. */
bool find_cgroup_mount(const char *root, char mount[PATH_MAX]);

/*
 * Reads the path of a process's cgroup under cgroup v1's @controller, or under cgroup v2 if that is
 * "". @process names its directory in /proc. Returns false if it has no such cgroup.
 */
bool read_process_cgroup(const char *root, const char *process, const char *controller,
			 char path[PATH_MAX]);

/*
 * Resolves the argument of --cgroup to a path from the root of the cgroup v2 hierarchy. The
 * caller frees @path, even after a failure.
 */
enum status find_cgroup(const char *root, const char *given, char **path, struct error *error);

#endif /* LAWS_COLLECT_CGROUPS_H */
