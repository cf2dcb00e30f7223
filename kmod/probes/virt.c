// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times tun, tap and vhost-net, which carry packets for virtual machines. A tap passes packets to
 * the stack without a softirq, so the bridge and the NIC's driver also run inside these spans.
 */
#include "core/span.h"
#include "core/upcalls.h"

static int on_tap_call(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return laws_span_open(instance, LAWS_STATE_NET_VIRT);
}

/*
 * A vhost thread serves one device for its whole life, so this span is never closed. The thread's
 * name cannot be used instead, because vhost threads for disks have the same names.
 */
static void mark_vhost_thread(void)
{
	if (laws_slot_at(laws_context(), LAWS_LEVEL_WORK))
		laws_charge_hit(&laws_costs.event);
	else
		laws_enter(LAWS_LEVEL_WORK, LAWS_SLOT(LAWS_STATE_NET_VIRT, 0), &laws_costs.event);
}

static LAWS_FTRACE_CALLBACK(on_vhost_work, mark_vhost_thread());

#define VHOST(function)                                                             \
	{                                                                           \
		.name = #function, .module = "vhost_net", .kind = LAWS_HOOK_FTRACE, \
		.ops = LAWS_FTRACE_OPS(on_vhost_work)                               \
	}

struct laws_hook laws_virt_hooks[] = {
	LAWS_KRETPROBE(tun_chr_write_iter, on_tap_call, laws_span_close, 0, .module = "tun"),
	LAWS_KRETPROBE(tun_chr_read_iter, on_tap_call, laws_span_close, 0, .module = "tun"),
	LAWS_KRETPROBE(tap_write_iter, on_tap_call, laws_span_close, 0, .module = "tap"),
	LAWS_KRETPROBE(tap_read_iter, on_tap_call, laws_span_close, 0, .module = "tap"),
	VHOST(handle_tx_kick),
	VHOST(handle_rx_net),
	{},
};
