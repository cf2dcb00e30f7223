/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_TRY_SETTINGS_KERNEL_H
#define LAWS_TRY_SETTINGS_KERNEL_H

/*
 * Reads and writes single settings, through ethtool netlink, rtnetlink, sysfs and procfs. A device
 * is known by its index, which survives renaming. The functions return 0 or an errno value, which
 * is ENODEV if the device or its queue is gone.
 */
#include <net/if.h>

#include "collect/features.h"

enum item_kind {
	ITEM_FEATURE,	 /* named as in "ethtool -k", such as tx-tcp-segmentation */
	ITEM_SIZE,	 /* named as in "ip -d link", such as gro_max_size */
	ITEM_COALESCING, /* rx-usecs, tx-usecs, adaptive-rx or adaptive-tx */
	ITEM_QUEUE,	 /* the rps_flow_cnt of a receive queue, such as rx-0 */
	ITEM_FLOW_TABLE, /* the sysctl rps_sock_flow_entries, which belongs to no device */
	NR_ITEM_KINDS
};

/* A feature's value. One that is requested stays inactive while something that it needs is off. */
#define REQUESTED 1
#define ACTIVE 2

/* One setting of one device. */
struct item {
	enum item_kind kind;
	unsigned int ifindex;
	char device[4 * IFNAMSIZ]; /* its name when the trial began */
	char name[40];
	uint32_t before, after; /* equal if the trial only undoes side effects on this setting */
};

struct assignment {
	const struct item *item;
	uint32_t value;
};

struct device_state {
	char name[IFNAMSIZ];
	bool has_carrier;
	uint32_t carrier_changes;
};

/* Starts zeroed, and connects when it is first used. */
struct kernel {
	struct feature_reader sockets;
	bool open;
	char explanation[160]; /* what the kernel said about the latest error; may be empty */
};

void kernel_close(struct kernel *kernel);

int kernel_read(struct kernel *kernel, const struct item *item, uint32_t *value);

/* Writes settings of one kind and one device together, so that the driver acts only once. */
int kernel_write(struct kernel *kernel, const struct assignment *list, size_t count);

/* Makes open connections take up the setting's present value, if it is one that they cache. */
int kernel_refresh_connections(const struct item *item);
bool kernel_can_refresh_connections(void);

int kernel_read_device(struct kernel *kernel, unsigned int ifindex, struct device_state *state);
int kernel_read_feature(struct kernel *kernel, unsigned int ifindex, const char *name,
			struct feature_flags *flags);

/* Whether some queues have coalescing settings of their own, which a write would overwrite. */
bool kernel_queues_differ(struct kernel *kernel, const char *device, size_t nr_queues);

#endif /* LAWS_TRY_SETTINGS_KERNEL_H */
