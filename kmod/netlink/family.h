/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_FAMILY_H
#define LAWS_FAMILY_H

#include <linux/types.h>

extern struct genl_family laws_family;
extern u64 laws_epoch;

int laws_netlink_init(void);
void laws_netlink_exit(void);

#endif /* LAWS_FAMILY_H */
