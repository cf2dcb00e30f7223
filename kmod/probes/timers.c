// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times timer and tasklet callbacks. TCP's timers and TCP Small Queues (TSQ) are recognised by
 * their function addresses and count as net_tx. callbacks.c recognises the other network work.
 */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/timer.h>
#include <trace/events/irq.h>
#include <trace/events/timer.h>

#include "core/span.h"
#include "probes/callbacks.h"
#include "probes/interrupts.h"

static unsigned int callback_slot(const void *function)
{
	const struct laws_hook *hook;
	unsigned int state;

	if (laws_hook_matches(laws_timer_hooks, function))
		return LAWS_SLOT_PROFILER;
	for (hook = laws_timer_hooks + 1; hook->kind == LAWS_HOOK_CALLBACK; hook++)
		if (laws_hook_matches(hook, function))
			return LAWS_SLOT(LAWS_STATE_NET_TX, 0);
	state = laws_callback_state(function);
	laws_charge_hook_cost(laws_costs.callback_lookup);
	return LAWS_SLOT(state <= LAWS_STATE_MAX ? state : LAWS_STATE_KERNEL, 0);
}

/*
 * Callbacks that do no network work get a span too, in the kernel state. That keeps the timer tick
 * out of the call or idle time that it interrupts.
 */
static void callback_begin(const void *function)
{
	unsigned long flags;

	if (laws_gate_is_closed())
		return;
	local_irq_save(flags);
	laws_enter(in_hardirq() ? LAWS_LEVEL_IRQ_CALLBACK : LAWS_LEVEL_CALLBACK,
		   callback_slot(function), &laws_costs.event);
	local_irq_restore(flags);
}

/* The timer or tasklet may have been freed by now, so this must not access it. */
static void callback_end(void)
{
	unsigned long flags;

	if (laws_gate_is_closed())
		return;
	local_irq_save(flags);
	if (in_hardirq())
		laws_leave_interrupt(LAWS_LEVEL_IRQ_CALLBACK, &laws_costs.event);
	else
		laws_leave(LAWS_LEVEL_CALLBACK, &laws_costs.event);
	if (laws_owners_watched() && !in_hardirq())
		laws_owner_set_shared();
	/*
	 * A task that has a CPU to itself can change cgroup without a context switch, so look up
	 * its row again at each tick.
	 */
	else if (laws_owners_watched() && laws_current_level(laws_context()) < LAWS_LEVEL_SOFTIRQ)
		laws_owner_refresh();
	local_irq_restore(flags);
}

static void on_timer_entry(void *data, struct timer_list *timer, unsigned long base_clock)
{
	callback_begin(timer->function);
}

static void on_timer_exit(void *data, struct timer_list *timer)
{
	callback_end();
}

static void on_hrtimer_entry(void *data, LAWS_HRTIMER_ARGS)
{
	callback_begin(timer->function);
}

static void on_hrtimer_exit(void *data, struct hrtimer *timer)
{
	callback_end();
}

#ifdef HAVE_TASKLET_EVENTS
static void on_tasklet_entry(void *data, struct tasklet_struct *tasklet, void *function)
{
	callback_begin(function);
}

static void on_tasklet_exit(void *data, struct tasklet_struct *tasklet, void *function)
{
	callback_end();
}
#else
/*
 * A kretprobe would cost too much for a tasklet that runs after most interrupts. The tasklet takes
 * over the span of its softirq instead, and so also gets any tasklet that follows it there.
 */
static void take_over_softirq(void)
{
	if (laws_current_level(laws_context()) == LAWS_LEVEL_SOFTIRQ)
		laws_enter(LAWS_LEVEL_SOFTIRQ, LAWS_SLOT(LAWS_STATE_NET_IRQ, 0), &laws_costs.event);
	laws_charge_ftrace_hit();
}

static LAWS_FTRACE_CALLBACK(on_nic_tasklet, take_over_softirq());

#define NIC_TASKLET(function, in)                                            \
	{                                                                    \
		.name = #function, .module = (in), .kind = LAWS_HOOK_FTRACE, \
		.ops = LAWS_FTRACE_OPS(on_nic_tasklet)                       \
	}
#endif

#if defined(HAVE_SMALL_QUEUE_WORK) || !defined(HAVE_TASKLET_EVENTS)
/* On these kernels no tasklet tracepoints surround TSQ, so it needs a kretprobe. */
static int on_tsq(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return laws_span_open(instance, LAWS_STATE_NET_TX);
}
#endif

/* callback_slot() needs the LAWS_CALLBACK entries to come first, and perf's before TCP's. */
struct laws_hook laws_timer_hooks[] = {
	LAWS_CALLBACK(perf_swevent_hrtimer),
	LAWS_CALLBACK(tcp_pace_kick),
	LAWS_CALLBACK(tcp_compressed_ack_kick),
	LAWS_CALLBACK(tcp_write_timer),
	LAWS_CALLBACK(tcp_delack_timer),
	LAWS_CALLBACK(tcp_keepalive_timer),
	LAWS_CALLBACK(reqsk_timer_handler),
	LAWS_CALLBACK(tw_timer_handler),
#if defined(HAVE_SMALL_QUEUE_WORK)
	LAWS_KRETPROBE(tcp_tsq_workfn, on_tsq, laws_span_close, 0),
#elif defined(HAVE_TASKLET_EVENTS)
	LAWS_CALLBACK(tcp_tasklet_func),
#else
	LAWS_KRETPROBE(tcp_tasklet_func, on_tsq, laws_span_close, 0),
#endif
	LAWS_TRACEPOINT(timer_expire_exit, on_timer_exit, LAWS_GATED),
	LAWS_TRACEPOINT(timer_expire_entry, on_timer_entry, LAWS_GATED | LAWS_PAIRED),
	LAWS_TRACEPOINT(hrtimer_expire_exit, on_hrtimer_exit, LAWS_GATED),
	LAWS_TRACEPOINT(hrtimer_expire_entry, on_hrtimer_entry, LAWS_GATED | LAWS_PAIRED),
#ifdef HAVE_TASKLET_EVENTS
	LAWS_TRACEPOINT(tasklet_exit, on_tasklet_exit, LAWS_GATED),
	LAWS_TRACEPOINT(tasklet_entry, on_tasklet_entry, LAWS_GATED | LAWS_PAIRED),
#else
	NIC_TASKLET(mlx4_cq_tasklet_cb, "mlx4_core"),
	NIC_TASKLET(mlx5_cq_tasklet_cb, "mlx5_core"),
#endif
	{},
};
