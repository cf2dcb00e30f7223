/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_WATCH_H
#define LAWS_WATCH_H

#include <linux/mutex.h>
#include <linux/types.h>

struct laws_hook;
struct module;

/* Held while hooks come or go. Take it to read their status. */
extern struct mutex laws_watch_mutex;

/* A watch belongs to the generic netlink socket with this port id, in the initial namespace. */
int laws_watch_add(u32 portid, u32 detail, const char **failed_hook);
void laws_watch_remove(u32 portid);
unsigned int laws_watch_count(void);

/* Returns a snapshot for laws_snapshot_free(), or NULL. It has rows if that watch wants them. */
struct laws_snapshot *laws_watch_read(u32 portid);

/* State ids below this exist. */
unsigned int laws_watch_nr_states(void);

/*
 * For laws_rdma.ko. Its hooks are attached while a watch wants RDMA. It may change those that are
 * not attached while it holds the mutex, and then calls laws_watch_refresh().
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
