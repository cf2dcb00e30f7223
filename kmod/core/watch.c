// SPDX-License-Identifier: GPL-2.0-only
/*
 * A watch is a netlink client's request to have the hooks attached. They stay attached for as long
 * as there is at least one watch. A client that will watch again can be on standby meanwhile. The
 * hooks that seldom fire then stay attached behind the closed gate, which makes its next watch cheap.
 *
 * The module's lock order, outermost first:
 *
 *   watch_mutex
 *     laws_status_mutex
 *       cpus_read_lock()
 *
 * Every other lock of the module is a leaf.
 */
#include <linux/module.h>
#include <linux/notifier.h>
#include <linux/spinlock.h>
#include <net/sock.h>

#include "core/calibrate.h"
#include "core/hooks.h"
#include "core/ledger.h"
#include "core/params.h"
#include "core/status.h"
#include "core/upcalls.h"
#include "core/watch.h"

#define ALL_STATES GENMASK(LAWS_STATE_MAX, LAWS_STATE_IDLE)
#define RDMA_STATES GENMASK(LAWS_STATE_RDMA_SOFT, LAWS_STATE_RDMA_POST)
static_assert(LAWS_STATE_MAX < 32);

static DEFINE_MUTEX(watch_mutex);

/* watch_mutex protects these four. */
static u32 attached; /* the LAWS_DETAIL_* bits that are being counted */
static u32 held;     /* the bits, except owners, that have hooks attached, if only for standby */
static u32 available = LAWS_DETAIL_HOST | LAWS_DETAIL_OWNERS;
static u32 states = ALL_STATES & ~RDMA_STATES; /* a bit for each state that is reported */

/*
 * The watches, by netlink port id. They have their own lock so that closing a socket never waits
 * for watch_mutex.
 */
static DEFINE_SPINLOCK(ports_lock);
static struct port {
	u32 id;
	u32 detail; /* 0 on standby */
} ports[LAWS_MAX_WATCHES];
static unsigned int nr_ports;

static unsigned int find_port(u32 portid)
{
	unsigned int i;

	for (i = 0; i < nr_ports && ports[i].id != portid; i++)
		;
	return i;
}

static int add_port(const struct sock *sk, u32 portid, u32 detail)
{
	unsigned int i;
	int err = 0;

	spin_lock(&ports_lock);
	i = find_port(portid);
	/*
	 * A closing socket is marked dead before its watch is dropped, so this check under
	 * ports_lock keeps a watch from outliving its socket.
	 */
	if (sock_flag(sk, SOCK_DEAD)) {
		err = -ECONNRESET;
	} else if (i == LAWS_MAX_WATCHES) {
		err = -EUSERS;
	} else {
		ports[i] = (struct port){ portid, detail };
		nr_ports = max(nr_ports, i + 1);
	}
	spin_unlock(&ports_lock);
	return err;
}

bool laws_watch_drop(u32 portid)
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

void laws_watch_standby(u32 portid)
{
	unsigned int i;

	spin_lock(&ports_lock);
	i = find_port(portid);
	if (i < nr_ports)
		ports[i].detail = 0;
	spin_unlock(&ports_lock);
}

unsigned int laws_watch_count(void)
{
	unsigned int i, count = 0;

	spin_lock(&ports_lock);
	for (i = 0; i < nr_ports; i++)
		count += !!ports[i].detail;
	spin_unlock(&ports_lock);
	return count;
}

u32 laws_watch_detail(u32 portid)
{
	unsigned int i;
	u32 detail;

	spin_lock(&ports_lock);
	i = find_port(portid);
	detail = i < nr_ports ? ports[i].detail : 0;
	spin_unlock(&ports_lock);
	return detail;
}

static u32 wanted_detail(bool *has_clients)
{
	unsigned int i;
	u32 detail = 0;

	spin_lock(&ports_lock);
	for (i = 0; i < nr_ports; i++)
		detail |= ports[i].detail;
	*has_clients = nr_ports;
	spin_unlock(&ports_lock);
	return detail;
}

void laws_watch_lock(void)
{
	mutex_lock(&watch_mutex);
}
EXPORT_SYMBOL_GPL(laws_watch_lock);

void laws_watch_unlock(void)
{
	laws_status_publish(attached, states);
	mutex_unlock(&watch_mutex);
}
EXPORT_SYMBOL_GPL(laws_watch_unlock);

/* A hook that could not be removed still runs, so its tables must not be freed. */
static void free_tables(void)
{
	if (laws_hooks_stuck())
		return;
	laws_flows_free();
	laws_sched_free();
}

static void detach(bool standby)
{
	attached = 0;
	if (!standby)
		held = 0;
	laws_hooks_detach(standby);
	laws_owners_stop();
	free_tables();
}

static int start_counting(void)
{
	int err;

	mutex_lock(&laws_status_mutex);
	err = laws_ledger_start();
	mutex_unlock(&laws_status_mutex);
	if (!err && attached & LAWS_DETAIL_OWNERS)
		laws_gc_start();
	return err;
}

static int start(u32 detail, const char **failed_hook)
{
	int err;

	if (laws_hooks_stuck())
		return -EIO;
	laws_ledger_prepare();
	attached = detail;
	held = detail & ~LAWS_DETAIL_OWNERS;
	err = laws_sched_alloc() ?: laws_flows_alloc();
	if (!err)
		err = laws_hooks_attach(laws_max_blocked, failed_hook) ?: laws_calibrate();
	if (!err && detail & LAWS_DETAIL_OWNERS)
		err = laws_owners_start();
	if (!err) {
		laws_hooks_attach_optional(detail);
		err = start_counting();
	}
	if (err)
		detach(false);
	return err;
}

static void stop(bool standby)
{
	laws_gc_stop();
	mutex_lock(&laws_status_mutex);
	laws_ledger_stop();
	mutex_unlock(&laws_status_mutex);
	detach(standby);
}

static void drop_owners(void)
{
	laws_gc_stop();
	laws_status_clear_detail(LAWS_DETAIL_OWNERS);
	laws_hooks_detach_detail(LAWS_DETAIL_OWNERS);
	laws_owners_stop();
	attached &= ~LAWS_DETAIL_OWNERS;
}

/* Adds the @detail bits while the ledger runs. If that fails, nothing has been added. */
static int add_detail(u32 detail)
{
	int err = detail & LAWS_DETAIL_OWNERS ? laws_owners_start() : 0;

	if (err) {
		laws_owners_stop();
		return err;
	}
	laws_hooks_attach_optional(detail);
	if (detail & LAWS_DETAIL_OWNERS)
		laws_gc_start();
	attached |= detail;
	held |= detail & ~LAWS_DETAIL_OWNERS;
	return 0;
}

/*
 * Makes the hooks match the watches, without stopping the ledger while any watch remains.
 *
 * A task that is asleep in an RDMA call would never close its span if only the RDMA hooks were
 * detached. They therefore stay for as long as any hook does, and unloading laws_rdma.ko restarts
 * all the hooks. The rows survive that restart.
 */
static int reconcile(const char **failed_hook)
{
	bool standby;
	u32 wanted = wanted_detail(&standby);

	if (wanted)
		wanted = (wanted | held) & available;
	standby &= !(held & ~available);
	if (attached & ~wanted & ~LAWS_DETAIL_OWNERS)
		stop(standby);
	else if (attached & ~wanted)
		drop_owners();
	else if (held && !attached && !standby)
		detach(false);

	if (!(wanted & LAWS_DETAIL_OWNERS) && !laws_hooks_stuck()) {
		laws_status_clear_detail(LAWS_DETAIL_OWNERS);
		laws_owners_free();
	}
	if (wanted && !attached)
		return start(wanted, failed_hook);
	return add_detail(wanted & ~attached);
}

/* If a restart fails, the remaining watchers get the error from their next LAWS_CMD_WATCH. */
static void reconcile_ignoring_errors(void)
{
	const char *failed_hook;

	reconcile(&failed_hook);
}

void laws_watch_reconcile(void)
{
	laws_watch_lock();
	reconcile_ignoring_errors();
	laws_watch_unlock();
}

int laws_watch_add(const struct sock *sk, u32 portid, u32 detail, const char **failed_hook)
{
	int err = add_port(sk, portid, detail);

	if (err)
		return err;
	laws_watch_lock();
	err = reconcile(failed_hook) ?: laws_hooks_verify(failed_hook);
	if (err && laws_watch_drop(portid))
		reconcile_ignoring_errors();
	laws_watch_unlock();
	return err;
}

void laws_watch_release_ftrace(void)
{
	laws_watch_lock();
	if (!held)
		laws_hooks_release(~0U);
	laws_watch_unlock();
}

/*
 * A module's exit function cannot fail. If a hook is stuck, block rmmod for ever, because freeing
 * the code would crash the kernel.
 */
static void block_if_stuck(void)
{
	while (laws_hooks_stuck())
		schedule_timeout_idle(MAX_SCHEDULE_TIMEOUT);
}

void laws_extension_register(struct laws_hook *table)
{
	laws_watch_lock();
	laws_hooks_set_extension(table);
	available |= LAWS_DETAIL_RDMA;
	states = ALL_STATES;
	reconcile_ignoring_errors();
	laws_watch_unlock();
}
EXPORT_SYMBOL_GPL(laws_extension_register);

void laws_extension_unregister(void)
{
	laws_watch_lock();
	available &= ~LAWS_DETAIL_RDMA;
	reconcile_ignoring_errors();
	laws_hooks_release(LAWS_DETAIL_RDMA);
	laws_hooks_set_extension(NULL);
	laws_watch_unlock();
	block_if_stuck();
}
EXPORT_SYMBOL_GPL(laws_extension_unregister);

void laws_watch_refresh(void)
{
	lockdep_assert_held(&watch_mutex);
	laws_hooks_attach_optional(attached);
}
EXPORT_SYMBOL_GPL(laws_watch_refresh);

/*
 * This runs without watch_mutex too, so that unrelated modules load and unload without waiting for
 * it. Only the holder of the mutex writes hook->addr.
 */
static bool hook_is_in_module(const struct laws_hook *hook, const struct module *module)
{
	return hook->module && (!strcmp(hook->module, module->name) ||
				within_module((unsigned long)READ_ONCE(hook->addr), module));
}

int laws_watch_module_event(struct laws_hook *table, unsigned long event, struct module *module)
{
	struct laws_hook *hook = table;

	while (hook->name && !hook_is_in_module(hook, module))
		hook++;
	if (!hook->name || (event != MODULE_STATE_LIVE && event != MODULE_STATE_GOING))
		return NOTIFY_DONE;

	laws_watch_lock();
	for (hook = table; hook->name; hook++) {
		if (!hook_is_in_module(hook, module))
			continue;
		hook->absent = false;
		if (event == MODULE_STATE_GOING)
			laws_hook_remove(hook);
	}
	if (event == MODULE_STATE_LIVE)
		laws_watch_refresh();
	laws_watch_unlock();
	return NOTIFY_OK;
}
EXPORT_SYMBOL_GPL(laws_watch_module_event);

static int on_module_event(struct notifier_block *block, unsigned long event, void *module)
{
	if (event == MODULE_STATE_COMING)
		laws_callbacks_forget();
	return laws_watch_module_event(laws_tcp_read_hooks, event, module) |
	       laws_watch_module_event(laws_interrupt_hooks, event, module) |
	       laws_watch_module_event(laws_timer_hooks, event, module) |
	       laws_watch_module_event(laws_worker_hooks, event, module) |
	       laws_watch_module_event(laws_virt_hooks, event, module);
}

static struct notifier_block module_notifier = {
	.notifier_call = on_module_event,
	.priority = LAWS_MODULE_PRIORITY,
};

int __init laws_watch_init(void)
{
	laws_status_publish(attached, states);
	return register_module_notifier(&module_notifier);
}

/*
 * Call this after the last request has been served. A watch does not pin the module, so unloading
 * ends every watch.
 */
void laws_watch_exit(void)
{
	nr_ports = 0;
	laws_watch_reconcile();
	laws_watch_release_ftrace();
	unregister_module_notifier(&module_notifier);
	block_if_stuck();
}
