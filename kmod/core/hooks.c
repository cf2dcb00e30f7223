// SPDX-License-Identifier: GPL-2.0-only
/* Attaches and detaches the hooks that the tables in probes/, owners/ and rdma/ describe. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "core/calibrate.h"
#include "core/hooks.h"
#include "core/upcalls.h"

/*
 * The number of kretprobe instances for calls that wait only for a lock or a CPU, and for calls
 * that can sleep longer.
 */
#define SMALL_POOL_SIZE 256U
#define MEDIUM_POOL_SIZE 512U

/*
 * Hooks are attached in this order. sched_switch must be first, so that no span opens before a
 * context switch would save it.
 */
static struct table {
	struct laws_hook *hooks;
	u32 detail;
} tables[] = {
	{ laws_sched_hooks, LAWS_DETAIL_HOST },
	{ laws_softirq_hooks, LAWS_DETAIL_HOST },
	{ laws_interrupt_hooks, LAWS_DETAIL_HOST },
	{ laws_packet_hooks, LAWS_DETAIL_HOST },
	{ laws_timer_hooks, LAWS_DETAIL_HOST },
	{ laws_worker_hooks, LAWS_DETAIL_HOST },
	{ laws_call_hooks, LAWS_DETAIL_HOST },
	{ laws_tcp_read_hooks, LAWS_DETAIL_HOST },
	{ laws_sockmap_hooks, LAWS_DETAIL_HOST },
	{ laws_connection_hooks, LAWS_DETAIL_HOST },
	{ laws_virt_hooks, LAWS_DETAIL_HOST },
	{ laws_owner_hooks, LAWS_DETAIL_OWNERS },
	{ NULL, LAWS_DETAIL_RDMA }, /* the table of laws_rdma.ko, while it is loaded */
};

/*
 * This leaf lock lets laws_hooks_missed() run without laws_watch_lock(). It protects the count
 * below, the last entry of tables[], and each hook's kretprobe and missed fields.
 */
static DEFINE_MUTEX(missed_mutex);
static u64 missed;

static bool stuck; /* the kernel failed to remove a hook; never cleared */

struct laws_hook *laws_hook_at(unsigned int index)
{
	struct laws_hook *hook;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(tables); i++)
		for (hook = tables[i].hooks; hook && hook->name; hook++)
			if (!index--)
				return hook;
	return NULL;
}

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct laws_hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->addr = tracepoint;
}

/* kallsyms_lookup_name() is not exported, so resolve the name with a kprobe that is never armed. */
static int find_function(struct laws_hook *hook)
{
	struct kprobe probe = { .symbol_name = hook->name, .flags = KPROBE_FLAG_DISABLED };
	int err;

	if (hook->addr)
		return 0;
	err = register_kprobe(&probe);
	if (err)
		return err;
	WRITE_ONCE(hook->addr, (void *)probe.addr);
	unregister_kprobe(&probe);
	return 0;
}

static int attach_tracepoint(struct laws_hook *hook)
{
	if (!hook->addr && hook->probe)
		for_each_kernel_tracepoint(match_tracepoint, hook);
	return hook->addr ? tracepoint_probe_register(hook->addr, hook->probe, NULL) : -ENOENT;
}

static struct laws_hook *first_user(const struct ftrace_ops *ops)
{
	struct laws_hook *hook;
	unsigned int i;

	for_each_hook(hook, i)
		if (hook->attached && hook->kind == LAWS_HOOK_FTRACE && hook->ops == ops)
			return hook;
	return NULL;
}

static int attach_ftrace(struct laws_hook *hook)
{
	int err = find_function(hook);

	return err ?: laws_ftrace_add(hook->ops, hook->addr, !first_user(hook->ops));
}

/*
 * The kernel's miss counts are 32 bits wide and updated without a lock, so they can wrap or step
 * backwards.
 */
static void count_missed(struct laws_hook *hook)
{
	const struct kretprobe *probe = hook->kretprobe;
	s32 delta;

	if (!probe)
		return;
	delta = READ_ONCE(probe->nmissed) + READ_ONCE(probe->kp.nmissed) - hook->missed;
	if (delta > 0) {
		hook->missed += delta;
		missed += delta;
	}
}

u64 laws_hooks_missed(void)
{
	struct laws_hook *hook;
	unsigned int i;
	u64 count;

	mutex_lock(&missed_mutex);
	for_each_hook(hook, i)
		count_missed(hook);
	count = missed;
	mutex_unlock(&missed_mutex);
	return count;
}

/* Replaces a hook's kretprobe, and returns the previous one. */
static struct kretprobe *swap_kretprobe(struct laws_hook *hook, struct kretprobe *probe)
{
	mutex_lock(&missed_mutex);
	count_missed(hook);
	swap(hook->kretprobe, probe);
	hook->missed = 0;
	mutex_unlock(&missed_mutex);
	return probe;
}

/*
 * Where a pool is one allocation, every CPU gets a ring that can hold all of its instances. A pool
 * that kept growing with the CPUs would then take memory in proportion to their square.
 */
static unsigned int pool_size(const struct laws_hook *hook, unsigned int max_blocked)
{
	unsigned int for_cpus = LAWS_PROBE_PINS_POOL ? min(num_possible_cpus(), MEDIUM_POOL_SIZE) :
						       2 * num_possible_cpus();

	if (hook->flags & LAWS_LARGE_POOL)
		return max3(for_cpus, MEDIUM_POOL_SIZE, max_blocked);
	return max(for_cpus, hook->flags & LAWS_MEDIUM_POOL ? MEDIUM_POOL_SIZE : SMALL_POOL_SIZE);
}

static int attach_kretprobe(struct laws_hook *hook, unsigned int max_blocked)
{
	struct kretprobe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	int err;

	if (!probe)
		return -ENOMEM;

	if (hook->addr)
		probe->kp.addr = hook->addr;
	else
		probe->kp.symbol_name = hook->name;
	probe->entry_handler = hook->entry;
	probe->handler = hook->exit;
	probe->data_size = hook->flags & LAWS_LARGE_DATA ? LAWS_LARGE_DATA_SIZE : LAWS_DATA_SIZE;
	probe->maxactive = pool_size(hook, max_blocked);

	err = register_kretprobe(probe);
	if (err) {
		kfree(probe);
		return err;
	}
	WRITE_ONCE(hook->addr, (void *)probe->kp.addr);
	swap_kretprobe(hook, probe);
	return 0;
}

static int attach(struct laws_hook *hook, unsigned int max_blocked)
{
	if (hook->flags & LAWS_PAIRED && !hook[-1].attached)
		return hook[-1].error;

	switch (hook->kind) {
	case LAWS_HOOK_TRACEPOINT:
		return attach_tracepoint(hook);
	case LAWS_HOOK_FTRACE:
		return attach_ftrace(hook);
	case LAWS_HOOK_KRETPROBE:
		return attach_kretprobe(hook, max_blocked);
	default:
		return find_function(hook);
	}
}

/*
 * Attaches the hooks that are not optional. If a required one fails, everything is detached again
 * and @failed names that hook.
 */
int laws_hooks_attach(unsigned int max_blocked, const char **failed)
{
	struct laws_hook *hook;
	unsigned int i;

	laws_ftrace_set_enabled(true);
	for_each_hook(hook, i) {
		if (hook->module)
			continue;
		hook->error = attach(hook, max_blocked);
		hook->attached = !hook->error;
		if (hook->error && hook->flags & LAWS_REQUIRED) {
			*failed = hook->name;
			laws_hooks_detach();
			return hook->error;
		}
		cond_resched();
	}
	return 0;
}

/* Sets or clears the table of laws_rdma.ko. No hook of the previous table may be attached. */
void laws_hooks_set_extension(struct laws_hook *table)
{
	mutex_lock(&missed_mutex);
	tables[ARRAY_SIZE(tables) - 1].hooks = table;
	mutex_unlock(&missed_mutex);
}

/* Returns whether it is an error that the function of @absent was not found. */
static bool should_exist(const struct laws_hook *table, const struct laws_hook *absent)
{
	const struct laws_hook *hook;

	if (absent->flags & LAWS_SOME_KERNELS)
		return false;
	/* If another hook in the same module is attached, that module is loaded. */
	for (hook = table; hook->name; hook++)
		if (hook->attached && hook->module && !strcmp(hook->module, absent->module))
			return true;
	return absent->flags & LAWS_EXPECTED;
}

static bool should_attach(const struct laws_hook *hook)
{
	return hook->module && !hook->attached && (!hook->is_needed || hook->is_needed()) &&
	       (hook->addr || !(hook->flags & LAWS_BY_ADDRESS)) &&
	       !(hook->flags & LAWS_FALLBACK && hook[-1].attached);
}

static void attach_optional(struct laws_hook *table)
{
	struct laws_hook *hook;

	for (hook = table; hook->name; hook++) {
		if (!should_attach(hook))
			continue;
		hook->error = hook->absent ? -ENOENT : attach(hook, 0);
		hook->absent = hook->error == -ENOENT;
		WRITE_ONCE(hook->attached, !hook->error);
		cond_resched();
	}
	for (hook = table; hook->name; hook++)
		if (hook->module && hook->error == -ENOENT && !should_exist(table, hook))
			hook->error = 0;
}

/* Attaches the optional hooks of the @detail bits that are not attached yet. */
void laws_hooks_attach_optional(u32 detail)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(tables); i++)
		if (tables[i].hooks && tables[i].detail & detail)
			attach_optional(tables[i].hooks);
}

/*
 * While kprobes or ftrace are disabled, a kretprobe registers successfully but never fires. This
 * returns an error if that affects a required hook. It detaches nothing.
 */
int laws_hooks_verify(const char **failed)
{
	int error = laws_kretprobes_work() ? 0 : -EBUSY;
	struct laws_hook *hook;
	unsigned int i;

	for_each_hook(hook, i) {
		if (!hook->kretprobe || hook->flags & LAWS_CALIBRATION)
			continue;
		hook->error = error;
		if (error && hook->flags & LAWS_REQUIRED) {
			*failed = hook->name;
			return error;
		}
	}
	return 0;
}

/*
 * After an internal error ftrace stops patching code, so calls into this module stay in the
 * kernel's text. Pin the module, so that they never reach freed memory.
 */
static void mark_stuck(void)
{
	if (stuck)
		return;
	stuck = true;
	try_module_get(THIS_MODULE);
	pr_err("laws: ftrace failed to remove a hook; the module cannot be unloaded until the next reboot\n");
}

bool laws_hooks_stuck(void)
{
	return stuck;
}

static void remove_kretprobes(struct kretprobe **probes, unsigned int count)
{
	unregister_kretprobes(probes, count);
	while (count--) {
		/*
		 * unregister_kretprobes() reports failure only by clearing the address. The kernel
		 * then still uses the probe, so it must not be freed.
		 */
		if (probes[count]->kp.addr)
			kfree(probes[count]);
		else
			mark_stuck();
	}
}

/* Clear hook->attached first. The ops is parked when its last hook is detached. */
static void detach_ftrace(struct laws_hook *hook)
{
	if (!first_user(hook->ops) && laws_ftrace_park(hook->ops))
		mark_stuck();
}

/*
 * Detaches a hook whose module is being unloaded, which means that no call is inside its function.
 * The hook must not be a tracepoint, and must not share its ftrace ops.
 */
void laws_hook_remove(struct laws_hook *hook)
{
	bool traced = hook->attached && hook->kind == LAWS_HOOK_FTRACE;
	struct kretprobe *probe = swap_kretprobe(hook, NULL);

	hook->attached = false;
	if (traced)
		detach_ftrace(hook);
	if (probe)
		remove_kretprobes(&probe, 1);
	WRITE_ONCE(hook->addr, NULL);
	hook->error = 0;
}

/* Each call to unregister_kretprobes() waits for a grace period, so remove probes in batches. */
static void detach_kretprobes(void)
{
	struct kretprobe *batch[32];
	struct laws_hook *hook;
	unsigned int i, n;

	do {
		n = 0;
		for_each_hook(hook, i)
			if (hook->kretprobe && n < ARRAY_SIZE(batch))
				batch[n++] = swap_kretprobe(hook, NULL);
		remove_kretprobes(batch, n);
	} while (n);
}

/*
 * Detaches every hook. On return no handler is doing any work and none will start, so their tables
 * can be freed.
 *
 * A call that is asleep under a kretprobe later returns through the kernel's trampoline without
 * running its exit handler. An entry handler must therefore never take a lock or reference that its
 * exit handler would release.
 */
void laws_hooks_detach(void)
{
	struct laws_hook *hook;
	unsigned int i;

	laws_ftrace_set_enabled(false);
	synchronize_rcu();
	detach_kretprobes();
	for_each_hook(hook, i) {
		if (hook->module)
			hook->error = 0;
		if (!hook->attached)
			continue;
		hook->attached = false;
		if (hook->kind == LAWS_HOOK_TRACEPOINT)
			tracepoint_probe_unregister(hook->addr, hook->probe, NULL);
		else if (hook->kind == LAWS_HOOK_FTRACE)
			detach_ftrace(hook);
	}
	tracepoint_synchronize_unregister();
}

/*
 * Unregisters the ftrace ops of the @detail bits, which can take minutes. Call it after their hooks
 * are detached and before their code is unloaded.
 */
void laws_hooks_release(u32 detail)
{
	const struct table *table;
	struct laws_hook *hook;

	for (table = tables; table < tables + ARRAY_SIZE(tables); table++)
		for (hook = table->hooks; table->detail & detail && hook && hook->name; hook++)
			if (hook->kind == LAWS_HOOK_FTRACE && laws_ftrace_release(hook->ops))
				mark_stuck();
}
