// SPDX-License-Identifier: GPL-2.0-only
/* Attaches and detaches the hooks that the tables in probes/, owners/ and rdma/ describe. */
#include <linux/module.h>
#include <linux/string.h>

#include "compat/patching.h"
#include "core/calibrate.h"
#include "core/gate.h"
#include "core/hooks.h"
#include "core/kretprobes.h"
#include "core/upcalls.h"

#define MAX_SHARERS 8 /* of one ftrace ops */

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
	{ laws_owner_packet_hooks, LAWS_DETAIL_OWNERS },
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
static u64 interrupts;

#define for_each_table(table) \
	for ((table) = tables; (table) < tables + ARRAY_SIZE(tables); (table)++)
#define for_each_hook_in(table, hook) \
	for ((hook) = (table)->hooks; (hook) && (hook)->name; (hook)++)

struct laws_hook *laws_hook_at(unsigned int index)
{
	const struct table *table;
	struct laws_hook *hook;

	for_each_table(table)
		for_each_hook_in(table, hook)
			if (!index--)
				return hook;
	return NULL;
}

static bool times_send_or_receive(const struct laws_hook *hook)
{
	const struct laws_hook *call;

	for (call = laws_call_hooks; call->name; call++)
		if (call == hook)
			return hook->exit;
	return false;
}

/*
 * Returns whether a hook stays attached during standby, behind the closed gate. Those that fire for
 * every send, receive or TCP packet do not, because even a hit that does nothing would cost too much.
 */
static bool stays_attached(const struct laws_hook *hook)
{
	switch (hook->kind) {
	case LAWS_HOOK_TRACEPOINT:
		return hook->flags & LAWS_GATED;
	case LAWS_HOOK_FTRACE:
		return hook->module;
	case LAWS_HOOK_KRETPROBE:
		return hook->flags & LAWS_CALIBRATION || !times_send_or_receive(hook);
	default:
		return true;
	}
}

static void count_interrupts(unsigned int per_cpu)
{
	WRITE_ONCE(interrupts, interrupts + per_cpu * (num_online_cpus() - 1));
}

u64 laws_hooks_interrupts(void)
{
	return READ_ONCE(interrupts);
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
	if (!hook->addr)
		return -ENOENT;
	count_interrupts(LAWS_TRACEPOINT_INTERRUPTS);
	return tracepoint_probe_register(hook->addr, hook->probe, NULL);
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

/*
 * Each change of a filter makes several passes over all the kernel's functions. The first hook of an
 * ops therefore attaches the others too, and leaves their results in their error fields.
 */
static int attach_ftrace(struct laws_hook *first)
{
	unsigned long functions[MAX_SHARERS];
	unsigned int i, count = 0;
	struct laws_hook *hook;
	int err;

	if (first_user(first->ops))
		return first->error;
	err = find_function(first);
	if (err)
		return err;
	functions[count++] = (unsigned long)first->addr;
	for_each_hook(hook, i) {
		if (hook == first || hook->module || hook->kind != LAWS_HOOK_FTRACE ||
		    hook->ops != first->ops)
			continue;
		hook->error = count < MAX_SHARERS ? find_function(hook) : -E2BIG;
		if (!hook->error)
			functions[count++] = (unsigned long)hook->addr;
	}
	count_interrupts(LAWS_PATCH_INTERRUPTS);
	return laws_ftrace_attach(first->ops, functions, count);
}

/*
 * The kernel's miss counts are 32 bits wide and updated without a lock, so they can wrap or step
 * backwards. They also rise while the gate is closed, when no call is wanted.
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
		missed += READ_ONCE(laws_gate) ? delta : 0;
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

/* Only this module calls a calibration's function, and only while the gate is open. */
static int attach_kretprobe(struct laws_hook *hook, unsigned int max_blocked)
{
	bool gated = stays_attached(hook) && !(hook->flags & LAWS_CALIBRATION);
	struct kretprobe *probe = laws_kretprobe_register(hook, max_blocked, gated);

	if (IS_ERR(probe))
		return PTR_ERR(probe);
	count_interrupts(LAWS_KPROBE_INTERRUPTS);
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
 * Attaches the hooks that are not optional and not yet attached, and then opens the gate. If a
 * required hook fails, @failed names it, and the caller must detach the others.
 */
int laws_hooks_attach(unsigned int max_blocked, const char **failed)
{
	struct laws_hook *hook;
	unsigned int i;

	for_each_hook(hook, i) {
		if (hook->module || hook->attached || hook->absent)
			continue;
		hook->error = attach(hook, max_blocked);
		hook->attached = !hook->error;
		if (hook->error && hook->flags & LAWS_REQUIRED) {
			*failed = hook->name;
			return hook->error;
		}
		hook->absent = hook->error == -ENOENT && stays_attached(hook);
		cond_resched();
	}
	laws_hooks_missed();
	laws_gate_open();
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
	const struct table *table;

	for_each_table(table)
		if (table->hooks && table->detail & detail)
			attach_optional(table->hooks);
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
	count_interrupts(count * LAWS_KPROBE_INTERRUPTS);
	if (!laws_kretprobes_unregister(probes, count))
		mark_stuck();
}

/* Clear hook->attached first. The ops is parked when its last hook is detached. */
static void detach_ftrace(struct laws_hook *hook)
{
	if (first_user(hook->ops))
		return;
	count_interrupts(LAWS_PATCH_INTERRUPTS);
	if (laws_ftrace_park(hook->ops))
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

/* On newer kernels, tracepoints no longer use plain RCU, as the other kinds of hook do. */
void laws_hooks_synchronize(void)
{
	tracepoint_synchronize_unregister();
	synchronize_rcu();
}

static void detach_hook(struct laws_hook *hook)
{
	if (hook->module)
		hook->error = 0;
	else
		hook->absent = false;
	if (!hook->attached)
		return;
	WRITE_ONCE(hook->attached, false);
	if (hook->kind == LAWS_HOOK_TRACEPOINT) {
		count_interrupts(LAWS_TRACEPOINT_INTERRUPTS);
		tracepoint_probe_unregister(hook->addr, hook->probe, NULL);
	} else if (hook->kind == LAWS_HOOK_FTRACE) {
		detach_ftrace(hook);
	}
}

/*
 * Detaches the hooks of the @detail bits, except for those that stay attached on @standby.
 * Each call to unregister_kretprobes() waits for a grace period, so probes are removed in batches.
 */
static void detach_tables(u32 detail, bool standby)
{
	struct kretprobe *batch[32];
	const struct table *table;
	struct laws_hook *hook;
	unsigned int n = 0;

	for_each_table(table) {
		for_each_hook_in(table, hook) {
			if (!(table->detail & detail) || (standby && stays_attached(hook)))
				continue;
			detach_hook(hook);
			if (hook->kretprobe)
				batch[n++] = swap_kretprobe(hook, NULL);
			if (n == ARRAY_SIZE(batch)) {
				remove_kretprobes(batch, n);
				n = 0;
			}
		}
	}
	remove_kretprobes(batch, n);
	laws_hooks_synchronize();
}

/*
 * Closes the gate, and detaches every hook or, for @standby, those that cannot stay. On return no
 * handler is doing any work and none will start, so their tables can be freed.
 *
 * A call that is asleep under a kretprobe later returns through the kernel's trampoline without
 * running its exit handler. An entry handler must therefore never take a lock or reference that its
 * exit handler would release.
 */
void laws_hooks_detach(bool standby)
{
	laws_hooks_missed();
	laws_gate_close();
	detach_tables(~0U, standby);
}

/* Detaches only the hooks of the @detail bits. None of them may open a span. */
void laws_hooks_detach_detail(u32 detail)
{
	detach_tables(detail, false);
}

/*
 * Unregisters the ftrace ops of the @detail bits, which can take minutes. Call it after their hooks
 * are detached and before their code is unloaded.
 */
void laws_hooks_release(u32 detail)
{
	const struct table *table;
	struct laws_hook *hook;

	for_each_table(table)
		for_each_hook_in(table, hook)
			if (table->detail & detail && hook->kind == LAWS_HOOK_FTRACE &&
			    laws_ftrace_release(hook->ops))
				mark_stuck();
}
