/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_HOST_H
#define LAWS_COLLECT_HOST_H

/* What sysfs and procfs know. @root is put before each path: "" for this machine. */
#include "model/snapshot.h"

/* Adds the RDMA ports, and every link or, if @only is not NULL, that device whatever it is. */
void read_links(const char *root, const char *only, struct snapshot *snapshot);

/* Adds cores and steal time to the CPUs that the snapshot has. */
void read_cpus(const char *root, struct snapshot *snapshot);

bool device_exists(const char *root, const char *name);
bool cpu_exists(const char *root, unsigned int nr);

#endif /* LAWS_COLLECT_HOST_H */
