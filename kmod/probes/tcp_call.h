/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens and closes the span of a call on a TCP socket, for every kind of hook. */
#ifndef LAWS_TCP_CALL_H
#define LAWS_TCP_CALL_H

#include "core/hooks.h"
#include "core/ledger.h"
#include "owners/owners.h"
#include "probes/socket.h"

/* The data that a kretprobe's entry handler passes to its exit handler. */
struct laws_call {
	bool local;    /* the peer is a socket on this host */
	bool consumes; /* the return value counts as payload, which is false for MSG_PEEK */
};

static_assert(sizeof(struct laws_call) <= LAWS_DATA_SIZE);

/*
 * Software iWARP runs over TCP. The bytes and time of its TCP calls count as RDMA, so the TCP hooks
 * skip them.
 */
static __always_inline bool laws_in_soft_rdma(void)
{
	return unlikely(laws_slot_at(laws_context(), LAWS_LEVEL_WORK) ==
			LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0));
}

/* Call with interrupts off. */
static __always_inline void laws_call_enter(const struct sock *sk, enum laws_state state,
					    bool local, const struct laws_cost *cost)
{
	/* Calls do not nest, so a span whose exit was missed ends when the next call begins. */
	if (unlikely(laws_enter(LAWS_LEVEL_CALL, LAWS_SLOT(state, local), cost)))
		laws_count_host(LAWS_C_LOST_EXITS, 1);
	if (laws_owners_watched()) {
		struct laws_counts __percpu *to = laws_account();

		__this_cpu_add(to->slot[LAWS_SLOT(state, local)].hook_cost,
			       laws_costs.owner_socket);
		laws_owner_use_socket(sk);
	}
}

static __always_inline void laws_call_enter_irqsave(const struct sock *sk, enum laws_state state,
						    bool local, const struct laws_cost *cost)
{
	unsigned long flags;

	local_irq_save(flags);
	laws_call_enter(sk, state, local, cost);
	local_irq_restore(flags);
}

static __always_inline void laws_call_leave(enum laws_state state, struct laws_call call, int ret,
					    const struct laws_cost *cost)
{
	bool tx = state == LAWS_STATE_TCP_SEND;
	struct laws_counts __percpu *to;
	unsigned long flags;

	/* Keep the reader's IPI from arriving between a total and its local part. */
	local_irq_save(flags);
	to = __this_cpu_read(laws_cpu.account);
	if (ret <= 0) {
		__this_cpu_inc(to->sizes[tx][0]);
	} else {
		__this_cpu_inc(to->sizes[tx][__fls(ret) + 1]);
		if (call.consumes)
			__this_cpu_add(to->counter[tx ? LAWS_C_TCP_TX_BYTES : LAWS_C_TCP_RX_BYTES],
				       ret);
		if (call.consumes && call.local)
			__this_cpu_add(to->counter[tx ? LAWS_C_TCP_TX_LOCAL_BYTES :
							LAWS_C_TCP_RX_LOCAL_BYTES],
				       ret);
	}
	laws_leave(LAWS_LEVEL_CALL, cost);
	local_irq_restore(flags);
}

/* The common part of the kretprobe entry handlers. They must return its result. */
static __always_inline int laws_call_probe_entry(struct kretprobe_instance *instance,
						 const struct sock *sk, enum laws_state state,
						 bool consumes)
{
	struct laws_call *call = (struct laws_call *)instance->data;

	if (!laws_sk_is_tcp(sk) || laws_in_soft_rdma()) {
		laws_charge_hit(&laws_costs.probe);
		return LAWS_SKIP_EXIT;
	}
	*call = (struct laws_call){ .local = laws_sk_is_local(sk), .consumes = consumes };
	laws_call_enter_irqsave(sk, state, call->local, &laws_costs.probe);
	return LAWS_RUN_EXIT;
}

static inline int laws_call_probe_recv_exit(struct kretprobe_instance *instance,
					    struct pt_regs *regs)
{
	laws_call_leave(LAWS_STATE_TCP_RECV, *(struct laws_call *)instance->data,
			regs_return_value(regs), &laws_costs.probe);
	return 0;
}

#endif /* LAWS_TCP_CALL_H */
