// SPDX-License-Identifier: GPL-2.0-only
/*
 * Garbage collection of rows. An exited process, or a removed cgroup or device, keeps its row and
 * name until free rows run short. Its counts are then merged into its parent row.
 *
 * Collection runs under laws_status_mutex, so no snapshot sees it half done. It unlinks the stale
 * rows, flushes the ledger as a grace period, and only then merges and recycles them.
 */
#include <linux/netdevice.h>
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "core/params.h"
#include "core/status.h"
#include "core/upcalls.h"
#include "owners/accounts.h"
#include "owners/rows.h"

#define GC_PERIOD (HZ / 10)

/* Only the work item accesses these variables between laws_gc_start() and laws_gc_stop(). */
static struct pool {
	enum laws_row_kind kind;
	const unsigned int *size;
	unsigned int free_after_gc; /* the number of free rows that the last collection left */
} pools[] = {
	/*
	 * Cgroups come first, because a process's row is stale once its cgroup's row is unlinked.
	 */
	{ LAWS_ROW_CGROUP, &laws_max_cgroups },
	{ LAWS_ROW_PROCESS, &laws_max_processes },
	{ LAWS_ROW_DEVICE, &laws_max_devices },
};
static unsigned long last_gc;

#define for_each_pool(pool) for ((pool) = pools; (pool) < pools + ARRAY_SIZE(pools); (pool)++)

/*
 * A collection that finds anything interrupts every CPU. Wait until half of the rows that the last
 * one left free are used, and check a pool that stays full only once a second.
 */
static bool gc_is_due(void)
{
	const struct pool *pool;

	for_each_pool(pool) {
		unsigned int nr_free = laws_rows_available(pool->kind);

		if (nr_free < pool->free_after_gc / 2 ||
		    (nr_free <= *pool->size / 16 && time_after(jiffies, last_gc + HZ)))
			return true;
	}
	return false;
}

/* Call under rcu_read_lock(). */
static const struct task_struct *find_live_process(const struct laws_row_key *key)
{
	const struct task_struct *task = pid_task(find_pid_ns(key->pid, &init_pid_ns),
						  PIDTYPE_TGID);

	if (!task || task->start_time != key->start || !atomic_read(&task->signal->live))
		return NULL;
	return task;
}

/* Call under rcu_read_lock(). */
static bool is_stale(const struct laws_row *row)
{
	switch (row->key.kind) {
	case LAWS_ROW_PROCESS:
		/*
		 * If the process's cgroup had no row, drop the process's row once there is space
		 * for one, so that it is created again under the right parent.
		 */
		if (row->parent->key.kind == LAWS_ROW_OVERFLOW &&
		    laws_rows_available(LAWS_ROW_CGROUP) > laws_max_cgroups / 16)
			return true;
		return !row->parent->ref || (row->key.pid && !find_live_process(&row->key));
	case LAWS_ROW_CGROUP:
		return READ_ONCE(row->removed);
	case LAWS_ROW_DEVICE:
		return !dev_get_by_index_rcu(&init_net, row->key.object);
	default:
		return false;
	}
}

#define for_each_row(row) for ((row) = laws_rows; (row) < laws_rows + laws_nr_rows; (row)++)

static bool is_unlinked(const struct laws_row *row)
{
	/* Pairs with assign_id(), which sets the ref before the id. */
	return smp_load_acquire(&row->id) && !READ_ONCE(row->ref);
}

static unsigned int unlink_stale_rows(enum laws_row_kind kind)
{
	unsigned int count = 0;
	struct laws_row *row;
	bool stale;

	for_each_row(row) {
		/* Pairs with assign_id(). */
		if (!smp_load_acquire(&row->id) || row->key.kind != kind || !row->ref)
			continue;
		rcu_read_lock();
		stale = is_stale(row);
		rcu_read_unlock();
		if (stale)
			laws_row_unlink(row);
		count += stale;
		cond_resched();
	}
	return count;
}

static struct laws_row *live_ancestor(const struct laws_row *row)
{
	struct laws_row *parent = row->parent;

	while (parent && is_unlinked(parent))
		parent = parent->parent;
	return parent;
}

/*
 * Recycle no row until all are merged, because the path to a live ancestor can pass through other
 * unlinked rows.
 */
static void merge_unlinked_rows(void)
{
	struct laws_row *row;

	for_each_row(row) {
		/* Pairs with assign_id(). */
		if (!smp_load_acquire(&row->id) || !row->parent)
			continue;
		/*
		 * For a row that stays in use, this changes the parent only if the removal of its
		 * cgroup was missed.
		 */
		row->parent = live_ancestor(row);
		if (!is_unlinked(row))
			continue;
		/* Nothing else can reach this row any more, so it needs no lock. */
		laws_row_settle(row);
		raw_spin_lock_irq(&row->parent->lock);
		laws_move_counts(&row->counts, &row->parent->counts, NULL);
		raw_spin_unlock_irq(&row->parent->lock);
		cond_resched();
	}
	for_each_row(row)
		if (is_unlinked(row))
			laws_row_recycle(row);
}

static void collect_garbage(void)
{
	unsigned int count = 0;
	struct pool *pool;

	for_each_pool(pool)
		count += unlink_stale_rows(pool->kind);
	if (count) {
		laws_ledger_flush();
		merge_unlinked_rows();
	}
	for_each_pool(pool)
		pool->free_after_gc = laws_rows_available(pool->kind);
	last_gc = jiffies;
}

static void gc_work_fn(struct work_struct *work);
static DECLARE_DELAYED_WORK(gc_work, gc_work_fn);

static void gc_work_fn(struct work_struct *work)
{
	mutex_lock(&laws_status_mutex);
	if (gc_is_due())
		collect_garbage();
	mutex_unlock(&laws_status_mutex);
	laws_blocks_replenish();
	queue_delayed_work(system_unbound_wq, &gc_work, GC_PERIOD);
}

/*
 * Rows are created before the task_rename hook is attached, and survive a restart of the hooks, so
 * their names may be out of date.
 */
static void refresh_names(void)
{
	const struct task_struct *task;
	struct laws_row *row;

	for_each_row(row) {
		/* Pairs with assign_id(). */
		if (!smp_load_acquire(&row->id) || row->key.kind != LAWS_ROW_PROCESS)
			continue;
		rcu_read_lock();
		task = row->key.pid ? find_live_process(&row->key) : NULL;
		if (task)
			laws_process_rename(row, task->comm);
		rcu_read_unlock();
		cond_resched();
	}
}

void laws_gc_start(void)
{
	struct pool *pool;

	refresh_names();
	for_each_pool(pool)
		pool->free_after_gc = *pool->size;
	last_gc = jiffies;
	queue_delayed_work(system_unbound_wq, &gc_work, GC_PERIOD);
}

void laws_gc_stop(void)
{
	cancel_delayed_work_sync(&gc_work);
}
