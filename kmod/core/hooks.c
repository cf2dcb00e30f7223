// SPDX-License-Identifier: GPL-2.0-only
/* Attaching and detaching the hooks that the other files list. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "core/calibrate.h"
#include "core/hooks.h"
#include "core/upcalls.h"

/* Enough for calls that only wait for a lock or a CPU, and for those that wait longer. */
#define BRIEF_POOL 256U
#define WAITING_POOL 512U

/* sched_switch comes first: no span may open before a task switch would save it. */
static struct table {
	struct laws_hook *hooks;
	u32 detail;
} tables[] = {
	{ laws_task_hooks, LAWS_DETAIL_HOST },
	{ laws_softirq_hooks, LAWS_DETAIL_HOST },
	{ laws_packet_hooks, LAWS_DETAIL_HOST },
	{ laws_timer_hooks, LAWS_DETAIL_HOST },
	{ laws_tcp_hooks, LAWS_DETAIL_HOST },
	{ laws_reader_hooks, LAWS_DETAIL_HOST },
	{ laws_conn_hooks, LAWS_DETAIL_HOST },
	{ laws_virt_hooks, LAWS_DETAIL_HOST },
	{ laws_owner_hooks, LAWS_DETAIL_OWNERS },
	{ NULL, LAWS_DETAIL_RDMA }, /* the extension's, while it is loaded */
};

/* A leaf, for laws_hooks_missed(): guards the count, the extension's place and the kretprobes. */
static DEFINE_MUTEX(missed_mutex);
static u64 missed;

static bool stuck; /* the kernel could not take a hook off */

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

/* A kprobe that is never armed is the exported way from a name to an address. */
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

/* The kernel's own counts are 32 bits wide and racy, so they can wrap or step back. */
static void count_missed(struct laws_hook *hook)
{
	const struct kretprobe *probe = hook->kretprobe;
	s32 rise;

	if (!probe)
		return;
	rise = READ_ONCE(probe->nmissed) + READ_ONCE(probe->kp.nmissed) - hook->missed;
	if (rise > 0) {
		hook->missed += rise;
		missed += rise;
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

/* Returns the one that the hook had. */
static struct kretprobe *swap_kretprobe(struct laws_hook *hook, struct kretprobe *probe)
{
	mutex_lock(&missed_mutex);
	count_missed(hook);
	swap(hook->kretprobe, probe);
	hook->missed = 0;
	mutex_unlock(&missed_mutex);
	return probe;
}

static int attach_kretprobe(struct laws_hook *hook, unsigned int max_blocked)
{
	struct kretprobe *probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	unsigned int pool = hook->flags & (LAWS_WAITS | LAWS_SLEEPS) ? WAITING_POOL : BRIEF_POOL;
	int err;

	if (!probe)
		return -ENOMEM;

	if (hook->addr)
		probe->kp.addr = hook->addr;
	else
		probe->kp.symbol_name = hook->name;
	probe->entry_handler = hook->entry;
	probe->handler = hook->exit;
	probe->data_size = hook->flags & LAWS_LONG_NOTE ? LAWS_LONG_NOTE_SIZE : LAWS_NOTE_SIZE;
	pool = max(pool, 2 * num_possible_cpus());
	probe->maxactive = hook->flags & LAWS_SLEEPS ? max(max_blocked, pool) : pool;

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

/* On failure nothing stays attached, and @failed names the hook. */
int laws_hooks_attach(unsigned int max_blocked, const char **failed)
{
	struct laws_hook *hook;
	unsigned int i;

	laws_ftrace_allow(true);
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

/* None of the old table's hooks may be attached. */
void laws_hooks_set_extension(struct laws_hook *table)
{
	mutex_lock(&missed_mutex);
	tables[ARRAY_SIZE(tables) - 1].hooks = table;
	mutex_unlock(&missed_mutex);
}

/* Whether a function that was not found should have been. */
static bool is_missed(const struct laws_hook *table, const struct laws_hook *absent)
{
	const struct laws_hook *hook;

	if (absent->flags & LAWS_SOME_KERNELS)
		return false;
	/* Its whole module may be absent. */
	for (hook = table; hook->name; hook++)
		if (hook->attached && hook->module && !strcmp(hook->module, absent->module))
			return true;
	return absent->flags & LAWS_LOADED;
}

static bool is_wanted(const struct laws_hook *hook)
{
	return hook->module && !hook->attached &&
	       (hook->addr || !(hook->flags & LAWS_BY_ADDRESS)) &&
	       !(hook->flags & LAWS_INSTEAD && hook[-1].attached);
}

static void attach_optional(struct laws_hook *table)
{
	struct laws_hook *hook;

	for (hook = table; hook->name; hook++) {
		if (!is_wanted(hook))
			continue;
		hook->error = hook->absent ? -ENOENT : attach(hook, 0);
		hook->absent = hook->error == -ENOENT;
		WRITE_ONCE(hook->attached, !hook->error);
		cond_resched();
	}
	for (hook = table; hook->name; hook++)
		if (hook->module && hook->error == -ENOENT && !is_missed(table, hook))
			hook->error = 0;
}

/* Attaches those hooks of these details that need not exist, and are not attached yet. */
void laws_hooks_attach_optional(u32 detail)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(tables); i++)
		if (tables[i].hooks && tables[i].detail & detail)
			attach_optional(tables[i].hooks);
}

/*
 * Kretprobes register without complaint, and stay silent, while kprobes or ftrace are switched
 * off. Fails, leaving everything attached, if a required one is silent now.
 */
int laws_hooks_verify(const char **failed)
{
	int error = laws_decoy_probe_fires() ? 0 : -EBUSY;
	struct laws_hook *hook;
	unsigned int i;

	for_each_hook(hook, i) {
		if (!hook->kretprobe || hook->flags & LAWS_DECOY)
			continue;
		hook->error = error;
		if (error && hook->flags & LAWS_REQUIRED) {
			*failed = hook->name;
			return error;
		}
	}
	return 0;
}

/* After an anomaly ftrace stops changing code, so what is patched in stays, and so must we. */
static void get_stuck(void)
{
	if (stuck)
		return;
	stuck = true;
	try_module_get(THIS_MODULE);
	pr_err("laws: ftrace has failed and cannot remove a hook; the module must stay until reboot\n");
}

bool laws_hooks_stuck(void)
{
	return stuck;
}

static void remove_kretprobes(struct kretprobe **probes, unsigned int count)
{
	unregister_kretprobes(probes, count);
	while (count--) {
		/* A cleared address is the only sign that the probe is still in use. */
		if (probes[count]->kp.addr)
			kfree(probes[count]);
		else
			get_stuck();
	}
}

/* Call once the hook no longer counts as attached. */
static void detach_ftrace(struct laws_hook *hook)
{
	if (!first_user(hook->ops) && laws_ftrace_park(hook->ops))
		get_stuck();
}

/*
 * For a hook whose module is going, so that no call is inside its function. It must
 * not be a tracepoint, nor share its ftrace ops.
 */
void laws_hook_forget(struct laws_hook *hook)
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

/* Each removal waits for a grace period, so remove many at once. */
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
 * When this returns no handler is at work and none will be again. A call that is asleep under a
 * kretprobe later returns through the kernel's trampoline alone, which is why nothing may be held
 * from an entry to its exit.
 */
void laws_hooks_detach(void)
{
	struct laws_hook *hook;
	unsigned int i;

	laws_ftrace_allow(false);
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

/* Call once the hooks of these details are detached, and before their code goes. It is slow. */
void laws_hooks_release(u32 detail)
{
	const struct table *table;
	struct laws_hook *hook;

	for (table = tables; table < tables + ARRAY_SIZE(tables); table++)
		for (hook = table->hooks; table->detail & detail && hook && hook->name; hook++)
			if (hook->kind == LAWS_HOOK_FTRACE && laws_ftrace_release(hook->ops))
				get_stuck();
}
