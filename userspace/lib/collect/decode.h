/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_DECODE_H
#define LAWS_COLLECT_DECODE_H

/* Decodes the module's netlink replies into a snapshot. False means a malformed reply. */
#include "snapshot/snapshot.h"

struct nlmsghdr;

bool decode_info(struct nlmsghdr *message, struct snapshot *snapshot);
bool decode_counters(struct nlmsghdr *message, struct snapshot *snapshot);

/*
 * Call this after the last message of a dump. It sorts the rows by id, and gives cgroups
 * their full paths and devices their names.
 */
void decode_finish(struct snapshot *snapshot);

#endif /* LAWS_COLLECT_DECODE_H */
