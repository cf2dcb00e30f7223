/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_WATCH_H
#define LAWS_WATCH_H

#include <linux/mutex.h>
#include <linux/types.h>

struct laws_hook;

/* Held while hooks come or go. Take it to read their status. */
extern struct mutex laws_watch_mutex;

/* A watch belongs to the generic netlink socket with this port id, in the initial namespace. */
int laws_watch_add(u32 portid, u32 detail, const char **failed_hook);
void laws_watch_remove(u32 portid);
unsigned int laws_watch_count(void);

/* Returns a snapshot for kvfree(), or NULL. */
struct laws_snapshot *laws_watch_read(void);

/* State ids below this exist. */
unsigned int laws_watch_nr_states(void);

/*
 * For laws_rdma.ko. Its hooks are attached while a watch wants RDMA. It may change those that are
 * not attached while it holds the mutex, and then calls laws_extension_refresh().
 */
void laws_extension_register(struct laws_hook *table);
void laws_extension_unregister(void);
void laws_extension_refresh(void);

int laws_watch_init(void);
void laws_watch_exit(void);

#endif /* LAWS_WATCH_H */
