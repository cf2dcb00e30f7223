/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_FEATURES_H
#define LAWS_COLLECT_FEATURES_H

/* Reads the offload features and size limits of network devices. */
#include "snapshot/snapshot.h"

struct nlmsghdr;

/* Adds the setting "DEVICE NAME", or "NAME" if @device is "". Does nothing if @value is "". */
void add_setting(struct snapshot *snapshot, const char *device, const char *name,
		 const char *value);

/* Adds the features and size limits of the snapshot's links to its settings. */
void read_features(struct snapshot *snapshot);

/* Runs one of the ethtool commands in <linux/ethtool.h>. @fd is any socket. */
bool ethtool_ioctl(int fd, const char *device, void *command);

/* These decode the replies to ETHTOOL_MSG_FEATURES_GET and RTM_GETLINK. */
void decode_features(struct nlmsghdr *reply, const char *device, struct snapshot *snapshot);
void decode_sizes(struct nlmsghdr *reply, const char *device, struct snapshot *snapshot);

#endif /* LAWS_COLLECT_FEATURES_H */
