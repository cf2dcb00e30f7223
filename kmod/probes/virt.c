// SPDX-License-Identifier: GPL-2.0-only
/*
 * Carrying packets for guests. A tap hands them to the stack with no softirq, so the bridge and
 * the NIC's driver run inside these spans too.
 */
#include "core/span.h"
#include "core/upcalls.h"

static int on_tap_call(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return span_open(instance, LAWS_STATE_NET_VIRT);
}

/*
 * A vhost thread serves one device for life, so this span never ends. Its name would not tell it
 * from those that serve disks.
 */
static void mark_vhost_thread(void)
{
	if (laws_slot_at(laws_context(), LAWS_LEVEL_JOB))
		laws_pass(&laws_costs.event);
	else
		laws_enter(LAWS_LEVEL_JOB, LAWS_SLOT(LAWS_STATE_NET_VIRT, 0), &laws_costs.event);
}

static LAWS_FTRACE_CALLBACK(on_vhost_work, mark_vhost_thread());

#define VHOST(function)                                                             \
	{                                                                           \
		.name = #function, .module = "vhost_net", .kind = LAWS_HOOK_FTRACE, \
		.ops = LAWS_FTRACE_OPS(on_vhost_work)                               \
	}

struct laws_hook laws_virt_hooks[] = {
	LAWS_KRETPROBE(tun_chr_write_iter, on_tap_call, span_close, 0, .module = "tun"),
	LAWS_KRETPROBE(tun_chr_read_iter, on_tap_call, span_close, 0, .module = "tun"),
	LAWS_KRETPROBE(tap_write_iter, on_tap_call, span_close, 0, .module = "tap"),
	LAWS_KRETPROBE(tap_read_iter, on_tap_call, span_close, 0, .module = "tap"),
	VHOST(handle_tx_kick),
	VHOST(handle_rx_net),
	{},
};
