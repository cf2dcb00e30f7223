// SPDX-License-Identifier: GPL-2.0-only
/* Times softirqs and hard interrupt handlers. */
#include <linux/interrupt.h>
#include <linux/netdevice.h>
#include <trace/events/irq.h>

#include "core/calibrate.h"
#include "core/hooks.h"
#include "core/ledger.h"
#include "owners/owners.h"
#include "probes/nics.h"
#include "probes/packets.h"

/*
 * The tail of this CPU's NAPI poll list when the current interrupt handler began. It is only
 * compared, never dereferenced.
 */
static DEFINE_PER_CPU(const struct list_head *, last_napi);

static void on_softirq_entry(void *data, unsigned int vector)
{
	unsigned int slot = LAWS_SLOT(LAWS_STATE_KERNEL, 0);
	unsigned long flags;

	if (vector == NET_RX_SOFTIRQ)
		slot = LAWS_SLOT_NAPI;
	else if (vector == NET_TX_SOFTIRQ)
		slot = LAWS_SLOT(LAWS_STATE_NET_TX, 0);
	local_irq_save(flags);
	laws_enter(LAWS_LEVEL_SOFTIRQ, slot, &laws_costs.event);
	if (laws_owners_watched())
		laws_owner_set_shared();
	local_irq_restore(flags);
}

static void on_softirq_exit(void *data, unsigned int vector)
{
	unsigned long flags;

	local_irq_save(flags);
	laws_leave(LAWS_LEVEL_SOFTIRQ, &laws_costs.event);
	if (laws_owners_watched())
		laws_owner_restore_task();
	local_irq_restore(flags);
}

static void on_irq_entry(void *data, int irq, struct irqaction *action)
{
	this_cpu_write(last_napi, this_cpu_ptr(&softnet_data)->poll_list.prev);
	laws_enter_irqsave(LAWS_LEVEL_IRQ, LAWS_SLOT(LAWS_STATE_KERNEL, 0), &laws_costs.event);
}

/* A handler that scheduled NAPI on this CPU is a NIC's, which saves looking it up. */
static bool handled_nic_irq(int irq, const struct irqaction *action, int ret)
{
	if (this_cpu_ptr(&softnet_data)->poll_list.prev != __this_cpu_read(last_napi)) {
		__this_cpu_write(laws_nic_poll_pending, true);
		return true;
	}
	/* On a shared line, a NIC's handler also runs for the other devices' interrupts. */
	if (ret == IRQ_NONE && action->flags & IRQF_SHARED)
		return false;
	return laws_is_nic_irq(irq, action);
}

static void on_irq_exit(void *data, int irq, struct irqaction *action, int ret)
{
	struct laws_counts __percpu *interrupted;
	unsigned long flags;
	u64 context;

	/* Interrupts are already off, unless a buggy handler enabled them. */
	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	interrupted = laws_account();
	if (laws_slot_at(context, LAWS_LEVEL_IRQ) && handled_nic_irq(irq, action, ret)) {
		laws_set_slot(context, LAWS_LEVEL_IRQ, LAWS_SLOT(LAWS_STATE_NET_IRQ, 0));
		if (laws_owners_watched())
			laws_set_account(laws_shared_account);
	}
	laws_leave(LAWS_LEVEL_IRQ, &laws_costs.event);
	laws_set_account(interrupted);
	local_irq_restore(flags);
}

struct laws_hook laws_softirq_hooks[] = {
	LAWS_TRACEPOINT(softirq_exit, on_softirq_exit, LAWS_REQUIRED),
	LAWS_TRACEPOINT(softirq_entry, on_softirq_entry, LAWS_REQUIRED | LAWS_PAIRED),
	LAWS_TRACEPOINT(irq_handler_exit, on_irq_exit, 0),
	LAWS_TRACEPOINT(irq_handler_entry, on_irq_entry, LAWS_PAIRED),
	{},
};

void laws_bench_event(struct socket *sock)
{
	laws_as_tracepoint(laws_opaque(on_softirq_entry)(NULL, NET_TX_SOFTIRQ));
	laws_as_tracepoint(laws_opaque(on_softirq_exit)(NULL, NET_TX_SOFTIRQ));
}
