/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_DECODE_H
#define LAWS_COLLECT_DECODE_H

/* The module's replies, decoded into a snapshot. Each returns false for a malformed one. */
#include "snapshot/snapshot.h"

struct nlmsghdr;

bool decode_info(struct nlmsghdr *message, struct snapshot *snapshot);
bool decode_counters(struct nlmsghdr *message, struct snapshot *snapshot);

/* Call after a dump's last message. Puts the rows in order and completes their names. */
void decode_finish(struct snapshot *snapshot);

#endif /* LAWS_COLLECT_DECODE_H */
