/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DUMP_H
#define LAWS_DUMP_H

struct netlink_callback;
struct sk_buff;

int laws_dump_start(struct netlink_callback *cb);
int laws_dump_next(struct sk_buff *skb, struct netlink_callback *cb);
int laws_dump_done(struct netlink_callback *cb);

#endif /* LAWS_DUMP_H */
