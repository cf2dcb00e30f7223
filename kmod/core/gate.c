// SPDX-License-Identifier: GPL-2.0-only
#include <linux/export.h>

#include "core/gate.h"

u32 laws_gate __read_mostly;
EXPORT_SYMBOL_GPL(laws_gate);

DEFINE_PER_CPU(u64, laws_gate_cost);
EXPORT_PER_CPU_SYMBOL_GPL(laws_gate_cost);

void laws_gate_open(void)
{
	static u32 openings;

	openings = openings + 1 ?: 1;
	/* A handler that finds it open must also see the tables that the watch has allocated. */
	smp_store_release(&laws_gate, openings);
}

void laws_gate_close(void)
{
	WRITE_ONCE(laws_gate, 0);
}

u64 laws_gate_cost_ns(void)
{
	unsigned int nr;
	u64 sum = 0;

	for_each_possible_cpu(nr)
		sum += READ_ONCE(per_cpu(laws_gate_cost, nr)) >> LAWS_COST_SHIFT;
	return sum;
}
