/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_WATCH_H
#define LAWS_WATCH_H

#include <linux/types.h>

struct laws_hook;
struct module;
struct sock;

/* Held while hooks come or go, which can take minutes. Unlocking shows readers the result. */
void laws_watch_lock(void);
void laws_watch_unlock(void);

/* A watch belongs to the generic netlink socket with this port id, in the initial namespace. */
int laws_watch_add(const struct sock *sk, u32 portid, u32 detail, const char **failed_hook);

/* Makes the hooks match the watches that are left. */
void laws_watch_reconcile(void);

/* Unless someone watches, gives up what was kept ready for the next watch. */
void laws_watch_rest(void);

/* These do not wait. After dropping a watch, reconcile. */
bool laws_watch_drop(u32 portid);
u32 laws_watch_detail(u32 portid);
unsigned int laws_watch_count(void);

/*
 * For laws_rdma.ko. Its hooks are attached while a watch wants RDMA. It may change those that are
 * not attached while it holds the lock, and then calls laws_watch_refresh().
 */
void laws_extension_register(struct laws_hook *table);
void laws_extension_unregister(void);
void laws_watch_refresh(void);

/* For a module notifier of this priority: before kprobes kills the probes of one that is going. */
#define LAWS_MODULE_PRIORITY 1
int laws_watch_module_event(struct laws_hook *table, unsigned long event, struct module *module);

int laws_watch_init(void);
void laws_watch_exit(void);

#endif /* LAWS_WATCH_H */
