/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ledger. Each CPU is in exactly one state, and each boundary reads the clock once and
 * charges the time since the last one to the state being left, so the states add up to elapsed
 * time whatever events are lost.
 *
 * A CPU's ledger is touched only on that CPU with interrupts off; readers send an IPI. No hook
 * takes a lock, allocates, wakes a task or prints.
 */
#ifndef LAWS_LEDGER_H
#define LAWS_LEDGER_H

#include <linux/bitops.h>
#include <linux/cpumask.h>
#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/sched/clock.h>

#include "uapi/laws.h"

/* Time is kept by slot: a state, and whether the work was for loopback. 0 means "none". */
#define LAWS_SLOT(state, local) ((state) << 1 | (local))
#define LAWS_SLOT_STATE(slot) ((slot) >> 1)
#define LAWS_NR_SLOTS LAWS_SLOT(__LAWS_STATE_MAX, 0)
/* NAPI before its first packet shows whose work it is. Readers see it as net_rx. */
#define LAWS_SLOT_NAPI 1

/*
 * What can be in progress on a CPU at once, outermost first. Each level has a byte of the
 * context word, and the highest byte in use is the current slot. Unlike with a stack, an exit
 * whose entry came before the hooks did finds its level empty and does no harm.
 */
enum laws_level {
	LAWS_LEVEL_TASK, /* never empty */
	LAWS_LEVEL_CALL,
	LAWS_LEVEL_SOFTIRQ,
	LAWS_LEVEL_CALLBACK,
	LAWS_LEVEL_IRQ,
	LAWS_LEVEL_IRQ_CALLBACK,
};

/* What the hooks cost, in 1/16 ns. See calibrate.c. */
#define LAWS_COST_SHIFT 4

struct laws_cost {
	u32 outside; /* of an entry and its exit: what falls in the surrounding state */
	u32 inside;  /* and what falls between their clock readings */
	u32 pass;    /* of a hit that changes no state */
};

struct laws_costs {
	struct laws_cost event;	 /* two tracepoints */
	struct laws_cost call;	 /* ftrace and a tracepoint */
	struct laws_cost probe;	 /* a kretprobe */
	struct laws_cost resume; /* sched_switch */
};

struct laws_slot {
	u64 time;
	u64 self; /* in the unit of struct laws_cost */
};

struct laws_counts {
	struct laws_slot slot[LAWS_NR_SLOTS];
	u64 counter[__LAWS_C_MAX];
};

struct laws_cpu {
	u64 context;
	u64 last;    /* local_clock() at the latest boundary */
	u64 pending; /* hook cost incurred since then */
	/* Hooks write here whenever they are attached; ledger.c decides what of it counts. */
	struct laws_counts counts;
};

DECLARE_PER_CPU_ALIGNED(struct laws_cpu, laws_cpu);
extern struct laws_costs laws_costs;

static __always_inline struct laws_cpu *laws_cpu_get(unsigned long *flags)
{
	local_irq_save(*flags);
	return this_cpu_ptr(&laws_cpu);
}

static __always_inline void laws_cpu_put(unsigned long flags)
{
	local_irq_restore(flags);
}

static __always_inline unsigned int laws_slot_at(u64 context, enum laws_level level)
{
	return (u8)(context >> (level * 8));
}

static __always_inline enum laws_level laws_innermost(u64 context)
{
	return (fls64(context) - 1U) / 8;
}

/* Changes a level's slot without a boundary: the open interval goes to the new slot too. */
static __always_inline void laws_label(struct laws_cpu *cpu, enum laws_level level,
				       unsigned int slot)
{
	cpu->context = (cpu->context & ~(0xffULL << (level * 8))) | (u64)slot << (level * 8);
}

static __always_inline void laws_boundary(struct laws_cpu *cpu, u32 cost_before, u32 cost_after)
{
	u64 now = local_clock();
	unsigned int slot = laws_slot_at(cpu->context, laws_innermost(cpu->context));

	/* The clock can step back across a suspend. */
	if (likely((s64)(now - cpu->last) > 0))
		cpu->counts.slot[slot].time += now - cpu->last;
	cpu->counts.slot[slot].self += cpu->pending + cost_before;
	cpu->pending = cost_after;
	cpu->last = now;
}

static __always_inline void laws_enter(struct laws_cpu *cpu, enum laws_level level,
				       unsigned int slot, const struct laws_cost *cost)
{
	laws_boundary(cpu, cost->outside, cost->inside);
	laws_label(cpu, level, slot);
}

static __always_inline void laws_leave(struct laws_cpu *cpu, enum laws_level level)
{
	if (laws_slot_at(cpu->context, level)) {
		laws_boundary(cpu, 0, 0);
		laws_label(cpu, level, 0);
	}
}

/* These three are for hooks that have nothing else to do, and work in any context. */
static __always_inline void laws_begin(enum laws_level level, unsigned int slot,
				       const struct laws_cost *cost)
{
	unsigned long flags;

	laws_enter(laws_cpu_get(&flags), level, slot, cost);
	laws_cpu_put(flags);
}

static __always_inline void laws_end(enum laws_level level)
{
	unsigned long flags;

	laws_leave(laws_cpu_get(&flags), level);
	laws_cpu_put(flags);
}

static __always_inline void laws_pass(const struct laws_cost *cost)
{
	this_cpu_add(laws_cpu.pending, cost->pass);
}

/* The slot of a task that is in no call. */
static __always_inline unsigned int laws_task_slot(const struct task_struct *task)
{
	if (!task->pid)
		return LAWS_SLOT(LAWS_STATE_IDLE, 0);
	if (!(task->flags & PF_KTHREAD))
		return LAWS_SLOT(LAWS_STATE_APP, 0);
	/* NAPI threads raise no softirq events. A user cannot rename a kernel thread. */
	if (!__builtin_memcmp(task->comm, "napi/", 5) ||
	    !__builtin_memcmp(task->comm, "backlog_", 8))
		return LAWS_SLOT_NAPI;
	return LAWS_SLOT(LAWS_STATE_KERNEL, 0);
}

struct laws_cpu_totals {
	u64 watched_ns;
	struct laws_counts counts;
};

struct laws_snapshot {
	u64 time_ns;
	u64 watched_ns;
	u64 lost_probes;
	struct laws_cpu_totals cpu[]; /* nr_cpu_ids of them */
};

/* The caller serialises these. */
void laws_ledger_prepare(void);
int laws_ledger_start(void);
void laws_ledger_stop(void);
struct laws_snapshot *laws_ledger_read(void);

#endif /* LAWS_LEDGER_H */
