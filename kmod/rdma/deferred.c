// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times deferred RDMA work: the core's completion processing, and the software providers, which do
 * an adapter's work on the CPUs.
 */
#include <linux/workqueue.h>

#include "core/span.h"
#include "rdma/rdma.h"

/* This CPU's count of received packets when it last saw a Soft-RoCE packet. */
static DEFINE_PER_CPU(u64, rx_packets_at_last_rxe);

/*
 * A worker keeps the state of its latest work item until it starts another. Sleeping and waking
 * cost as much as a small item does, and this way they are charged to that item.
 */
void laws_on_work(void *data, struct work_struct *work)
{
	unsigned int slot = 0, previous = laws_slot_at(laws_context(), LAWS_LEVEL_WORK);

	if (laws_hook_matches(&laws_rdma_hooks[LAWS_HOOK_RXE_WORK], work->func))
		slot = LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0);
	else if (laws_hook_matches(&laws_rdma_hooks[LAWS_HOOK_CQ_WORK], work->func))
		slot = LAWS_SLOT(LAWS_STATE_RDMA_CQ, 0);

	/*
	 * BH workqueues run in softirq context, on top of an unrelated task. Spans in other states
	 * are left to probes/workers.c.
	 */
	if (in_task() && slot != previous && (slot || laws_slot_is_rdma(previous)))
		laws_enter_irqsave(LAWS_LEVEL_WORK, slot, &laws_costs.event);
	else
		laws_charge_hit(&laws_costs.event);
}

/* __ib_process_cq() is static, so the compiler may change its arguments. Do not read them. */
int laws_on_process_cq(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	/* In a worker or the IRQ_POLL softirq, reuse the span that is already open. */
	if (laws_current_state() == LAWS_STATE_RDMA_CQ ||
	    (laws_current_level(laws_context()) == LAWS_LEVEL_SOFTIRQ &&
	     laws_span_relabel(LAWS_STATE_KERNEL, LAWS_STATE_RDMA_CQ)))
		return laws_span_skip();
	return laws_span_open(instance, LAWS_STATE_RDMA_CQ);
}

/* The TCP hooks skip the calls that are made inside this span; see laws_in_soft_rdma(). */
int laws_on_soft_iwarp(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return laws_span_open(instance, LAWS_STATE_RDMA_SOFT);
}

/*
 * Soft-RoCE runs for every packet, so a kretprobe would cost too much. Its work is the last thing
 * that the enclosing tasklet, posting call or packet does, so it takes over the enclosing span and
 * ends with it. With @retroactive it also gets the time since the last transition.
 */
static __always_inline void switch_to_soft_rdma(bool retroactive)
{
	unsigned int slot = LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0);
	u64 context = __this_cpu_read(laws_cpu.context);
	enum laws_level level = laws_current_level(context);

	if (retroactive)
		laws_set_slot(context, level, slot);
	else if (laws_slot_at(context, level) != slot)
		laws_enter(level, slot, &laws_costs.event);
	laws_charge_ftrace_hit();
}

static __always_inline void soft_work(void)
{
	enum laws_level level = laws_current_level(laws_context());
	enum laws_state state = laws_current_state();

	/*
	 * Outside a posting call or a softirq, as when a queue pair is destroyed, nothing would
	 * close the span.
	 */
	if (state == LAWS_STATE_RDMA_POST || level >= LAWS_LEVEL_SOFTIRQ)
		switch_to_soft_rdma(level == LAWS_LEVEL_CALLBACK);
	else
		laws_charge_ftrace_hit();
}

/*
 * If no other packet has arrived since the last Soft-RoCE packet, the receive work so far was for
 * this one.
 */
static __always_inline void soft_packet(void)
{
	u64 packets = this_cpu_read(laws_cpu.counts.counter[LAWS_C_RX_PACKETS]);
	bool consecutive = packets - this_cpu_read(rx_packets_at_last_rxe) <= 1;

	this_cpu_write(rx_packets_at_last_rxe, packets);
	if (laws_current_state() == LAWS_STATE_NET_RX)
		switch_to_soft_rdma(consecutive);
}

LAWS_FTRACE_CALLBACK(laws_on_soft_work, soft_work());
LAWS_FTRACE_CALLBACK(laws_on_soft_packet, soft_packet());
