// SPDX-License-Identifier: GPL-2.0-only
/*
 * Handles context switches. If a task leaves the CPU inside a span (a call or, on PREEMPT_RT, a
 * softirq), the span is saved in a hash table and restored when the task next runs. Time asleep or
 * preempted is therefore never charged to the span.
 *
 * This code runs under the runqueue lock, so the table is lock-free. A task takes a free entry with
 * cmpxchg and then owns it; the scheduler orders its switch out before its next switch in. The task
 * pointer is only a key and is never dereferenced. It cannot go stale, because a task must run
 * again, and so release its entry, before it can exit, and an exiting task saves nothing.
 */
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <trace/events/sched.h>

#include "core/calibrate.h"
#include "core/hooks.h"
#include "core/ledger.h"
#include "core/params.h"
#include "core/upcalls.h"
#include "owners/owners.h"
#include "probes/call.h"

/*
 * The table uses linear probing. It is sized to be at most a quarter full, where probe sequences
 * are far shorter than this limit.
 */
#define MAX_PROBE_LENGTH 64
#define ENTRIES_PER_TASK 4

/* The four levels between LAWS_LEVEL_TASK and LAWS_LEVEL_IRQ move with the task. */
#define SPANS_SHIFT 8
static_assert(LAWS_LEVEL_IRQ == LAWS_LEVEL_TASK + 1 + sizeof(u32));

struct saved_spans {
	const struct task_struct *task; /* NULL if the entry is free */
	u64 peer;			/* see struct laws_open_call */
	u32 spans;
	u32 device;	  /* the device of the task's call, while owners are watched */
	u32 probe_length; /* the longest probe sequence that has ever started at this entry */
};

static struct saved_spans *table __read_mostly;
static unsigned int table_shift __read_mostly;

static __always_inline struct saved_spans *hash_entry(const struct task_struct *task)
{
	return &table[(unsigned long)task * GOLDEN_RATIO_64 >> table_shift];
}

static __always_inline bool save_spans(const struct task_struct *task, u32 spans, bool owners)
{
	struct saved_spans *first = hash_entry(task);
	u32 i, probe_length;

	for (i = 0; i < MAX_PROBE_LENGTH; i++) {
		if (READ_ONCE(first[i].task) || cmpxchg(&first[i].task, NULL, task))
			continue;
		first[i].spans = spans;
		first[i].peer = __this_cpu_read(laws_open_call.peer);
		first[i].device = owners ? laws_task_device() : 0;
		do {
			probe_length = READ_ONCE(first->probe_length);
		} while (probe_length <= i &&
			 cmpxchg(&first->probe_length, probe_length, i + 1) != probe_length);
		return true;
	}
	return false;
}

static __always_inline u32 restore_spans(const struct task_struct *task, u32 *device)
{
	struct saved_spans *first = hash_entry(task);
	u32 i, spans, probe_length = READ_ONCE(first->probe_length);

	for (i = 0; i < probe_length; i++) {
		if (READ_ONCE(first[i].task) != task)
			continue;
		spans = first[i].spans;
		__this_cpu_write(laws_open_call.peer, first[i].peer);
		__this_cpu_write(laws_open_call.account, NULL);
		*device = first[i].device;
		/* Finish reading the entry before save_spans() on another CPU can take it. */
		smp_store_release(&first[i].task, NULL);
		return spans;
	}
	return 0;
}

/* Saves the spans of @prev and restores those of @next. Returns the new context. */
static __always_inline u64 switch_context(u64 context, const struct task_struct *prev,
					  const struct task_struct *next, bool owners, u32 *device)
{
	u32 spans = context >> SPANS_SHIFT;

	if (spans && !prev->exit_state && !save_spans(prev, spans, owners))
		laws_count_host(LAWS_C_LOST_TASKS, 1);
	context = (u64)restore_spans(next, device) << SPANS_SHIFT | laws_task_slot(next);
	__this_cpu_write(laws_cpu.context, context);
	return context;
}

static noinline void switch_with_owners(const struct task_struct *prev, struct task_struct *next)
{
	u64 time = laws_clock_delta();
	u64 context = __this_cpu_read(laws_cpu.context);
	u32 device = 0;

	laws_charge(laws_current_slot(context), time, laws_costs.owner_switch);
	switch_context(context, prev, next, true, &device);
	laws_owner_set_task(next, device);
}

/* The scheduler calls this with interrupts off. */
static void notrace on_switch(void *data, LAWS_SWITCH_ARGS)
{
	unsigned int slot;
	u64 context;
	u32 unused;

	if (laws_owners_watched()) {
		switch_with_owners(prev, next);
		return;
	}
	context = __this_cpu_read(laws_cpu.context);
	slot = laws_current_slot(context);
	context = switch_context(context, prev, next, false, &unused);

	/* If both tasks are in the same state there is no transition, so skip the clock. */
	if (slot == laws_current_slot(context))
		laws_charge(slot, 0, laws_costs.task_switch);
	else
		laws_charge(slot, laws_clock_delta(), laws_costs.task_switch + laws_costs.clock);
}

struct laws_hook laws_sched_hooks[] = {
	LAWS_TRACEPOINT(sched_switch, on_switch, LAWS_REQUIRED),
	{},
};

/* Simulates a switch from the current task to itself, inside a call. */
void laws_bench_switch(struct socket *sock)
{
	this_cpu_or(laws_cpu.context, LAWS_SLOT(LAWS_STATE_TCP_RECV, 0) << (LAWS_LEVEL_CALL * 8));
	laws_as_tracepoint(laws_invoke_switch(laws_opaque(on_switch), current, current));
}

int laws_sched_alloc(void)
{
	unsigned int bits = order_base_2(laws_max_blocked * ENTRIES_PER_TASK);

	table_shift = 64 - bits;
	table = kvcalloc(BIT(bits) + MAX_PROBE_LENGTH, sizeof(*table), GFP_KERNEL);
	return table ? 0 : -ENOMEM;
}

void laws_sched_free(void)
{
	kvfree(table);
	table = NULL;
}
