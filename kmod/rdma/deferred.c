// SPDX-License-Identifier: GPL-2.0-only
/*
 * RDMA work that runs on its own: the core's processing of completions, and Soft-RoCE, which does
 * on the CPUs what an adapter would.
 */
#include <linux/workqueue.h>

#include "rdma.h"
#include "span.h"

/* This CPU's count of received packets when it last saw one of Soft-RoCE's. */
static DEFINE_PER_CPU(u64, last_packet);

/*
 * A worker keeps the state of its latest work item until it starts another. Going to sleep and
 * waking again cost as much as a small item does, and this way they count with it.
 */
void laws_on_work(void *data, struct work_struct *work)
{
	unsigned int slot = 0;

	if (laws_hook_is_for(&laws_rdma_hooks[LAWS_HOOK_RXE_WORK], work->func))
		slot = LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0);
	else if (laws_hook_is_for(&laws_rdma_hooks[LAWS_HOOK_CQ_WORK], work->func))
		slot = LAWS_SLOT(LAWS_STATE_RDMA_CQ, 0);

	/* Some workqueues run in softirqs, on top of any task. */
	if (in_task() && slot != laws_slot_at(laws_context(), LAWS_LEVEL_VERBS))
		laws_begin(LAWS_LEVEL_VERBS, slot, &laws_costs.event);
	else
		laws_pass(&laws_costs.event);
}

/* Where the work is all that a softirq or tasklet at @level does, that span can serve for it. */
static int begin_work(struct kretprobe_instance *instance, enum laws_state state,
		      enum laws_level level)
{
	if (laws_state_now() == state ||
	    (laws_innermost(laws_context()) == level && span_take_over(LAWS_STATE_KERNEL, state)))
		return span_decline();
	return span_open(instance, state, false);
}

/* The compiler may rewrite this static function's arguments, so none is read. */
int laws_on_process_cq(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin_work(instance, LAWS_STATE_RDMA_CQ, LAWS_LEVEL_SOFTIRQ);
}

int laws_on_soft_work(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return begin_work(instance, LAWS_STATE_RDMA_SOFT, LAWS_LEVEL_CALLBACK);
}

/* If no other kind of packet came between, the receive work so far was for this one too. */
int laws_on_soft_packet(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	u64 packets = this_cpu_read(laws_cpu.counts.counter[LAWS_C_RX_PACKETS]);
	bool alone = packets - this_cpu_read(last_packet) <= 1;

	this_cpu_write(last_packet, packets);
	return span_open(instance, LAWS_STATE_RDMA_SOFT,
			 alone && laws_state_now() == LAWS_STATE_NET_RX);
}
