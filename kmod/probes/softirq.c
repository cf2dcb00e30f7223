// SPDX-License-Identifier: GPL-2.0-only
/* Times softirqs. */
#include <linux/interrupt.h>
#include <trace/events/irq.h>

#include "core/calibrate.h"
#include "core/excluded.h"
#include "core/hooks.h"
#include "core/ledger.h"
#include "owners/owners.h"

static void notrace on_softirq_entry(void *data, unsigned int vector)
{
	unsigned int slot = LAWS_SLOT_NAPI;
	unsigned long flags;

	if (vector != NET_RX_SOFTIRQ)
		slot = LAWS_SLOT(vector == NET_TX_SOFTIRQ ? LAWS_STATE_NET_TX : LAWS_STATE_KERNEL,
				 0);
	local_irq_save(flags);
	laws_enter(LAWS_LEVEL_SOFTIRQ, slot, &laws_costs.event);
	laws_excluded_softirq_entry();
	if (laws_owners_watched())
		laws_owner_set_shared();
	local_irq_restore(flags);
}

static void notrace on_softirq_exit(void *data, unsigned int vector)
{
	unsigned long flags;

	local_irq_save(flags);
	laws_leave(LAWS_LEVEL_SOFTIRQ, &laws_costs.event);
	laws_excluded_softirq_exit();
	if (laws_owners_watched())
		laws_owner_restore_task();
	local_irq_restore(flags);
}

struct laws_hook laws_softirq_hooks[] = {
	LAWS_TRACEPOINT(softirq_exit, on_softirq_exit, LAWS_REQUIRED),
	LAWS_TRACEPOINT(softirq_entry, on_softirq_entry, LAWS_REQUIRED | LAWS_PAIRED),
	{},
};

void laws_bench_event(struct socket *sock)
{
	laws_as_tracepoint(laws_opaque(on_softirq_entry)(NULL, NET_TX_SOFTIRQ));
	laws_as_tracepoint(laws_opaque(on_softirq_exit)(NULL, NET_TX_SOFTIRQ));
}
