/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_REQUESTS_H
#define LAWS_REQUESTS_H

#include <linux/types.h>

struct genl_info;
struct sk_buff;

/* Sets the sender's watch to @detail, or with 0 ends it. Returns what a netlink handler should. */
int laws_request(struct sk_buff *skb, struct genl_info *info, u32 detail);

/* The CPU time that has gone into serving requests. */
u64 laws_requests_cost_ns(void);

int laws_requests_init(void);
void laws_requests_exit(void);

#endif /* LAWS_REQUESTS_H */
