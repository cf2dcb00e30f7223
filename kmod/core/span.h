/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For calls that nest, or are made in any context, as RDMA's are. Such a span takes over whichever
 * level is innermost, and its kretprobe instance remembers what to put back.
 */
#ifndef LAWS_SPAN_H
#define LAWS_SPAN_H

#include "core/hooks.h"
#include "core/ledger.h"

/* What an entry handler returns. */
#define FOLLOW 0
#define DECLINE 1

/* An instance's data starts with this. */
struct span {
	u8 level;
	u8 outer;
};

static __always_inline enum laws_state laws_state_now(void)
{
	unsigned int slot = laws_current_slot(laws_context());

	if (slot == LAWS_SLOT_NAPI || LAWS_SLOT_STATE(slot) == LAWS_STATE_NOT_TCP)
		return LAWS_STATE_NET_RX;
	return LAWS_SLOT_STATE(slot);
}

static __always_inline int span_decline(void)
{
	laws_pass(&laws_costs.probe);
	return DECLINE;
}

static inline int span_open(struct kretprobe_instance *instance, unsigned int state)
{
	struct span *span = (struct span *)instance->data;
	unsigned long flags;
	u64 context;

	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	span->level = max(laws_innermost(context), (enum laws_level)LAWS_LEVEL_JOB);
	span->outer = laws_slot_at(context, span->level);
	laws_enter(span->level, LAWS_SLOT(state, 0), &laws_costs.probe);
	local_irq_restore(flags);
	return FOLLOW;
}

static inline int span_close(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct span *span = (struct span *)instance->data;
	unsigned long flags;
	u64 context;

	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	laws_charge(laws_current_slot(context), laws_lap(), laws_costs.probe.inside);
	/* If the task's spans were lost at a switch, the outer ones are gone as well. */
	if (laws_slot_at(context, span->level))
		laws_label(context, span->level, span->outer);
	local_irq_restore(flags);
	return 0;
}

/* If the innermost span is in state @from, all of it since the last boundary becomes @to's. */
static inline bool span_take_over(enum laws_state from, enum laws_state to)
{
	unsigned long flags;
	u64 context;
	bool found;

	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	found = laws_current_slot(context) == LAWS_SLOT(from, 0);
	if (found)
		laws_label(context, laws_innermost(context), LAWS_SLOT(to, 0));
	local_irq_restore(flags);
	return found;
}

#endif /* LAWS_SPAN_H */
