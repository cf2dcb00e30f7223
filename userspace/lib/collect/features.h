/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_FEATURES_H
#define LAWS_COLLECT_FEATURES_H

/* What a network device offloads, and what it could. These only ask; none changes anything. */
#include "snapshot/snapshot.h"

struct nlmsghdr;

/* An empty value is left out. */
void add_setting(struct snapshot *snapshot, const char *device, const char *name,
		 const char *value);

/* Adds the features and size limits of the snapshot's links. */
void read_features(struct snapshot *snapshot);

/* These take the kernel's replies. */
void decode_features(struct nlmsghdr *reply, const char *device, struct snapshot *snapshot);
void decode_sizes(struct nlmsghdr *reply, const char *device, struct snapshot *snapshot);

#endif /* LAWS_COLLECT_FEATURES_H */
