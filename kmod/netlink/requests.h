/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_REQUESTS_H
#define LAWS_REQUESTS_H

#include <linux/types.h>

struct genl_info;
struct sk_buff;

/*
 * Queues a WATCH for @detail, an UNWATCH or a STANDBY. The netlink handler must return the
 * result.
 */
int laws_request(struct sk_buff *skb, struct genl_info *info, u32 detail);

/* Returns the CPU time that klawsd has used. */
u64 laws_requests_cost_ns(void);

int laws_requests_init(void);
void laws_requests_exit(void);

#endif /* LAWS_REQUESTS_H */
