/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_STATS_H
#define LAWS_RDMA_STATS_H

#include <linux/percpu.h>
#include <linux/types.h>

#include "uapi/laws.h"

struct laws_rdma_counts {
	u64 counter[__LAWS_R_MAX];
	u64 sizes[LAWS_SIZES];
};

struct laws_rdma_stats {
	char name[LAWS_RDMA_NAME_SIZE];
	struct laws_rdma_counts __percpu *counts; /* written with this_cpu operations */
};

struct laws_rdma_stats_list {
	unsigned int count;
	struct {
		char name[LAWS_RDMA_NAME_SIZE];
		struct laws_rdma_counts counts;
	} row[];
};

/* The name of the entry that devices share when they cannot have one of their own. */
#define LAWS_OTHER_DEVICES "(others)"

/*
 * Returns the entry for @name, which stays valid until laws.ko is unloaded, or NULL if the table is
 * full or memory is short. The first name that is requested must be LAWS_OTHER_DEVICES, so that it
 * gets id 0.
 */
struct laws_rdma_stats *laws_rdma_stats_get(const char *name);

/* Returns a list to free with kvfree(), or NULL if memory is short. */
struct laws_rdma_stats_list *laws_rdma_stats_read(void);

void laws_rdma_stats_exit(void);

#endif /* LAWS_RDMA_STATS_H */
