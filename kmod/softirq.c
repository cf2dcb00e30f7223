// SPDX-License-Identifier: GPL-2.0-only
/* Softirqs, the packets that NAPI hands up, and hard interrupts. */
#include <linux/interrupt.h>
#include <linux/netdevice.h>
#include <linux/skbuff.h>
#include <trace/events/irq.h>
#include <trace/events/napi.h>
#include <trace/events/net.h>

#include "calibrate.h"
#include "hooks.h"
#include "ledger.h"

/* The last NAPI on this CPU's list when the current interrupt handler began. Only compared. */
static DEFINE_PER_CPU(const struct list_head *, last_napi);

/* An interrupt has scheduled a NIC's NAPI, whose poll has yet to finish. */
static DEFINE_PER_CPU(bool, nic_waiting);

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
	laws_end(LAWS_LEVEL_SOFTIRQ, &laws_costs.event);
}

/* Replaces LAWS_SLOT_NAPI. An interrupt leaves the context as it found it, so none need wait. */
static __always_inline void name_napi(enum laws_level level, unsigned int slot)
{
	this_cpu_add(laws_cpu.context, (u64)(slot - LAWS_SLOT_NAPI) << (level * 8));
}

static noinline void change_slot(enum laws_level level, unsigned int slot)
{
	laws_begin(level, slot, &laws_costs.event);
}

/* A Soft-RoCE packet takes over NAPI's span, until the next packet. */
static __always_inline bool after_soft_roce(enum laws_level level, unsigned int slot)
{
	return slot == LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0) &&
	       (level == LAWS_LEVEL_SOFTIRQ || level == LAWS_LEVEL_TASK);
}

/*
 * Loopback shares its NAPI with RPS and veth, so only a packet can say whose work this is. The
 * clock is read only when one kind of packet follows the other.
 */
static void on_packet(void *data, struct sk_buff *skb)
{
	unsigned int slot = LAWS_SLOT(LAWS_STATE_NET_RX, !!(skb->dev->flags & IFF_LOOPBACK));
	u64 context = laws_context();
	enum laws_level level = laws_innermost(context);
	unsigned int was = laws_slot_at(context, level);

	if (was == LAWS_SLOT_NAPI)
		name_napi(level, slot);
	else if (unlikely(was == (slot ^ 1) || after_soft_roce(level, was)))
		change_slot(level, slot);
	laws_count(LAWS_C_RX_PACKETS, 1);
	laws_pass(&laws_costs.event);
}

/*
 * One softirq can run several polls, and a NIC's may show its first packet late or never. This
 * fires after each poll, and keeps a NIC's from being taken for the loopback work beside it.
 */
static void on_poll_end(void *data, struct napi_struct *napi, int work, int budget)
{
	if (napi->dev || this_cpu_read(nic_waiting)) {
		u64 context = laws_context();
		enum laws_level level = laws_innermost(context);
		unsigned int was = laws_slot_at(context, level);

		if (napi->dev && was == LAWS_SLOT_NAPI)
			name_napi(level, LAWS_SLOT(LAWS_STATE_NET_RX, 0));
		else if (was == LAWS_SLOT(LAWS_STATE_NET_RX, 1))
			change_slot(level, LAWS_SLOT(LAWS_STATE_NET_RX, 0));
		if (napi->dev)
			this_cpu_write(nic_waiting, work >= budget);
	}
	laws_pass(&laws_costs.event);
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
	u64 context;

	/* They are off already, unless the handler is at fault. */
	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	if (laws_slot_at(context, LAWS_LEVEL_IRQ) &&
	    this_cpu_ptr(&softnet_data)->poll_list.prev != __this_cpu_read(last_napi)) {
		laws_label(context, LAWS_LEVEL_IRQ, LAWS_SLOT(LAWS_STATE_NET_IRQ, 0));
		__this_cpu_write(nic_waiting, true);
	}
	laws_leave(LAWS_LEVEL_IRQ, &laws_costs.event);
	local_irq_restore(flags);
}

struct laws_hook laws_softirq_hooks[] = {
	LAWS_TRACEPOINT(softirq_exit, on_softirq_exit, LAWS_REQUIRED),
	LAWS_TRACEPOINT(softirq_entry, on_softirq_entry, LAWS_REQUIRED | LAWS_PAIRED),
	LAWS_TRACEPOINT(netif_receive_skb, on_packet, LAWS_REQUIRED),
	LAWS_TRACEPOINT(napi_poll, on_poll_end, 0),
	LAWS_TRACEPOINT(irq_handler_exit, on_irq_exit, 0),
	LAWS_TRACEPOINT(irq_handler_entry, on_irq_entry, LAWS_PAIRED),
	{},
};

void laws_drill_event(struct socket *sock)
{
	laws_as_tracepoint(laws_opaque(on_softirq_entry)(NULL, NET_TX_SOFTIRQ));
	laws_as_tracepoint(laws_opaque(on_softirq_exit)(NULL, NET_TX_SOFTIRQ));
}
