/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The gate switches off the hooks that stay attached between watches, without patching any text.
 *
 * While it is closed, their handlers touch nothing but the count of their own cost. A handler must
 * check the gate and do its work without being preemptible in between, or inside a tracepoint, so
 * that laws_hooks_synchronize() waits for all handlers that found it open.
 */
#ifndef LAWS_GATE_H
#define LAWS_GATE_H

#include <linux/percpu.h>

#include "core/ledger.h"

/* This is 0 while the gate is closed, and has a new value each time that it opens. */
extern u32 laws_gate;
DECLARE_PER_CPU(u64, laws_gate_cost);

/* Returns the gate's value. If that is 0, @cost is recorded as the cost of this hit. */
static __always_inline u32 laws_gate_pass(const u32 *cost)
{
	/* Pairs with laws_gate_open(). */
	u32 gate = smp_load_acquire(&laws_gate);

	if (unlikely(!gate))
		this_cpu_add(laws_gate_cost, *cost);
	return gate;
}

/* The handler of a LAWS_GATED tracepoint must start with this, and return if it is true. */
static __always_inline bool laws_gate_is_closed(void)
{
	return !laws_gate_pass(&laws_costs.event.hit);
}

/* The caller serialises these two. */
void laws_gate_open(void);
void laws_gate_close(void);

/* Returns the estimated CPU time of all hits on the closed gate. */
u64 laws_gate_cost_ns(void);

#endif /* LAWS_GATE_H */
