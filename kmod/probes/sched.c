// SPDX-License-Identifier: GPL-2.0-only
/*
 * Task switches. A task that leaves the CPU inside a span (a call or, on PREEMPT_RT, a softirq)
 * parks that span in a table and takes it back when it next runs, so time asleep or preempted is
 * never charged to it.
 *
 * All of this runs under the runqueue lock, so the table is lock-free. An entry is claimed by
 * cmpxchg and then belongs to its task, whose switch out the scheduler orders before its next
 * switch in. The task pointer is only a key. It cannot go stale: a task must run again, and so
 * take its entry back, in order to exit, and an exiting task parks nothing.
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

/* How far from its home an entry may lie. At a load of a quarter, runs are far shorter. */
#define MAX_REACH 64
#define ENTRIES_PER_TASK 4

/* The levels that move with a task are the four bytes after its own. */
#define SPANS_SHIFT 8
static_assert(LAWS_LEVEL_IRQ == LAWS_LEVEL_TASK + 1 + sizeof(u32));

struct parked {
	const struct task_struct *task;
	u32 spans;
	u32 device; /* of its call, while owners are watched */
	u32 reach;  /* of tasks whose home is here: the most entries that one ever had to try */
};

static struct parked *table __read_mostly;
static unsigned int table_bits __read_mostly;

static __always_inline struct parked *home_of(const struct task_struct *task)
{
	return &table[hash_ptr(task, table_bits)];
}

static __always_inline bool park(const struct task_struct *task, u32 spans, bool owners)
{
	struct parked *home = home_of(task);
	u32 i, reach;

	for (i = 0; i < MAX_REACH; i++) {
		if (READ_ONCE(home[i].task) || cmpxchg(&home[i].task, NULL, task))
			continue;
		home[i].spans = spans;
		if (owners)
			home[i].device = laws_task_device();
		do {
			reach = READ_ONCE(home->reach);
		} while (reach <= i && cmpxchg(&home->reach, reach, i + 1) != reach);
		return true;
	}
	return false;
}

static __always_inline u32 unpark(const struct task_struct *task, u32 *device)
{
	struct parked *home = home_of(task);
	u32 i, spans, reach = READ_ONCE(home->reach);

	for (i = 0; i < reach; i++) {
		if (READ_ONCE(home[i].task) != task)
			continue;
		spans = home[i].spans;
		*device = home[i].device;
		/* Read the spans before park() on another CPU can claim the entry. */
		smp_store_release(&home[i].task, NULL);
		return spans;
	}
	return 0;
}

/* Returns the new context. */
static __always_inline u64 change_task(u64 context, const struct task_struct *prev,
				       const struct task_struct *next, bool owners, u32 *device)
{
	u32 spans = context >> SPANS_SHIFT;

	if (spans && !prev->exit_state && !park(prev, spans, owners))
		laws_count(LAWS_C_LOST_TASKS, 1);
	context = (u64)unpark(next, device) << SPANS_SHIFT | laws_task_slot(next);
	__this_cpu_write(laws_cpu.context, context);
	return context;
}

static noinline void change_owner(const struct task_struct *prev, struct task_struct *next)
{
	u64 time = laws_lap();
	u64 context = __this_cpu_read(laws_cpu.context);
	u32 device = 0;

	laws_charge(laws_current_slot(context), time, laws_costs.own_switch);
	change_task(context, prev, next, true, &device);
	laws_own_task(next, device);
}

/* Interrupts are off. */
static void on_switch(void *data, LAWS_SWITCH_ARGS)
{
	unsigned int slot;
	u64 context;
	u32 unused;

	if (laws_owners_watched()) {
		change_owner(prev, next);
		return;
	}
	context = __this_cpu_read(laws_cpu.context);
	slot = laws_current_slot(context);
	context = change_task(context, prev, next, false, &unused);

	/* Between two tasks in the same state there is no boundary. */
	if (slot == laws_current_slot(context))
		laws_charge(slot, 0, laws_costs.task_switch);
	else
		laws_charge(slot, laws_lap(), laws_costs.task_switch + laws_costs.clock);
}

struct laws_hook laws_task_hooks[] = {
	LAWS_TRACEPOINT(sched_switch, on_switch, LAWS_REQUIRED),
	{},
};

/* Switches from the current task to itself, as if it were in a call. */
void laws_drill_switch(struct socket *sock)
{
	this_cpu_or(laws_cpu.context, LAWS_SLOT(LAWS_STATE_TCP_RECV, 0) << (LAWS_LEVEL_CALL * 8));
	laws_as_tracepoint(laws_call_switch(laws_opaque(on_switch), current, current));
}

int laws_tasks_alloc(void)
{
	table_bits = order_base_2(laws_max_blocked * ENTRIES_PER_TASK);
	table = kvcalloc(BIT(table_bits) + MAX_REACH, sizeof(*table), GFP_KERNEL);
	return table ? 0 : -ENOMEM;
}

void laws_tasks_free(void)
{
	kvfree(table);
	table = NULL;
}
