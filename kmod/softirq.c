// SPDX-License-Identifier: GPL-2.0-only
/* Softirqs, the packets that NAPI hands up, and hard interrupts. */
#include <linux/interrupt.h>
#include <linux/netdevice.h>
#include <linux/skbuff.h>
#include <trace/events/irq.h>
#include <trace/events/net.h>

#include "calibrate.h"
#include "hooks.h"
#include "ledger.h"

/* The last NAPI on this CPU's list when the current interrupt handler began. Only compared. */
static DEFINE_PER_CPU(const struct list_head *, last_napi);

static void on_softirq_entry(void *data, unsigned int vector)
{
	unsigned int slot = LAWS_SLOT(LAWS_STATE_KERNEL, 0);

	if (vector == NET_RX_SOFTIRQ)
		slot = LAWS_SLOT_NAPI;
	else if (vector == NET_TX_SOFTIRQ)
		slot = LAWS_SLOT(LAWS_STATE_NET_TX, 0);
	laws_begin(LAWS_LEVEL_SOFTIRQ, slot, &laws_costs.event);
}

static void on_softirq_exit(void *data, unsigned int vector)
{
	laws_end(LAWS_LEVEL_SOFTIRQ);
}

/*
 * Loopback shares its NAPI with RPS and veth, so only a packet can say whose work this is. The
 * clock is read only when one kind of packet follows the other.
 */
static void on_packet(void *data, struct sk_buff *skb)
{
	unsigned int slot = LAWS_SLOT(LAWS_STATE_NET_RX, !!(skb->dev->flags & IFF_LOOPBACK));
	unsigned long flags;
	struct laws_cpu *cpu = laws_cpu_get(&flags);
	enum laws_level level = laws_innermost(cpu->context);
	unsigned int was = laws_slot_at(cpu->context, level);

	if (was == LAWS_SLOT_NAPI)
		laws_label(cpu, level, slot);
	else if (was == (slot ^ 1))
		laws_enter(cpu, level, slot, &(struct laws_cost){});
	cpu->counts.counter[LAWS_C_RX_PACKETS]++;
	cpu->pending += laws_costs.event.pass;
	laws_cpu_put(flags);
}

static void on_irq_entry(void *data, int irq, struct irqaction *action)
{
	this_cpu_write(last_napi, this_cpu_ptr(&softnet_data)->poll_list.prev);
	laws_begin(LAWS_LEVEL_IRQ, LAWS_SLOT(LAWS_STATE_KERNEL, 0), &laws_costs.event);
}

/* Nothing marks an interrupt as a NIC's, but only a NIC's handler schedules NAPI. */
static void on_irq_exit(void *data, int irq, struct irqaction *action, int ret)
{
	unsigned long flags;
	struct laws_cpu *cpu = laws_cpu_get(&flags);

	if (laws_slot_at(cpu->context, LAWS_LEVEL_IRQ) &&
	    this_cpu_ptr(&softnet_data)->poll_list.prev != __this_cpu_read(last_napi))
		laws_label(cpu, LAWS_LEVEL_IRQ, LAWS_SLOT(LAWS_STATE_NET_IRQ, 0));
	laws_leave(cpu, LAWS_LEVEL_IRQ);
	laws_cpu_put(flags);
}

struct laws_hook laws_softirq_hooks[] = {
	LAWS_TRACEPOINT(softirq_exit, on_softirq_exit, LAWS_REQUIRED),
	LAWS_TRACEPOINT(softirq_entry, on_softirq_entry, LAWS_REQUIRED | LAWS_PAIRED),
	LAWS_TRACEPOINT(netif_receive_skb, on_packet, LAWS_REQUIRED),
	LAWS_TRACEPOINT(irq_handler_exit, on_irq_exit, 0),
	LAWS_TRACEPOINT(irq_handler_entry, on_irq_entry, LAWS_PAIRED),
	{},
};

void laws_drill_event(struct socket *sock)
{
	laws_as_tracepoint(laws_opaque(on_softirq_entry)(NULL, NET_TX_SOFTIRQ));
	laws_as_tracepoint(laws_opaque(on_softirq_exit)(NULL, NET_TX_SOFTIRQ));
}
