/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_STATS_H
#define LAWS_RDMA_STATS_H

#include <linux/percpu.h>
#include <linux/types.h>

#include "uapi/laws.h"

struct laws_device_counts {
	u64 counter[__LAWS_R_MAX];
	u64 sizes[LAWS_SIZES];
};

struct laws_device {
	char name[LAWS_RDMA_NAME_SIZE];
	struct laws_device_counts __percpu *counts; /* written with this_cpu operations */
};

struct laws_device_list {
	unsigned int count;
	struct {
		char name[LAWS_RDMA_NAME_SIZE];
		struct laws_device_counts counts;
	} row[];
};

/* The row that devices share when they can have no other. */
#define LAWS_OTHER_DEVICES "(others)"

/*
 * Returns the row for a name, which lasts as long as laws.ko; NULL if there is no room. The first
 * name asked for must be LAWS_OTHER_DEVICES.
 */
struct laws_device *laws_device_row(const char *name);

/* Returns a list for kvfree(), or NULL. */
struct laws_device_list *laws_devices_read(void);

void laws_devices_exit(void);

#endif /* LAWS_RDMA_STATS_H */
