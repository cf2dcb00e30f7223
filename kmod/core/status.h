/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STATUS_H
#define LAWS_STATUS_H

#include <linux/mutex.h>

#include "uapi/laws.h"

#define LAWS_MAX_LISTED_HOOKS 150

/*
 * The state of the hooks as readers see it. It is a copy that is published after each change, so a
 * reader never waits for a change or sees part of one.
 */
struct laws_status {
	u32 detail; /* what is counted; with LAWS_DETAIL_OWNERS the rows exist */
	u32 states; /* a bit for each state that is reported */
	unsigned int nr_hooks;
	struct laws_hook_status {
		char name[LAWS_NAME_SIZE];
		enum laws_hook_kind kind;
		bool live;
		int error;
	} hook[LAWS_MAX_LISTED_HOOKS];
};

/*
 * Protects laws_status, and serialises starting, stopping, flushing and reading the ledger. Netlink
 * handlers take it, so it must never be held while hooks are attached or detached.
 */
extern struct mutex laws_status_mutex;
extern struct laws_status laws_status;

/* These take the mutex themselves. To publish, the caller must keep the hooks from changing. */
void laws_status_publish(u32 detail, u32 states);
void laws_status_clear_detail(u32 detail);

/*
 * Returns a snapshot to free with laws_snapshot_free(), or NULL if memory is short. It includes the
 * rows if they exist and @detail has LAWS_DETAIL_OWNERS.
 */
struct laws_snapshot *laws_status_read(u32 detail);

/* Returns about how many interrupts snapshots and changes to the hooks have sent to other CPUs. */
u64 laws_status_interrupts(void);

#endif /* LAWS_STATUS_H */
