// SPDX-License-Identifier: GPL-2.0-only
/*
 * Making room among the rows. What has ended keeps its row, and so its name, until half of its
 * pool is used. Then it is folded into its heir.
 */
#include <linux/netdevice.h>
#include <linux/pid.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "limits.h"
#include "rows.h"
#include "watch.h"

#define PERIOD (HZ / 10)
#define ROWS_WORTH_A_SWEEP 8

/* Under laws_watch_mutex. */
static u64 made_by_last_sweep;
static unsigned long last_sweep;

static bool is_crowded(enum laws_row_kind kind, unsigned int size)
{
	return laws_rows_vacant(kind) < size / 2;
}

/* Where the rows are all in real use, look only once a second. */
static bool is_due(void)
{
	if (!is_crowded(LAWS_ROW_PROCESS, laws_max_processes) &&
	    !is_crowded(LAWS_ROW_CGROUP, laws_max_cgroups) &&
	    !is_crowded(LAWS_ROW_DEVICE, laws_max_devices))
		return false;
	return laws_rows_made() - made_by_last_sweep >= ROWS_WORTH_A_SWEEP ||
	       time_after(jiffies, last_sweep + HZ);
}

static bool process_lives(const struct laws_row_key *key)
{
	const struct task_struct *task = pid_task(find_pid_ns(key->pid, &init_pid_ns),
						  PIDTYPE_TGID);

	return !key->pid ||
	       (task && task->start_time == key->start && atomic_read(&task->signal->live));
}

/* Under rcu_read_lock(). */
static bool has_ended(const struct laws_row *row)
{
	switch (row->key.kind) {
	case LAWS_ROW_PROCESS:
		/* One whose cgroup had no row starts again once there is room. */
		if (row->heir->key.kind == LAWS_ROW_OVERFLOW &&
		    !is_crowded(LAWS_ROW_CGROUP, laws_max_cgroups))
			return true;
		return !row->heir->ref || !process_lives(&row->key);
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

static void sweep(struct work_struct *work);
static DECLARE_DELAYED_WORK(sweep_work, sweep);

/* Whoever holds the mutex may be waiting for this to end. */
static void sweep(struct work_struct *work)
{
	if (mutex_trylock(&laws_watch_mutex)) {
		if (is_due()) {
			/* Cgroups come first, since a process goes with its heir. */
			unsigned int count = retire_ended(LAWS_ROW_CGROUP);

			made_by_last_sweep = laws_rows_made();
			last_sweep = jiffies;
			count += retire_ended(LAWS_ROW_PROCESS) + retire_ended(LAWS_ROW_DEVICE);
			if (count) {
				laws_ledger_settle();
				fold_retired();
			}
		}
		mutex_unlock(&laws_watch_mutex);
	}
	queue_delayed_work(system_unbound_wq, &sweep_work, PERIOD);
}

void laws_sweep_start(void)
{
	last_sweep = jiffies;
	queue_delayed_work(system_unbound_wq, &sweep_work, PERIOD);
}

void laws_sweep_stop(void)
{
	cancel_delayed_work_sync(&sweep_work);
}
