/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ledger. Each CPU is in exactly one state, and each boundary reads the clock once and
 * charges the time since the last one to the state being left, so the states add up to elapsed
 * time whatever events are lost.
 *
 * A CPU's ledger is touched only on that CPU, with interrupts off or by a this_cpu operation;
 * readers send an IPI. No hook allocates, wakes a task or prints, and only rows.c takes locks.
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

/* Readers see these as parts of net_rx. */
#define LAWS_STATE_NOT_TCP __LAWS_STATE_MAX
#define LAWS_STATE_SPIN (__LAWS_STATE_MAX + 1)

/* Time is kept by slot: a state, and whether the work was for local traffic. 0 means "none". */
#define LAWS_SLOT(state, local) (2 * (state) + (local))
#define LAWS_SLOT_STATE(slot) ((slot) >> 1)
#define LAWS_SLOT_IS_LOCAL(slot) ((slot)&1)
#define LAWS_NR_SLOTS LAWS_SLOT(LAWS_STATE_SPIN + 1, 0)
/* NAPI before its first packet shows whose work it is. Readers see it as net_rx. */
#define LAWS_SLOT_NAPI 1

/*
 * What can be in progress on a CPU at once, outermost first. Each level has a byte of the
 * context word, and the highest byte in use is the current slot. Unlike with a stack, an exit
 * whose entry came before the hooks did finds its level empty and does no harm.
 */
enum laws_level {
	LAWS_LEVEL_TASK, /* never empty */
	LAWS_LEVEL_JOB,	 /* what a task does outside TCP calls: verbs, tap, busy polling */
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
	struct laws_cost event; /* two tracepoints */
	struct laws_cost call;	/* ftrace and a tracepoint */
	struct laws_cost probe; /* a kretprobe */
	u32 task_switch;	/* without the clock; charged to the task that leaves */
	u32 clock;
	u32 own_switch;		    /* a whole one, while owners are watched */
	u32 own_socket, own_packet; /* finding the owner of each */
};

struct laws_slot {
	u64 time;
	u64 self; /* in the unit of struct laws_cost */
};

struct laws_counts {
	struct laws_slot slot[LAWS_NR_SLOTS];
	u64 counter[__LAWS_C_MAX];
	u64 sizes[2][LAWS_SIZES]; /* of receive calls, then of send calls */
};

struct laws_cpu {
	u64 context;
	u64 last; /* local_clock() at the latest boundary */
	/* Where time and bytes go: &counts, unless owners are watched. See accounts.c. */
	struct laws_counts __percpu *account;
	/* Hooks write whenever they are attached; ledger.c decides what of it counts. */
	struct laws_counts counts;
};

DECLARE_PER_CPU_ALIGNED(struct laws_cpu, laws_cpu);
extern struct laws_costs laws_costs;

/* These work in any context. */
#define laws_context() this_cpu_read(laws_cpu.context)
#define laws_account() this_cpu_read(laws_cpu.account)
#define laws_count(id, n) this_cpu_add(laws_cpu.counts.counter[id], n) /* for the host */

/* For the current owner too. */
static __always_inline void laws_credit(enum laws_counter id, u64 n)
{
	struct laws_counts __percpu *account = laws_account();

	this_cpu_add(account->counter[id], n);
}

static __always_inline unsigned int laws_slot_at(u64 context, enum laws_level level)
{
	return (u8)(context >> (level * 8));
}

static __always_inline enum laws_level laws_innermost(u64 context)
{
	return (fls64(context) - 1U) / 8;
}

static __always_inline unsigned int laws_current_slot(u64 context)
{
	return laws_slot_at(context, laws_innermost(context));
}

static __always_inline bool laws_in_call(void)
{
	return laws_slot_at(laws_context(), LAWS_LEVEL_CALL);
}

static __always_inline void laws_charge_self(u32 self)
{
	struct laws_counts __percpu *account = laws_account();

	this_cpu_add(account->slot[laws_current_slot(laws_context())].self, self);
}

static __always_inline void laws_pass(const struct laws_cost *cost)
{
	laws_charge_self(cost->pass);
}

/* These need interrupts off. Reading the clock comes first, so little is live across that call. */
static __always_inline u64 laws_lap(void)
{
	u64 now = local_clock();
	s64 elapsed = now - __this_cpu_read(laws_cpu.last);

	__this_cpu_write(laws_cpu.last, now);
	/* The clock can step back across a suspend. */
	return likely(elapsed >= 0) ? elapsed : 0;
}

static __always_inline void laws_use_account(struct laws_counts __percpu *account)
{
	this_cpu_ptr(&laws_cpu)->account = account;
}

static __always_inline void laws_charge(unsigned int slot, u64 time, u32 self)
{
	struct laws_slot __percpu *to = __this_cpu_read(laws_cpu.account)->slot + slot;

	__this_cpu_add(to->time, time);
	__this_cpu_add(to->self, self);
}

/* Changes a level's slot without a boundary: the open interval goes to the new slot too. */
static __always_inline void laws_label(u64 context, enum laws_level level, unsigned int slot)
{
	__this_cpu_write(laws_cpu.context,
			 (context & ~(0xffULL << (level * 8))) | (u64)slot << (level * 8));
}

/* Returns the slot that the level had, which is 0 unless an exit went unseen. */
static __always_inline unsigned int laws_enter(enum laws_level level, unsigned int slot,
					       const struct laws_cost *cost)
{
	u64 time = laws_lap();
	u64 context = __this_cpu_read(laws_cpu.context);

	laws_charge(laws_current_slot(context), time, cost->outside);
	laws_label(context, level, slot);
	return laws_slot_at(context, level);
}

static __always_inline void laws_leave(enum laws_level level, const struct laws_cost *cost)
{
	u64 time = laws_lap();
	u64 context = __this_cpu_read(laws_cpu.context);
	unsigned int slot = laws_slot_at(context, level);

	if (unlikely(!slot))
		slot = laws_current_slot(context);
	laws_charge(slot, time, cost->inside);
	laws_label(context, level, 0);
}

/* The same two, for any context. */
static __always_inline unsigned int laws_begin(enum laws_level level, unsigned int slot,
					       const struct laws_cost *cost)
{
	unsigned long flags;
	unsigned int was;

	local_irq_save(flags);
	was = laws_enter(level, slot, cost);
	local_irq_restore(flags);
	return was;
}

static __always_inline void laws_end(enum laws_level level, const struct laws_cost *cost)
{
	unsigned long flags;

	local_irq_save(flags);
	laws_leave(level, cost);
	local_irq_restore(flags);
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
	u32 detail;
	struct laws_row_list *rows;   /* NULL unless asked for */
	unsigned int nr_states;	      /* ids below this exist */
	struct laws_cpu_totals cpu[]; /* nr_cpu_ids of them */
};

/* The caller serialises these. */
void laws_ledger_prepare(void);
int laws_ledger_start(void);
void laws_ledger_stop(void);
struct laws_snapshot *laws_ledger_read(bool with_rows);
void laws_ledger_settle(void);

void laws_snapshot_free(struct laws_snapshot *snap);

/* Adds what hooks wrote to this CPU's totals. False if it is stopped, and that does not count. */
bool laws_ledger_enter(const struct laws_counts *counts);

static inline void laws_add_words(u64 *sum, const u64 *more, size_t count)
{
	/* Most are zero, and a sum may be in another CPU's cache. */
	while (count--)
		if (more[count])
			sum[count] += more[count];
}

static inline void laws_add_counts(struct laws_counts *sum, const struct laws_counts *more)
{
	laws_add_words((u64 *)sum, (const u64 *)more, sizeof(*sum) / sizeof(u64));
}

#endif /* LAWS_LEDGER_H */
