/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_WATCH_H
#define LAWS_WATCH_H

#include <linux/types.h>

struct laws_hook;
struct module;
struct sock;

/*
 * This lock is held while hooks are attached or detached, which can take minutes. Unlocking
 * publishes the result to readers.
 */
void laws_watch_lock(void);
void laws_watch_unlock(void);

/*
 * Starts or changes the watch of the generic netlink socket that has @portid in the initial network
 * namespace. If a required hook fails, @failed_hook names it.
 */
int laws_watch_add(const struct sock *sk, u32 portid, u32 detail, const char **failed_hook);

/* Attaches or detaches hooks to match the current watches. */
void laws_watch_reconcile(void);

/* Unregisters the parked ftrace ops, unless any hook is attached. */
void laws_watch_release_ftrace(void);

/* These four never wait for the lock. Call laws_watch_reconcile() after either of the first two. */
bool laws_watch_drop(u32 portid);
void laws_watch_standby(u32 portid);
u32 laws_watch_detail(u32 portid);
unsigned int laws_watch_count(void);

/*
 * The interface for laws_rdma.ko, whose hooks are attached while some watch has LAWS_DETAIL_RDMA.
 * Under laws_watch_lock() it may change table entries that are not attached, and must then call
 * laws_watch_refresh().
 */
void laws_extension_register(struct laws_hook *table);
void laws_extension_unregister(void);
void laws_watch_refresh(void);

/*
 * Call laws_watch_module_event() from a module notifier of this priority, which runs before kprobes
 * kills the probes of a module that is being unloaded.
 */
#define LAWS_MODULE_PRIORITY 1
int laws_watch_module_event(struct laws_hook *table, unsigned long event, struct module *module);

int laws_watch_init(void);
void laws_watch_exit(void);

#endif /* LAWS_WATCH_H */
