// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watches: the hooks are attached while there is at least one.
 *
 * Lock order: laws_watch_mutex, then either ports_lock or cpus_read_lock(). The notifier runs
 * for every netlink socket that closes, so it never waits for the mutex.
 */
#include <linux/module.h>
#include <linux/netlink.h>
#include <linux/notifier.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>
#include <net/net_namespace.h>

#include "calibrate.h"
#include "hooks.h"
#include "ledger.h"
#include "tasks.h"
#include "watch.h"

#define MIN_BLOCKED 16U
#define MAX_BLOCKED 262144U

static unsigned int max_blocked = 8192;
module_param(max_blocked, uint, 0444);
MODULE_PARM_DESC(
	max_blocked,
	"Threads that can sleep in TCP calls at once and be counted (16 to 262144, default 8192)");

DEFINE_MUTEX(laws_watch_mutex);
EXPORT_SYMBOL_GPL(laws_watch_mutex);

/* Under the mutex. */
static u32 attached; /* LAWS_DETAIL_* bits */
static u32 available = LAWS_DETAIL_HOST;
static unsigned int nr_states = LAWS_STATE_RDMA_POST;

static DEFINE_SPINLOCK(ports_lock);
static struct port {
	u32 id;
	u32 detail;
} ports[LAWS_MAX_WATCHES];
static unsigned int nr_ports;

static unsigned int find_port(u32 portid)
{
	unsigned int i;

	for (i = 0; i < nr_ports && ports[i].id != portid; i++)
		;
	return i;
}

static int add_port(u32 portid, u32 detail)
{
	unsigned int i;

	spin_lock(&ports_lock);
	i = find_port(portid);
	if (i < LAWS_MAX_WATCHES) {
		ports[i] = (struct port){ portid, detail | LAWS_DETAIL_HOST };
		nr_ports = max(nr_ports, i + 1);
	}
	spin_unlock(&ports_lock);
	return i < LAWS_MAX_WATCHES ? 0 : -EUSERS;
}

static bool remove_port(u32 portid)
{
	unsigned int i;
	bool found;

	spin_lock(&ports_lock);
	i = find_port(portid);
	found = i < nr_ports;
	if (found)
		ports[i] = ports[--nr_ports];
	spin_unlock(&ports_lock);
	return found;
}

unsigned int laws_watch_count(void)
{
	unsigned int count;

	spin_lock(&ports_lock);
	count = nr_ports;
	spin_unlock(&ports_lock);
	return count;
}

static u32 wanted_detail(void)
{
	unsigned int i;
	u32 detail = 0;

	spin_lock(&ports_lock);
	for (i = 0; i < nr_ports; i++)
		detail |= ports[i].detail;
	spin_unlock(&ports_lock);
	return detail;
}

static int start(const char **failed_hook)
{
	int err = laws_tasks_alloc(max_blocked);

	if (err)
		return err;
	laws_ledger_prepare();
	err = laws_hooks_attach(max_blocked, failed_hook);
	if (err)
		goto free_tasks;
	err = laws_calibrate() ?: laws_ledger_start();
	if (err)
		goto detach;
	attached = LAWS_DETAIL_HOST;
	return 0;

detach:
	laws_hooks_detach();
free_tasks:
	laws_tasks_free();
	return err;
}

/*
 * Makes the hooks match the watches. Dropping a detail restarts all of them: a task asleep in
 * one of its calls would otherwise never see the end of that span.
 */
static int reconcile(const char **failed_hook)
{
	u32 wanted = wanted_detail() & available;
	int err;

	if (attached & ~wanted) {
		laws_ledger_stop();
		laws_hooks_detach();
		laws_tasks_free();
		attached = 0;
	}
	if (wanted && !attached) {
		err = start(failed_hook);
		if (err)
			return err;
	}
	if (wanted & ~attached & LAWS_DETAIL_RDMA)
		laws_hooks_attach_extension();
	attached = wanted;
	return 0;
}

/* If a restart fails, the watchers that are left hear of it when they next ask. */
static void reconcile_quietly(void)
{
	const char *failed_hook;

	reconcile(&failed_hook);
}

static void watch_ended(struct work_struct *unused)
{
	mutex_lock(&laws_watch_mutex);
	reconcile_quietly();
	mutex_unlock(&laws_watch_mutex);
}

static DECLARE_WORK(stop_work, watch_ended);

/* The socket cannot close meanwhile: this runs inside its sendmsg(). */
int laws_watch_add(u32 portid, u32 detail, const char **failed_hook)
{
	int err = mutex_lock_killable(&laws_watch_mutex);

	if (err)
		return err;
	err = add_port(portid, detail);
	if (!err)
		err = reconcile(failed_hook);
	if (!err)
		err = laws_hooks_verify(failed_hook);
	if (err && remove_port(portid))
		reconcile_quietly();
	mutex_unlock(&laws_watch_mutex);
	return err;
}

void laws_watch_remove(u32 portid)
{
	if (remove_port(portid))
		watch_ended(NULL);
}

unsigned int laws_watch_nr_states(void)
{
	return nr_states;
}

/* When a module is being unloaded it is too late to refuse, and an endless rmmod beats a crash. */
static void stay_if_stuck(void)
{
	while (laws_hooks_stuck())
		schedule_timeout_idle(MAX_SCHEDULE_TIMEOUT);
}

void laws_extension_register(struct laws_hook *table)
{
	mutex_lock(&laws_watch_mutex);
	laws_hooks_set_extension(table);
	available |= LAWS_DETAIL_RDMA;
	nr_states = __LAWS_STATE_MAX;
	reconcile_quietly();
	mutex_unlock(&laws_watch_mutex);
}
EXPORT_SYMBOL_GPL(laws_extension_register);

void laws_extension_unregister(void)
{
	mutex_lock(&laws_watch_mutex);
	available &= ~LAWS_DETAIL_RDMA;
	reconcile_quietly();
	laws_hooks_set_extension(NULL);
	mutex_unlock(&laws_watch_mutex);
	stay_if_stuck();
}
EXPORT_SYMBOL_GPL(laws_extension_unregister);

void laws_extension_refresh(void)
{
	lockdep_assert_held(&laws_watch_mutex);
	if (attached & LAWS_DETAIL_RDMA)
		laws_hooks_attach_extension();
}
EXPORT_SYMBOL_GPL(laws_extension_refresh);

struct laws_snapshot *laws_watch_read(void)
{
	struct laws_snapshot *snap;

	mutex_lock(&laws_watch_mutex);
	snap = laws_ledger_read();
	if (snap) {
		snap->lost_probes = laws_hooks_missed();
		snap->detail = attached;
		snap->nr_states = nr_states;
	}
	mutex_unlock(&laws_watch_mutex);
	return snap;
}

static int on_netlink_event(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *closed = data;

	if (event == NETLINK_URELEASE && closed->protocol == NETLINK_GENERIC &&
	    net_eq(closed->net, &init_net) && remove_port(closed->portid))
		queue_work(system_long_wq, &stop_work);
	return NOTIFY_DONE;
}

static struct notifier_block netlink_notifier = { .notifier_call = on_netlink_event };

int __init laws_watch_init(void)
{
	if (max_blocked < MIN_BLOCKED || max_blocked > MAX_BLOCKED) {
		pr_err("laws: max_blocked=%u is out of range; use %u to %u\n", max_blocked,
		       MIN_BLOCKED, MAX_BLOCKED);
		return -EINVAL;
	}
	return netlink_register_notifier(&netlink_notifier);
}

/* Call once the family is gone. A watch does not pin the module: unloading ends them all. */
void laws_watch_exit(void)
{
	netlink_unregister_notifier(&netlink_notifier);
	cancel_work_sync(&stop_work);
	nr_ports = 0;
	watch_ended(NULL);
	stay_if_stuck();
}
