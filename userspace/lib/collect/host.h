/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_HOST_H
#define LAWS_COLLECT_HOST_H

/*
 * Reads the host's links, CPUs, processes and cgroups from sysfs and procfs. @root is a
 * prefix for every path, so that tests can supply their own tree; "" means this machine.
 */
#include <limits.h>

#include "snapshot/snapshot.h"

/* Takes one reading of the links and the RDMA ports, as link_reader_read() does, without spares. */
void read_links(const char *root, const char *only, struct snapshot *snapshot);

/*
 * Adds loopback and up to a few dozen other devices that are not links, marked as spare, so
 * that --link can name one of them when a recording is read.
 */
void read_spare_links(const char *root, struct snapshot *snapshot);

/* Adds the kernel release and the CPU model. */
void read_settings(struct snapshot *snapshot);

/* Fills in the core and the steal time of each CPU in the snapshot, and whether it is reserved. */
void read_cpus(const char *root, struct snapshot *snapshot);

struct cpu_time {
	unsigned int nr;
	uint64_t idle_ns, steal_ns;
};

/* Reads /proc/stat, and returns the number of online CPUs. The caller frees @times. */
size_t read_cpu_times(const char *root, struct cpu_time **times);

/* Reads the TCP/IP stack's packet and segment counters from /proc/net. */
void read_stack_counts(const char *root, struct snapshot *snapshot);

/* The TCP segments that were sent once, and those that were sent again. */
struct tcp_segments {
	uint64_t sent, retransmitted;
};

/* Both counts are 0 if they cannot be read. */
struct tcp_segments read_tcp_segments(const char *root);

/* Fills in the CPU quota, and the number of usable CPUs, of each row in the snapshot. */
void read_limits(const char *root, struct snapshot *snapshot);

/*
 * Adds the user processes. Those that have been busy since the @earlier snapshot, which may
 * be NULL, are also checked for sockets.
 */
void read_processes(const char *root, const struct snapshot *earlier, struct snapshot *snapshot);

/* Returns the id of the process that thread @pid belongs to, or 0 if there is no such thread. */
uint32_t process_of(const char *root, uint32_t pid);

/* Counts the CPUs from @low to @high, inclusive, that are in a list such as "0-3,8". */
unsigned int count_cpus(const char *list, unsigned long low, unsigned long high);

bool device_exists(const char *root, const char *name);
bool cpu_exists(const char *root, unsigned int nr);
bool cpu_is_isolated(const char *root, unsigned int nr);

#endif /* LAWS_COLLECT_HOST_H */
