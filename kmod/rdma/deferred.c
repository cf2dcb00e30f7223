// SPDX-License-Identifier: GPL-2.0-only
/*
 * RDMA work that runs on its own: the core's processing of completions, and Soft-RoCE, which does
 * on the CPUs what an adapter would.
 */
#include <linux/workqueue.h>

#include "core/span.h"
#include "rdma/rdma.h"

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
	if (in_task() && slot != laws_slot_at(laws_context(), LAWS_LEVEL_JOB))
		laws_begin(LAWS_LEVEL_JOB, slot, &laws_costs.event);
	else
		laws_pass(&laws_costs.event);
}

/* The compiler may rewrite this static function's arguments, so none is read. */
int laws_on_process_cq(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	/* In a worker or the IRQ_POLL softirq, the span that is open already can serve. */
	if (laws_state_now() == LAWS_STATE_RDMA_CQ ||
	    (laws_innermost(laws_context()) == LAWS_LEVEL_SOFTIRQ &&
	     span_take_over(LAWS_STATE_KERNEL, LAWS_STATE_RDMA_CQ)))
		return span_decline();
	return span_open(instance, LAWS_STATE_RDMA_CQ);
}

/* The TCP calls inside this span count for nothing of their own. */
int laws_on_soft_iwarp(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return span_open(instance, LAWS_STATE_RDMA_SOFT);
}

/* Not every kernel calibrates ftrace. A hit costs about what a tracepoint's boundary does. */
static __always_inline void pass_ftrace(void)
{
	laws_pass(&(struct laws_cost){ .pass = laws_costs.event.outside });
}

/*
 * Soft-RoCE has work for every packet, and a kretprobe would cost too much. That work is the last
 * thing that its tasklet, posting call or packet does, so it takes over their span and ends with
 * it. With @backdated it takes the time since the last boundary too.
 */
static __always_inline void become_soft(bool backdated)
{
	unsigned int slot = LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0);
	u64 context = __this_cpu_read(laws_cpu.context);
	enum laws_level level = laws_innermost(context);

	if (backdated)
		laws_label(context, level, slot);
	else if (laws_slot_at(context, level) != slot)
		laws_enter(level, slot, &laws_costs.event);
	pass_ftrace();
}

static __always_inline void soft_work(void)
{
	enum laws_level level = laws_innermost(laws_context());
	enum laws_state state = laws_state_now();

	/* Nothing would end a span outside these, such as when a queue pair is torn down. */
	if (state == LAWS_STATE_RDMA_POST || level >= LAWS_LEVEL_SOFTIRQ)
		become_soft(level == LAWS_LEVEL_CALLBACK);
	else
		pass_ftrace();
}

/* If no other kind of packet came between, the receive work so far was for this one too. */
static __always_inline void soft_packet(void)
{
	u64 packets = this_cpu_read(laws_cpu.counts.counter[LAWS_C_RX_PACKETS]);
	bool alone = packets - this_cpu_read(last_packet) <= 1;

	this_cpu_write(last_packet, packets);
	if (laws_state_now() == LAWS_STATE_NET_RX)
		become_soft(alone);
}

LAWS_FTRACE_CALLBACK(laws_on_soft_work, soft_work());
LAWS_FTRACE_CALLBACK(laws_on_soft_packet, soft_packet());
