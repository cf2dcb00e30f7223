// SPDX-License-Identifier: GPL-2.0-only
/* Times the work items of tunnels, IPsec and NIC drivers. */
#include <linux/workqueue.h>
#include <trace/events/workqueue.h>

#include "core/span.h"
#include "core/upcalls.h"
#include "probes/callbacks.h"

#define TUNNEL_SLOT LAWS_SLOT(LAWS_STATE_NET_TUNNEL, 0)

enum {
	HOOK_ESP4,
	HOOK_ESP6
};

static bool has_ipsec(void)
{
	return READ_ONCE(laws_worker_hooks[HOOK_ESP4].addr) ||
	       READ_ONCE(laws_worker_hooks[HOOK_ESP6].addr);
}

/* Returns 0 for an item that needs no span. */
static unsigned int item_slot(const struct work_struct *work)
{
	unsigned int state = laws_callback_state(work->func);

	switch (state) {
	case LAWS_STATE_KERNEL:
		return 0;
	case LAWS_CALLBACK_PCRYPT:
		return has_ipsec() ? TUNNEL_SLOT : 0;
	case LAWS_CALLBACK_CRYPTD:
		return has_ipsec() ? LAWS_SLOT_CRYPTD : 0;
	default:
		return LAWS_SLOT(state, 0);
	}
}

/*
 * A worker keeps the state of its latest item until it starts another, so its sleeping and waking
 * are charged to that item. laws_rdma.ko does the same for its items, and ends their spans itself.
 */
static bool changes_worker_state(unsigned int slot)
{
	unsigned int previous = laws_slot_at(laws_context(), LAWS_LEVEL_WORK);

	if (slot)
		return slot != previous || slot == LAWS_SLOT_CRYPTD;
	return previous && !laws_slot_is_rdma(previous);
}

static void on_item_start(void *data, struct work_struct *work)
{
	/* A BH work item runs in a softirq, on top of an unrelated task. */
	bool in_bh = in_serving_softirq();
	unsigned long flags;
	unsigned int slot;

	if (laws_gate_is_closed())
		return;
	local_irq_save(flags);
	slot = item_slot(work);
	laws_charge_hook_cost(laws_costs.callback_lookup);
	if (in_bh ? slot : changes_worker_state(slot))
		laws_enter(in_bh ? LAWS_LEVEL_CALLBACK : LAWS_LEVEL_WORK, slot, &laws_costs.event);
	else
		laws_charge_hit(&laws_costs.event);
	/* cryptd runs one request at a time on each CPU, so IPsec did not claim the earlier ones. */
	if (slot == LAWS_SLOT_CRYPTD)
		laws_move_slot(laws_account(), LAWS_SLOT_CRYPTD, LAWS_SLOT(LAWS_STATE_KERNEL, 0));
	local_irq_restore(flags);
}

#ifdef HAVE_BH_WORK
static void on_item_end(void *data, struct work_struct *work, work_func_t function)
{
	if (laws_gate_is_closed())
		return;
	if (in_serving_softirq() && laws_slot_at(laws_context(), LAWS_LEVEL_CALLBACK))
		laws_leave_irqsave(LAWS_LEVEL_CALLBACK, &laws_costs.event);
	else
		laws_charge_hit(&laws_costs.event);
}
#endif

/*
 * IPsec has got a packet back from a cipher, so a cryptd request that is running was IPsec's. If the
 * request was interrupted, part of its time has already been charged, and must be moved. Readers do
 * not see a counter fall, because an account holds only what has not been flushed.
 */
static void claim_cryptd_request(void)
{
	u64 context = __this_cpu_read(laws_cpu.context);

	if (context >> (LAWS_LEVEL_WORK * 8) == LAWS_SLOT_CRYPTD) {
		laws_set_slot(context, LAWS_LEVEL_WORK, TUNNEL_SLOT);
		laws_move_slot(laws_account(), LAWS_SLOT_CRYPTD, TUNNEL_SLOT);
	}
	laws_charge_ftrace_hit();
}

static LAWS_FTRACE_CALLBACK(on_ipsec_resume, claim_cryptd_request());

#define ESP(function, in)                                                     \
	{                                                                     \
		.name = #function, .module = (in), .kind = LAWS_HOOK_CALLBACK \
	}

#define RESUME(function)                                                                           \
	{                                                                                          \
		.name = #function, .module = "", .kind = LAWS_HOOK_FTRACE, .flags = LAWS_EXPECTED, \
		.is_needed = has_ipsec, .ops = LAWS_FTRACE_OPS(on_ipsec_resume)                    \
	}

struct laws_hook laws_worker_hooks[] = {
	[HOOK_ESP4] = ESP(esp_input_done2, "esp4"),
	[HOOK_ESP6] = ESP(esp6_input_done2, "esp6"),
	RESUME(xfrm_input_resume),
	RESUME(xfrm_output_resume),
#ifdef HAVE_BH_WORK
	LAWS_TRACEPOINT(workqueue_execute_end, on_item_end, LAWS_GATED),
	LAWS_TRACEPOINT(workqueue_execute_start, on_item_start, LAWS_GATED | LAWS_PAIRED),
#else
	LAWS_TRACEPOINT(workqueue_execute_start, on_item_start, LAWS_GATED),
#endif
	{},
};
