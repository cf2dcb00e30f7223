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
static bool attached; /* under the mutex */

static DEFINE_SPINLOCK(ports_lock);
static u32 ports[LAWS_MAX_WATCHES];
static unsigned int nr_ports;

static unsigned int find_port(u32 portid)
{
	unsigned int i;

	for (i = 0; i < nr_ports && ports[i] != portid; i++)
		;
	return i;
}

static int add_port(u32 portid)
{
	int err = 0;

	spin_lock(&ports_lock);
	if (find_port(portid) == nr_ports) {
		if (nr_ports < LAWS_MAX_WATCHES)
			ports[nr_ports++] = portid;
		else
			err = -EUSERS;
	}
	spin_unlock(&ports_lock);
	return err;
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
	attached = true;
	return 0;

detach:
	laws_hooks_detach();
free_tasks:
	laws_tasks_free();
	return err;
}

static void stop_if_unwatched_locked(void)
{
	if (attached && !laws_watch_count()) {
		laws_ledger_stop();
		laws_hooks_detach();
		laws_tasks_free();
		attached = false;
	}
}

static void stop_if_unwatched(struct work_struct *unused)
{
	mutex_lock(&laws_watch_mutex);
	stop_if_unwatched_locked();
	mutex_unlock(&laws_watch_mutex);
}

static DECLARE_WORK(stop_work, stop_if_unwatched);

/* The socket cannot close meanwhile: this runs inside its sendmsg(). */
int laws_watch_add(u32 portid, const char **failed_hook)
{
	int err = mutex_lock_killable(&laws_watch_mutex);

	if (err)
		return err;
	err = add_port(portid);
	if (!err && !attached)
		err = start(failed_hook);
	if (!err)
		err = laws_hooks_verify(failed_hook);
	if (err) {
		remove_port(portid);
		stop_if_unwatched_locked();
	}
	mutex_unlock(&laws_watch_mutex);
	return err;
}

void laws_watch_remove(u32 portid)
{
	remove_port(portid);
	stop_if_unwatched(NULL);
}

struct laws_snapshot *laws_watch_read(void)
{
	struct laws_snapshot *snap;

	mutex_lock(&laws_watch_mutex);
	snap = laws_ledger_read();
	if (snap)
		snap->lost_probes = laws_hooks_missed();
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
	stop_if_unwatched(NULL);

	/* It is too late to refuse, and an rmmod that never ends is better than a crash. */
	while (laws_hooks_stuck())
		schedule_timeout_idle(MAX_SCHEDULE_TIMEOUT);
}
