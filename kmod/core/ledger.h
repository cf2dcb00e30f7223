/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ledger is the per-CPU record of where time went.
 *
 * Each CPU is in exactly one state. At each state transition a hook reads the clock once and
 * charges the time since the previous transition to the state being left. The states therefore add
 * up to elapsed time even when events are lost. A span is the stretch between the hook that enters
 * a state and the hook that leaves it.
 *
 * A CPU's ledger is accessed only on that CPU: accounts with interrupts off, and the rest either so
 * or by a this_cpu operation.
 * Readers send an IPI. No hook allocates memory, wakes a task or prints, and only the hooks in
 * owners/ take locks, when they meet a new owner or run out of accounts.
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

/* These two states are internal. User space sees their time as part of net_rx. */
#define LAWS_STATE_NOT_TCP __LAWS_STATE_MAX
#define LAWS_STATE_SPIN (__LAWS_STATE_MAX + 1)

/*
 * Time is kept per slot. A slot is a state plus one bit that says whether the work was for local
 * traffic, which has both ends on this host. Slot 0 means "no span".
 */
#define LAWS_SLOT(state, local) (2 * (state) + (local))
#define LAWS_SLOT_STATE(slot) ((slot) >> 1)
#define LAWS_SLOT_IS_LOCAL(slot) ((slot)&1)
/*
 * cryptd serves both IPsec and disks. A request has this slot until its completion shows whose it is.
 * User space sees what is left in it as part of the kernel state.
 */
#define LAWS_SLOT_CRYPTD LAWS_SLOT(LAWS_STATE_SPIN + 1, 0)
#define LAWS_NR_SLOTS (LAWS_SLOT_CRYPTD + 1)
/*
 * This is the slot of a NAPI poll until its first packet has been classified. User space sees it as
 * part of net_rx.
 */
#define LAWS_SLOT_NAPI 1
/* This is the slot of perf's sampling timer. User space sees it as part of the kernel state. */
#define LAWS_SLOT_PROFILER LAWS_SLOT(LAWS_STATE_KERNEL, 1)

/*
 * The nesting levels that can be active on a CPU at once, outermost first. Each level has one byte
 * of laws_cpu.context, and the highest nonzero byte is the current slot.
 *
 * Fixed levels are safer than a stack: an exit whose entry happened before the hooks were attached
 * finds its level empty and changes nothing.
 */
enum laws_level {
	LAWS_LEVEL_TASK, /* the task itself; this level is never empty */
	LAWS_LEVEL_WORK, /* a task's work outside socket calls: verbs, tap, busy polling */
	LAWS_LEVEL_CALL, /* a call on a TCP or UDP socket */
	LAWS_LEVEL_SOFTIRQ,
	LAWS_LEVEL_CALLBACK, /* a timer or tasklet */
	LAWS_LEVEL_IRQ,
	LAWS_LEVEL_IRQ_CALLBACK, /* a timer that runs in a hard interrupt */
};

/* Hook costs are fixed-point numbers in units of 1/16 ns. calibrate.c measures them. */
#define LAWS_COST_SHIFT 4

struct laws_cost {
	u32 outside; /* the part of an entry and exit pair that falls outside the span */
	u32 inside;  /* the part that falls between their two clock readings */
	u32 hit;     /* the cost of a hook that fires but changes no state */
};

struct laws_costs {
	struct laws_cost event; /* a span between two tracepoints */
	struct laws_cost call;	/* a span from an ftrace callback to a tracepoint */
	struct laws_cost probe; /* a span under a kretprobe */
	u32 task_switch;	/* sched_switch without its clock reading; the outgoing task pays */
	u32 clock;		/* one clock reading */
	u32 owner_switch;	/* all of sched_switch, while owners are watched */
	u32 owner_socket, owner_packet;	 /* the owner lookup for one call, and for one packet */
	u32 eviction;			 /* emptying an account to make room for another */
	u32 callback_lookup, irq_lookup; /* finding whether a function, or an IRQ, is a NIC's */
};

struct laws_slot {
	u64 time;      /* in nanoseconds */
	u64 hook_cost; /* the hooks' own part of that time, in 1/16 ns */
};

/*
 * Everything that hooks count. All members must be u64, because laws_add_counts() adds them as one
 * array.
 */
struct laws_counts {
	struct laws_slot slot[LAWS_NR_SLOTS];
	u64 counter[__LAWS_C_MAX];
	u64 sizes[2][LAWS_SIZES]; /* histograms of call sizes: [0] is receive, [1] is send */
};

static __always_inline void laws_move_slot(struct laws_counts *counts, unsigned int from,
					   unsigned int to)
{
	counts->slot[to].time += counts->slot[from].time;
	counts->slot[to].hook_cost += counts->slot[from].hook_cost;
	counts->slot[from] = (struct laws_slot){};
}

struct laws_cpu {
	union {
		u64 context; /* the slot of each enum laws_level, one byte each */
		u8 context_bytes[sizeof(u64)];
	};
	u64 last;      /* local_clock() at the latest transition */
	u64 hook_cost; /* of the hooks since then; it is charged together with that time */
	/*
	 * The account that is being charged. It is &counts unless owners are watched; see
	 * owners/accounts.h.
	 */
	struct laws_counts *account;
	/* The account of a send that may yet prove local. It is cleared when accounts are emptied. */
	struct laws_counts *unsettled;
	u64 excluded_since; /* the start of a softirq that core/excluded.h is timing, or 0 */
	/*
	 * Hooks write here whenever they are attached. ledger.c discards what they wrote while the
	 * ledger was stopped.
	 */
	struct laws_counts counts;
};

DECLARE_PER_CPU_ALIGNED(struct laws_cpu, laws_cpu);
extern struct laws_costs laws_costs;

#define LAWS_LEVEL_BYTE(level) \
	laws_cpu.context_bytes[IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? 7 - (level) : (level)]

/* The helpers from here to laws_charge_hit() work in any context. */
#define laws_context() this_cpu_read(laws_cpu.context)
#define laws_open_slot(level) this_cpu_read(LAWS_LEVEL_BYTE(level)) /* 0 if there is no span */
#define laws_count_host(id, n) this_cpu_add(laws_cpu.counts.counter[id], n) /* never for an owner */

/* Adds to a counter of the host and, while owners are watched, of the current owner. */
static __always_inline void laws_count_owner(enum laws_counter id, u64 n)
{
	unsigned long flags;

	local_irq_save(flags);
	__this_cpu_read(laws_cpu.account)->counter[id] += n;
	local_irq_restore(flags);
}

static __always_inline unsigned int laws_slot_at(u64 context, enum laws_level level)
{
	return (u8)(context >> (level * 8));
}

static __always_inline enum laws_level laws_current_level(u64 context)
{
	return __fls(context) / 8;
}

static __always_inline unsigned int laws_current_slot(u64 context)
{
	return (u8)(context >> (__fls(context) & 56));
}

static __always_inline bool laws_slot_is_rdma(unsigned int slot)
{
	return LAWS_SLOT_STATE(slot) >= LAWS_STATE_RDMA_POST &&
	       LAWS_SLOT_STATE(slot) <= LAWS_STATE_RDMA_SOFT;
}

static __always_inline bool laws_in_call(void)
{
	return laws_open_slot(LAWS_LEVEL_CALL);
}

static __always_inline void laws_charge_hook_cost(u32 hook_cost)
{
	this_cpu_add(laws_cpu.hook_cost, hook_cost);
}

/* Records the cost of a hook that fired without changing the state. */
static __always_inline void laws_charge_hit(const struct laws_cost *cost)
{
	laws_charge_hook_cost(cost->hit);
}

/*
 * ftrace is not calibrated on every kernel, so use the similar cost of a tracepoint's transition.
 */
static __always_inline void laws_charge_ftrace_hit(void)
{
	laws_charge_hook_cost(laws_costs.event.outside);
}

/*
 * The helpers from here to laws_leave_slot() need interrupts off.
 *
 * This one returns the time since the last transition and starts a new interval. Call it first, so
 * that few registers are live across local_clock().
 */
static __always_inline u64 laws_clock_delta(void)
{
	u64 now = local_clock();
	s64 elapsed = now - __this_cpu_read(laws_cpu.last);

	__this_cpu_write(laws_cpu.last, now);
	/* The clock can step backwards across a suspend. */
	if (unlikely(elapsed < 0)) {
		elapsed = 0;
		/* A branch that is never taken is cheaper than a conditional move. */
		OPTIMIZER_HIDE_VAR(elapsed);
	}
	return elapsed;
}

static __always_inline struct laws_counts *laws_account(void)
{
	return __this_cpu_read(laws_cpu.account);
}

static __always_inline void laws_set_account(struct laws_counts *account)
{
	__this_cpu_write(laws_cpu.account, account);
}

static __always_inline void laws_charge(unsigned long slot, u64 time, u32 hook_cost)
{
	struct laws_slot *to = laws_account()->slot + slot;

	to->time += time;
	to->hook_cost += hook_cost + __this_cpu_read(laws_cpu.hook_cost);
	__this_cpu_write(laws_cpu.hook_cost, 0);
}

/*
 * Changes a level's slot without reading the clock, so the time since the last transition also goes
 * to the new slot.
 */
static __always_inline void laws_set_slot(u64 context, enum laws_level level, unsigned int slot)
{
	if (__builtin_constant_p(level))
		__this_cpu_write(LAWS_LEVEL_BYTE(level), slot);
	else
		__this_cpu_write(laws_cpu.context,
				 (context & ~(0xffULL << (level * 8))) | (u64)slot << (level * 8));
}

/* Opens a span. Returns the level's previous slot, which is 0 unless an exit was missed. */
static __always_inline unsigned int laws_enter(enum laws_level level, unsigned int slot,
					       const struct laws_cost *cost)
{
	u64 time = laws_clock_delta();
	u64 context = __this_cpu_read(laws_cpu.context);

	laws_set_slot(context, level, slot);
	/* A call nearly always begins with no span open. */
	if (level == LAWS_LEVEL_CALL && likely(context <= U8_MAX)) {
		laws_charge(context, time, cost->outside);
		return 0;
	}
	laws_charge(laws_current_slot(context), time, cost->outside);
	return laws_slot_at(context, level);
}

/* Closes the span at @level. If there is none, the time goes to the current slot. */
static __always_inline void laws_leave(enum laws_level level, const struct laws_cost *cost)
{
	u64 time = laws_clock_delta();
	unsigned long slot = __this_cpu_read(LAWS_LEVEL_BYTE(level));

	if (unlikely(!slot))
		slot = laws_current_slot(__this_cpu_read(laws_cpu.context));
	laws_charge(slot, time, cost->inside);
	__this_cpu_write(LAWS_LEVEL_BYTE(level), 0);
}

/* This is cheaper than laws_leave(), for a caller that knows the span at @level to be @slot. */
static __always_inline void laws_leave_slot(enum laws_level level, unsigned int slot,
					    const struct laws_cost *cost)
{
	laws_charge(slot, laws_clock_delta(), cost->inside);
	__this_cpu_write(LAWS_LEVEL_BYTE(level), 0);
}

/* These two wrap laws_enter() and laws_leave() for callers that may have interrupts on. */
static __always_inline unsigned int laws_enter_irqsave(enum laws_level level, unsigned int slot,
						       const struct laws_cost *cost)
{
	unsigned long flags;
	unsigned int previous;

	local_irq_save(flags);
	previous = laws_enter(level, slot, cost);
	local_irq_restore(flags);
	return previous;
}

static __always_inline void laws_leave_irqsave(enum laws_level level, const struct laws_cost *cost)
{
	unsigned long flags;

	local_irq_save(flags);
	laws_leave(level, cost);
	local_irq_restore(flags);
}

/*
 * The pids of the threads that handle NICs' interrupts, as on PREEMPT_RT. The hard interrupt sets a
 * thread's entry just before it wakes the thread.
 */
#define LAWS_NIC_THREADS 4096
extern pid_t laws_nic_threads[LAWS_NIC_THREADS];

static __always_inline pid_t *laws_nic_thread_entry(const struct task_struct *task)
{
	return &laws_nic_threads[(u32)task->pid % LAWS_NIC_THREADS];
}

/* Returns the slot of a task that has no open span. */
static __always_inline unsigned int laws_task_slot(const struct task_struct *task)
{
	if (!task->pid)
		return LAWS_SLOT(LAWS_STATE_IDLE, 0);
	if (!(task->flags & PF_KTHREAD))
		return LAWS_SLOT(LAWS_STATE_APP, 0);
	/*
	 * NAPI and XDP cpumap threads raise no softirq events, so they are recognised by name. That
	 * is reliable because user space cannot rename a kernel thread.
	 */
	if (!__builtin_memcmp(task->comm, "napi/", 5) ||
	    !__builtin_memcmp(task->comm, "backlog_", 8) ||
	    !__builtin_memcmp(task->comm, "cpumap/", 7))
		return LAWS_SLOT_NAPI;
	if (!__builtin_memcmp(task->comm, "irq/", 4) &&
	    READ_ONCE(*laws_nic_thread_entry(task)) == task->pid)
		return LAWS_SLOT(LAWS_STATE_NET_IRQ, 0);
	return LAWS_SLOT(LAWS_STATE_KERNEL, 0);
}

struct laws_cpu_totals {
	u64 watched_ns;
	struct laws_counts counts;
};

/* A consistent copy of every CPU's totals, from which one dump is answered. */
struct laws_snapshot {
	u64 time_ns;
	u64 watched_ns;
	u64 lost_probes;
	u32 detail;
	struct laws_row_list *rows;   /* NULL unless the reader watches owners */
	u32 states;		      /* a bit for each state that is reported */
	struct laws_cpu_totals cpu[]; /* nr_cpu_ids entries */
};

/* Call laws_ledger_prepare() while no hook can count, and the others under laws_status_mutex. */
void laws_ledger_prepare(void);
int laws_ledger_start(void);
void laws_ledger_stop(void);
struct laws_snapshot *laws_ledger_read(bool with_rows);
void laws_ledger_flush(void);

/*
 * Flushes include the owners' accounts from the first of these calls to the second. No hook may
 * select an account outside that time. Call them under laws_status_mutex.
 */
void laws_ledger_use_accounts(void);
void laws_ledger_leave_accounts(void);

void laws_snapshot_free(struct laws_snapshot *snap);

/* Returns whether what this CPU counts now will be kept. Call with interrupts off. */
bool laws_ledger_is_running(void);

static inline void laws_add_words(u64 *sum, const u64 *delta, size_t count)
{
	/* Skip zeros: most words are zero, and @sum may be in another CPU's cache. */
	while (count--)
		if (delta[count])
			sum[count] += delta[count];
}

static inline void laws_add_counts(struct laws_counts *sum, const struct laws_counts *delta)
{
	laws_add_words((u64 *)sum, (const u64 *)delta, sizeof(*sum) / sizeof(u64));
}

#endif /* LAWS_LEDGER_H */
