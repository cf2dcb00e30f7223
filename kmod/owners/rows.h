/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ROWS_H
#define LAWS_ROWS_H

#include <linux/list.h>
#include <linux/spinlock.h>

#include "core/ledger.h"

struct cgroup;

struct laws_row_key {
	u64 object; /* the cgroup id for a cgroup or a process; the ifindex for a device */
	u64 start;  /* the process's start time, which guards against pid reuse */
	u32 pid;
	u32 kind; /* enum laws_row_kind */
};

/*
 * The totals of one process, cgroup or network device. A row is in one of three states:
 *
 * free      id == 0             on its kind's free list
 * in use    id != 0, ref != 0   hooks can find it
 * unlinked  id != 0, ref == 0   waiting for a grace period before gc.c recycles it
 */
struct laws_row {
	struct hlist_node link; /* in the hash table, or on a free list */
	struct laws_row_key key;
	u32 ref;      /* a weak reference: see laws_row_from_ref() */
	bool removed; /* the cgroup has been removed */
	u64 id;	      /* sent to user space, and never reused */
	struct laws_row
		*parent; /* inherits the counts when this row is recycled (LAWS_A_ROW_HEIR) */
	char *name;

	raw_spinlock_t lock ____cacheline_aligned; /* protects the rest */
	struct laws_counts counts;
	/*
	 * What CPUs have evicted in one period, which is 0 if there is nothing. It is kept apart
	 * while the period lasts, because the CPUs' totals do not have it yet.
	 */
	u64 recent_period;
	struct laws_counts recent;
};

struct laws_row_list {
	unsigned int count, capacity;
	struct laws_row_copy {
		struct laws_row_key key;
		u64 id, parent;
		char name[LAWS_ROW_NAME_SIZE];
		struct laws_counts counts;
	} row[];
};

/*
 * A device is identified by its ifindex in the initial namespace, by this value if it is in another
 * namespace, or by 0 if there is no device.
 */
#define LAWS_DEVICE_OTHER_NETNS U32_MAX

/*
 * A ref is the row's index in laws_rows[], with the low bits of its id above that as a generation
 * number.
 */
#define LAWS_REF_INDEX_BITS 18

extern struct laws_row *laws_rows;
extern unsigned int laws_nr_rows;

/*
 * The functions from here to laws_cgroup_removed() need interrupts off. A row pointer is valid only
 * while they stay off or, if an account or laws_owner holds it, until this CPU's accounts are next
 * flushed. To refer to a row for longer, keep its ref.
 *
 * This one returns NULL if the row has been unlinked since the ref was taken.
 */
static __always_inline struct laws_row *laws_row_from_ref(u32 ref)
{
	struct laws_row *row = &laws_rows[ref & (BIT(LAWS_REF_INDEX_BITS) - 1)];

	return ref && READ_ONCE(row->ref) == ref ? row : NULL;
}

/* Returns the row of a kind that has only one, such as LAWS_ROW_OVERFLOW. */
static __always_inline struct laws_row *laws_fixed_row(enum laws_row_kind kind)
{
	return &laws_rows[kind];
}

/*
 * These two never return NULL. If the table is full, they return the row that would have been the
 * parent.
 */
struct laws_row *laws_task_row(struct task_struct *task);
struct laws_row *laws_netdev_row(u32 device);

/*
 * Returns where to add counts from @period, or from any period that has ended if that is 0. Call
 * under the row's lock.
 */
struct laws_counts *laws_row_counts(struct laws_row *row, u64 period);

/* Adds the recent counts to the others if their period has ended. Call under the row's lock. */
void laws_row_settle(struct laws_row *row);

void laws_process_rename(struct laws_row *row, const char *name);
void laws_cgroup_removed(struct cgroup *cgroup);

/* The caller serialises these. If allocation fails, it must call laws_rows_free(). */
int laws_rows_alloc(void);
void laws_rows_free(void);

/*
 * These are for gc.c. Lookups no longer find an unlinked row, and it may be recycled once no CPU
 * can still hold a pointer to it.
 */
unsigned int laws_rows_available(enum laws_row_kind kind);
void laws_row_unlink(struct laws_row *row);
void laws_row_recycle(struct laws_row *row);

#endif /* LAWS_ROWS_H */
