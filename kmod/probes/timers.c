// SPDX-License-Identifier: GPL-2.0-only
/* TCP's deferred work: its timers and small queues, told from the rest by their functions. */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/timer.h>
#include <trace/events/irq.h>
#include <trace/events/timer.h>

#include "core/span.h"
#include "owners/owners.h"

static unsigned int slot_of(const void *function)
{
	const struct laws_hook *hook;

	for (hook = laws_timer_hooks; hook->kind == LAWS_HOOK_CALLBACK; hook++)
		if (laws_hook_is_for(hook, function))
			return LAWS_SLOT(LAWS_STATE_NET_TX, 0);
	return LAWS_SLOT(LAWS_STATE_KERNEL, 0);
}

/*
 * Other callbacks get a span too. The tick is one of them, and this keeps its work out of the
 * call or the idle time that it interrupts.
 */
static void callback_begin(const void *function)
{
	laws_begin(in_hardirq() ? LAWS_LEVEL_IRQ_CALLBACK : LAWS_LEVEL_CALLBACK, slot_of(function),
		   &laws_costs.event);
}

/* The timer or tasklet may have been freed by now. */
static void callback_end(void)
{
	unsigned long flags;

	local_irq_save(flags);
	laws_leave(in_hardirq() ? LAWS_LEVEL_IRQ_CALLBACK : LAWS_LEVEL_CALLBACK, &laws_costs.event);
	if (laws_owners_watched() && !in_hardirq())
		laws_own_nothing();
	/* A task that has a CPU to itself can change cgroup with no switch, but not with no tick. */
	else if (laws_owners_watched() && laws_innermost(laws_context()) < LAWS_LEVEL_SOFTIRQ)
		laws_own_again();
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
#endif

#if defined(HAVE_SMALL_QUEUE_WORK) || !defined(HAVE_TASKLET_EVENTS)
/* No tasklet's tracepoints surround TCP's small queues here. */
static int on_small_queues(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return span_open(instance, LAWS_STATE_NET_TX);
}
#endif

/* slot_of() expects the callbacks first. */
struct laws_hook laws_timer_hooks[] = {
	LAWS_CALLBACK(tcp_pace_kick),
	LAWS_CALLBACK(tcp_compressed_ack_kick),
	LAWS_CALLBACK(tcp_write_timer),
	LAWS_CALLBACK(tcp_delack_timer),
	LAWS_CALLBACK(tcp_keepalive_timer),
	LAWS_CALLBACK(reqsk_timer_handler),
	LAWS_CALLBACK(tw_timer_handler),
#if defined(HAVE_SMALL_QUEUE_WORK)
	LAWS_KRETPROBE(tcp_tsq_workfn, on_small_queues, span_close, 0),
#elif defined(HAVE_TASKLET_EVENTS)
	LAWS_CALLBACK(tcp_tasklet_func),
#else
	LAWS_KRETPROBE(tcp_tasklet_func, on_small_queues, span_close, 0),
#endif
	LAWS_TRACEPOINT(timer_expire_exit, on_timer_exit, 0),
	LAWS_TRACEPOINT(timer_expire_entry, on_timer_entry, LAWS_PAIRED),
	LAWS_TRACEPOINT(hrtimer_expire_exit, on_hrtimer_exit, 0),
	LAWS_TRACEPOINT(hrtimer_expire_entry, on_hrtimer_entry, LAWS_PAIRED),
#ifdef HAVE_TASKLET_EVENTS
	LAWS_TRACEPOINT(tasklet_exit, on_tasklet_exit, 0),
	LAWS_TRACEPOINT(tasklet_entry, on_tasklet_entry, LAWS_PAIRED),
#endif
	{},
};
