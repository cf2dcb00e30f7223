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
#include "flows.h"
#include "hooks.h"
#include "ledger.h"
#include "params.h"
#include "owners.h"
#include "tasks.h"
#include "watch.h"

DEFINE_MUTEX(laws_watch_mutex);
EXPORT_SYMBOL_GPL(laws_watch_mutex);

/* Under the mutex. */
static u32 attached; /* LAWS_DETAIL_* bits */
static u32 available = LAWS_DETAIL_HOST | LAWS_DETAIL_OWNERS;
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

static u32 detail_of(u32 portid)
{
	unsigned int i;
	u32 detail;

	spin_lock(&ports_lock);
	i = find_port(portid);
	detail = i < nr_ports ? ports[i].detail : 0;
	spin_unlock(&ports_lock);
	return detail;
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

static int start(bool owners, const char **failed_hook)
{
	int err = laws_tasks_alloc() ?: laws_flows_alloc();

	if (err)
		goto free;
	laws_ledger_prepare();
	err = laws_hooks_attach(laws_max_blocked, failed_hook);
	if (err)
		goto free;
	attached = LAWS_DETAIL_HOST | (owners ? LAWS_DETAIL_OWNERS : 0);
	err = laws_calibrate();
	if (!err && owners)
		err = laws_owners_start();
	if (!err) {
		laws_hooks_attach_optional(attached);
		err = laws_ledger_start();
	}
	if (!err)
		return 0;

	attached = 0;
	laws_hooks_detach();
	laws_owners_stop();
free:
	laws_flows_free();
	laws_tasks_free();
	return err;
}

static void stop(void)
{
	laws_ledger_stop();
	laws_hooks_detach();
	laws_owners_stop();
	laws_flows_free();
	laws_tasks_free();
	attached = 0;
}

/*
 * Makes the hooks match the watches. Dropping a detail restarts all of them: a task asleep in
 * one of its calls would otherwise never see the end of that span. So does adding owners, so that
 * all CPUs begin with them at one moment. The rows outlast a restart.
 */
static int reconcile(const char **failed_hook)
{
	u32 wanted = wanted_detail() & available;
	int err;

	if (attached & ~wanted || (attached && wanted & ~attached & LAWS_DETAIL_OWNERS))
		stop();
	if (!(wanted & LAWS_DETAIL_OWNERS))
		laws_owners_free();
	if (wanted && !attached) {
		err = start(wanted & LAWS_DETAIL_OWNERS, failed_hook);
		if (err)
			return err;
	}
	laws_hooks_attach_optional(wanted & ~attached);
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

void laws_watch_refresh(void)
{
	lockdep_assert_held(&laws_watch_mutex);
	laws_hooks_attach_optional(attached);
}
EXPORT_SYMBOL_GPL(laws_watch_refresh);

/* Other modules come and go without waiting for the mutex. Only its holder sets an address. */
static bool concerns(const struct laws_hook *hook, const struct module *module)
{
	return hook->module && (!strcmp(hook->module, module->name) ||
				within_module((unsigned long)READ_ONCE(hook->addr), module));
}

int laws_watch_module_event(struct laws_hook *table, unsigned long event, struct module *module)
{
	struct laws_hook *hook = table;

	while (hook->name && !concerns(hook, module))
		hook++;
	if (!hook->name || (event != MODULE_STATE_LIVE && event != MODULE_STATE_GOING))
		return NOTIFY_DONE;

	mutex_lock(&laws_watch_mutex);
	for (hook = table; hook->name; hook++) {
		if (!concerns(hook, module))
			continue;
		hook->absent = false;
		if (event == MODULE_STATE_GOING)
			laws_hook_forget(hook);
	}
	if (event == MODULE_STATE_LIVE)
		laws_watch_refresh();
	mutex_unlock(&laws_watch_mutex);
	return NOTIFY_OK;
}
EXPORT_SYMBOL_GPL(laws_watch_module_event);

static int on_module_event(struct notifier_block *block, unsigned long event, void *module)
{
	return laws_watch_module_event(laws_reader_hooks, event, module) |
	       laws_watch_module_event(laws_virt_hooks, event, module);
}

static struct notifier_block module_notifier = {
	.notifier_call = on_module_event,
	.priority = LAWS_MODULE_PRIORITY,
};

struct laws_snapshot *laws_watch_read(u32 portid)
{
	struct laws_snapshot *snap;

	mutex_lock(&laws_watch_mutex);
	snap = laws_ledger_read(attached & detail_of(portid) & LAWS_DETAIL_OWNERS);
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
	int err = register_module_notifier(&module_notifier);

	if (err)
		return err;
	err = netlink_register_notifier(&netlink_notifier);
	if (err)
		unregister_module_notifier(&module_notifier);
	return err;
}

/* Call once the family is gone. A watch does not pin the module: unloading ends them all. */
void laws_watch_exit(void)
{
	netlink_unregister_notifier(&netlink_notifier);
	cancel_work_sync(&stop_work);
	nr_ports = 0;
	watch_ended(NULL);
	unregister_module_notifier(&module_notifier);
	stay_if_stuck();
}
