// SPDX-License-Identifier: GPL-2.0-only
/* Times hard interrupt handlers. A NIC's count as net_irq, and the others as kernel time. */
#include <linux/interrupt.h>
#include <linux/netdevice.h>
#include <trace/events/irq.h>

#include "core/calibrate.h"
#include "core/span.h"
#include "probes/callbacks.h"
#include "probes/interrupts.h"
#include "probes/nics.h"
#include "probes/packets.h"

#define NIC_SLOT LAWS_SLOT(LAWS_STATE_NET_IRQ, 0)

/*
 * The tail of this CPU's NAPI poll list when the current interrupt handler began. It is only
 * compared, never dereferenced.
 */
static DEFINE_PER_CPU(const struct list_head *, last_napi);

/*
 * On arm64 these tracepoints also fire for pseudo-NMIs. Disabling interrupts does not keep those
 * out of the ledger or of another handler's span, so both hooks ignore them.
 */
static void on_irq_entry(void *data, int irq, struct irqaction *action)
{
	if (in_nmi())
		return;
	this_cpu_write(last_napi, this_cpu_ptr(&softnet_data)->poll_list.prev);
	laws_enter_irqsave(LAWS_LEVEL_IRQ, LAWS_SLOT(LAWS_STATE_KERNEL, 0), &laws_costs.event);
}

static bool belongs_to_nic(int irq, const struct irqaction *action)
{
	return laws_is_nic_irq(irq, action) ||
	       laws_callback_state(action->thread_fn ?: action->handler) == LAWS_STATE_NET_IRQ;
}

/* The entry changes only when two threads collide, so its cache line is normally only read. */
static void mark_thread(const struct task_struct *thread, bool is_nic)
{
	pid_t *entry = laws_nic_thread_entry(thread);

	if ((READ_ONCE(*entry) == thread->pid) != is_nic)
		WRITE_ONCE(*entry, is_nic ? thread->pid : 0);
}

static bool handled_nic_irq(int irq, const struct irqaction *action, int ret)
{
	bool is_nic;

	/* A handler that scheduled NAPI on this CPU is a NIC's, which saves looking it up. */
	if (this_cpu_ptr(&softnet_data)->poll_list.prev != __this_cpu_read(last_napi)) {
		__this_cpu_write(laws_nic_poll_pending, true);
		return true;
	}
	/* On a shared line, a NIC's handler also runs for the other devices' interrupts. */
	if (ret == IRQ_NONE && action->flags & IRQF_SHARED)
		return false;
	is_nic = belongs_to_nic(irq, action);
	if (ret == IRQ_WAKE_THREAD && action->thread)
		mark_thread(action->thread, is_nic);
	laws_charge(is_nic ? NIC_SLOT : LAWS_SLOT(LAWS_STATE_KERNEL, 0), 0, laws_costs.irq_lookup);
	return is_nic;
}

static void on_irq_exit(void *data, int irq, struct irqaction *action, int ret)
{
	unsigned long flags;
	u64 context;

	if (in_nmi())
		return;
	/* Interrupts are already off, unless a buggy handler enabled them. */
	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	if (laws_slot_at(context, LAWS_LEVEL_IRQ) && handled_nic_irq(irq, action, ret))
		laws_set_slot(context, LAWS_LEVEL_IRQ, NIC_SLOT);
	laws_leave_interrupt(LAWS_LEVEL_IRQ, &laws_costs.event);
	local_irq_restore(flags);
}

/* On x86, Hyper-V's channels share one system vector, which has no irq_handler tracepoints. */
static int on_netvsc_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	if (!in_hardirq())
		return laws_span_skip();
	laws_enter_irqsave(LAWS_LEVEL_IRQ_CALLBACK, NIC_SLOT, &laws_costs.probe);
	return LAWS_RUN_EXIT;
}

static int on_netvsc_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	unsigned long flags;

	local_irq_save(flags);
	__this_cpu_write(laws_nic_poll_pending, true);
	laws_leave_interrupt(LAWS_LEVEL_IRQ_CALLBACK, &laws_costs.probe);
	local_irq_restore(flags);
	return 0;
}

struct laws_hook laws_interrupt_hooks[] = {
	LAWS_TRACEPOINT(irq_handler_exit, on_irq_exit, 0),
	LAWS_TRACEPOINT(irq_handler_entry, on_irq_entry, LAWS_PAIRED),
	LAWS_KRETPROBE(netvsc_channel_cb, on_netvsc_entry, on_netvsc_exit, 0,
		       .module = "hv_netvsc"),
	{},
};

static irqreturn_t dummy_handler(int irq, void *dev_id)
{
	return IRQ_NONE;
}

/* Interrupt 0 is never message-signalled, so this follows no pointer that could be freed. */
void laws_bench_irq_lookup(struct socket *sock)
{
	static const struct irqaction action = { .handler = dummy_handler };

	laws_opaque(belongs_to_nic)(0, &action);
}
