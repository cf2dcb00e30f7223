// SPDX-License-Identifier: GPL-2.0-only
/*
 * Making room among the rows. What has ended keeps its row, and so its name, until room runs
 * short. Then it is folded into its heir.
 */
#include <linux/netdevice.h>
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "core/params.h"
#include "core/status.h"
#include "core/upcalls.h"
#include "owners/rows.h"

#define PERIOD (HZ / 10)

/* These belong to the work item while it is queued. */
static struct pool {
	enum laws_row_kind kind;
	const unsigned int *size;
	unsigned int left_vacant; /* by the last sweep */
} pools[] = {
	/* Cgroups come first, since a process goes with its heir. */
	{ LAWS_ROW_CGROUP, &laws_max_cgroups },
	{ LAWS_ROW_PROCESS, &laws_max_processes },
	{ LAWS_ROW_DEVICE, &laws_max_devices },
};
static unsigned long last_sweep;

#define for_each_pool(pool) for ((pool) = pools; (pool) < pools + ARRAY_SIZE(pools); (pool)++)

/*
 * A sweep that finds anything interrupts every CPU. So wait until half of the room that the last
 * one left is gone, and look only once a second at a pool that stays full.
 */
static bool is_due(void)
{
	const struct pool *pool;

	for_each_pool(pool) {
		unsigned int vacant = laws_rows_vacant(pool->kind);

		if (vacant < pool->left_vacant / 2 ||
		    (vacant <= *pool->size / 16 && time_after(jiffies, last_sweep + HZ)))
			return true;
	}
	return false;
}

/* Under rcu_read_lock(). */
static const struct task_struct *living_process(const struct laws_row_key *key)
{
	const struct task_struct *task = pid_task(find_pid_ns(key->pid, &init_pid_ns),
						  PIDTYPE_TGID);

	if (!task || task->start_time != key->start || !atomic_read(&task->signal->live))
		return NULL;
	return task;
}

/* Under rcu_read_lock(). */
static bool has_ended(const struct laws_row *row)
{
	switch (row->key.kind) {
	case LAWS_ROW_PROCESS:
		/* One whose cgroup had no row starts again once there is room. */
		if (row->heir->key.kind == LAWS_ROW_OVERFLOW &&
		    laws_rows_vacant(LAWS_ROW_CGROUP) > laws_max_cgroups / 16)
			return true;
		return !row->heir->ref || (row->key.pid && !living_process(&row->key));
	case LAWS_ROW_CGROUP:
		return READ_ONCE(row->removed);
	case LAWS_ROW_DEVICE:
		return !dev_get_by_index_rcu(&init_net, row->key.object);
	default:
		return false;
	}
}

#define for_each_row(row) for ((row) = laws_rows; (row) < laws_rows + laws_nr_rows; (row)++)

static bool is_retired(const struct laws_row *row)
{
	/* Pairs with give_id(), which sets the ref first. */
	return smp_load_acquire(&row->id) && !READ_ONCE(row->ref);
}

static unsigned int retire_ended(enum laws_row_kind kind)
{
	unsigned int count = 0;
	struct laws_row *row;
	bool ended;

	for_each_row(row) {
		/* Pairs with give_id(). */
		if (!smp_load_acquire(&row->id) || row->key.kind != kind || !row->ref)
			continue;
		rcu_read_lock();
		ended = has_ended(row);
		rcu_read_unlock();
		if (ended)
			laws_row_retire(row);
		count += ended;
		cond_resched();
	}
	return count;
}

static struct laws_row *living_heir(const struct laws_row *row)
{
	struct laws_row *heir = row->heir;

	while (heir && is_retired(heir))
		heir = heir->heir;
	return heir;
}

/* No row is vacated until all are folded, since the way to an heir can lead through others. */
static void fold_retired(void)
{
	struct laws_row *row;

	for_each_row(row) {
		/* Pairs with give_id(). */
		if (!smp_load_acquire(&row->id) || !row->heir)
			continue;
		/* This changes a row that stays only if its cgroup's removal went unseen. */
		row->heir = living_heir(row);
		if (!is_retired(row))
			continue;
		raw_spin_lock_irq(&row->heir->lock);
		laws_add_counts(&row->heir->counts, &row->counts);
		raw_spin_unlock_irq(&row->heir->lock);
		memset(&row->counts, 0, sizeof(row->counts));
		cond_resched();
	}
	for_each_row(row)
		if (is_retired(row))
			laws_row_vacate(row);
}

static void make_room(void)
{
	unsigned int count = 0;
	struct pool *pool;

	for_each_pool(pool)
		count += retire_ended(pool->kind);
	if (count) {
		laws_ledger_settle();
		fold_retired();
	}
	for_each_pool(pool)
		pool->left_vacant = laws_rows_vacant(pool->kind);
	last_sweep = jiffies;
}

static void sweep(struct work_struct *work);
static DECLARE_DELAYED_WORK(sweep_work, sweep);

static void sweep(struct work_struct *work)
{
	mutex_lock(&laws_status_mutex);
	if (is_due())
		make_room();
	mutex_unlock(&laws_status_mutex);
	queue_delayed_work(system_unbound_wq, &sweep_work, PERIOD);
}

/* Rows are made before the hook for renaming is attached, and outlast a restart of the hooks. */
static void refresh_names(void)
{
	const struct task_struct *task;
	struct laws_row *row;

	for_each_row(row) {
		/* Pairs with give_id(). */
		if (!smp_load_acquire(&row->id) || row->key.kind != LAWS_ROW_PROCESS)
			continue;
		rcu_read_lock();
		task = row->key.pid ? living_process(&row->key) : NULL;
		if (task)
			laws_process_rename(row, task->comm);
		rcu_read_unlock();
		cond_resched();
	}
}

void laws_sweep_start(void)
{
	struct pool *pool;

	refresh_names();
	for_each_pool(pool)
		pool->left_vacant = *pool->size;
	last_sweep = jiffies;
	queue_delayed_work(system_unbound_wq, &sweep_work, PERIOD);
}

void laws_sweep_stop(void)
{
	cancel_delayed_work_sync(&sweep_work);
}
