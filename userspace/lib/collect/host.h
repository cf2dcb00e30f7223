/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_HOST_H
#define LAWS_COLLECT_HOST_H

/* What sysfs and procfs know. @root is put before each path: "" for this machine. */
#include "snapshot/snapshot.h"

/* Adds the RDMA ports, and every link or, if @only is not NULL, that device whatever it is. */
void read_links(const char *root, const char *only, struct snapshot *snapshot);

/* Adds loopback and the first few dozen other devices that it lacks, as spare. */
void read_spare_links(const char *root, struct snapshot *snapshot);

/* Adds the facts of this machine, and of the links that the snapshot has. */
void read_settings(struct snapshot *snapshot);

/* Adds cores and steal time to the CPUs that the snapshot has. */
void read_cpus(const char *root, struct snapshot *snapshot);

struct cpu_time {
	unsigned int nr;
	uint64_t idle_ns, steal_ns;
};

/* Of the CPUs that are online. Returns how many; @times is for free(). */
size_t read_cpu_times(const char *root, struct cpu_time **times);

void read_stack_counts(const char *root, struct snapshot *snapshot);

/* Adds what limits the CPU time of the snapshot's rows. */
void read_limits(const char *root, struct snapshot *snapshot);

/* Adds the processes and, if there is an @earlier reading, whether the busy ones have sockets. */
void read_processes(const char *root, const struct snapshot *earlier, struct snapshot *snapshot);

/* The process that a thread or process belongs to, or 0 if there is none. */
uint32_t process_of(const char *root, uint32_t pid);

/* Sets @path, which is for free() even after a failure, to a cgroup's path from the root. */
enum status find_cgroup(const char *root, const char *given, char **path, struct error *error);

/* How many of the CPUs from @low to @high are in a list such as "0-3,8". */
unsigned int count_cpus(const char *list, unsigned long low, unsigned long high);

bool device_exists(const char *root, const char *name);
bool cpu_exists(const char *root, unsigned int nr);
bool cpu_is_isolated(const char *root, unsigned int nr);

#endif /* LAWS_COLLECT_HOST_H */
