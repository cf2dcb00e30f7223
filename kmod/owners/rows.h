/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ROWS_H
#define LAWS_ROWS_H

#include <linux/list.h>
#include <linux/spinlock.h>

#include "core/ledger.h"

struct cgroup;

struct laws_row_key {
	u64 object; /* a cgroup's id, for a process too, or a device's index */
	u64 start;
	u32 pid;
	u32 kind;
};

struct laws_row {
	struct hlist_node link; /* in the hash table, or among the vacant rows */
	struct laws_row_key key;
	u32 ref;      /* see laws_row_of(); 0 while it is vacant or retired */
	bool removed; /* its cgroup has been */
	u64 id;	      /* 0 while it is vacant */
	struct laws_row *heir;
	char *name;

	raw_spinlock_t lock ____cacheline_aligned; /* of the counts */
	struct laws_counts counts;
};

struct laws_row_list {
	unsigned int count, room;
	struct laws_row_copy {
		struct laws_row_key key;
		u64 id, heir;
		char name[LAWS_ROW_NAME_SIZE];
		struct laws_counts counts;
	} row[];
};

/* A device is known by its index in the initial namespace, by this, or as 0 if there is none. */
#define LAWS_DEVICE_ELSEWHERE U32_MAX

#define LAWS_REF_INDEX_BITS 18

extern struct laws_row *laws_rows;
extern unsigned int laws_nr_rows;

/*
 * All of these need interrupts off, and a row stays valid only for as long as they are, or until
 * the CPU's accounts are next closed. To keep one for longer, keep its ref.
 */
static __always_inline struct laws_row *laws_row_of(u32 ref)
{
	struct laws_row *row = &laws_rows[ref & (BIT(LAWS_REF_INDEX_BITS) - 1)];

	return ref && READ_ONCE(row->ref) == ref ? row : NULL;
}

/* For the kinds of which there is only one. */
static __always_inline struct laws_row *laws_fixed_row(enum laws_row_kind kind)
{
	return &laws_rows[kind];
}

/* These never return NULL: with no room they give the row's heir. */
struct laws_row *laws_task_row(struct task_struct *task);
struct laws_row *laws_device_row_of(u32 device);

void laws_process_rename(struct laws_row *row, const char *name);
void laws_cgroup_removed(struct cgroup *cgroup);

/* The caller serialises these. */
int laws_rows_alloc(void);
void laws_rows_free(void);

/* For sweep.c. A retired row is no longer found, and is vacated once no CPU can still have it. */
unsigned int laws_rows_vacant(enum laws_row_kind kind);
void laws_row_retire(struct laws_row *row);
void laws_row_vacate(struct laws_row *row);

#endif /* LAWS_ROWS_H */
