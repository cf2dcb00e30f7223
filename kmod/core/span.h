/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Spans for kretprobed calls that can nest or run in any context, as RDMA verbs do. Such a span
 * borrows the current level, and its kretprobe instance remembers the slot to restore.
 */
#ifndef LAWS_SPAN_H
#define LAWS_SPAN_H

#include "core/hooks.h"
#include "core/ledger.h"

/* The private data of the kretprobe instance must start with this structure. */
struct laws_span {
	u8 level;
	u8 outer; /* the slot that the level had before */
};

/* Returns the current state, with unclassified and non-TCP receive work reported as net_rx. */
static __always_inline enum laws_state laws_current_state(void)
{
	unsigned int slot = laws_current_slot(laws_context());

	if (slot == LAWS_SLOT_NAPI || LAWS_SLOT_STATE(slot) == LAWS_STATE_NOT_TCP)
		return LAWS_STATE_NET_RX;
	return LAWS_SLOT_STATE(slot);
}

/* An entry handler returns this for a call that it does not time. */
static __always_inline int laws_span_skip(void)
{
	laws_charge_hit(&laws_costs.probe);
	return LAWS_SKIP_EXIT;
}

static inline int laws_span_open(struct kretprobe_instance *instance, unsigned int state)
{
	struct laws_span *span = (struct laws_span *)instance->data;
	unsigned long flags;
	u64 context;

	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	span->level = max(laws_current_level(context), (enum laws_level)LAWS_LEVEL_WORK);
	span->outer = laws_slot_at(context, span->level);
	laws_enter(span->level, LAWS_SLOT(state, 0), &laws_costs.probe);
	local_irq_restore(flags);
	return LAWS_RUN_EXIT;
}

static inline int laws_span_close(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct laws_span *span = (struct laws_span *)instance->data;
	unsigned long flags;
	u64 context;

	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	laws_charge(laws_current_slot(context), laws_clock_delta(), laws_costs.probe.inside);
	/*
	 * The level is empty if the task's spans were lost at a context switch. The outer span was
	 * then lost too, so do not restore it.
	 */
	if (laws_slot_at(context, span->level))
		laws_set_slot(context, span->level, span->outer);
	local_irq_restore(flags);
	return 0;
}

/*
 * If the innermost span is in state @from, changes it to @to, including the time since the last
 * transition. Returns whether it did.
 */
static inline bool laws_span_relabel(enum laws_state from, enum laws_state to)
{
	unsigned long flags;
	u64 context;
	bool found;

	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	found = laws_current_slot(context) == LAWS_SLOT(from, 0);
	if (found)
		laws_set_slot(context, laws_current_level(context), LAWS_SLOT(to, 0));
	local_irq_restore(flags);
	return found;
}

#endif /* LAWS_SPAN_H */
