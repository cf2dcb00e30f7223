/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STATUS_H
#define LAWS_STATUS_H

#include <linux/mutex.h>

#include "uapi/laws.h"

#define LAWS_MAX_LISTED 150

/* What readers are told of the hooks: how they stood after the last change, never during one. */
struct laws_status {
	u32 detail;		/* with LAWS_DETAIL_OWNERS, the rows exist */
	unsigned int nr_states; /* ids below this exist */
	unsigned int nr_hooks;
	struct laws_hook_status {
		char name[LAWS_NAME_SIZE];
		enum laws_hook_kind kind;
		bool live;
		int error;
	} hook[LAWS_MAX_LISTED];
};

/*
 * Guards that, and serialises the starting, stopping and reading of the ledger. Netlink handlers
 * take it, so it is never held while hooks come or go.
 */
extern struct mutex laws_status_mutex;
extern struct laws_status laws_status;

/* These take the mutex. For the first, the caller keeps the hooks from changing. */
void laws_status_publish(u32 detail, unsigned int nr_states);
void laws_status_withdraw(u32 detail);

/* Returns a snapshot for laws_snapshot_free(), or NULL. It has rows if @detail wants them. */
struct laws_snapshot *laws_status_read(u32 detail);

#endif /* LAWS_STATUS_H */
