/* SPDX-License-Identifier: GPL-2.0-only */
/* The start and end of a call on a TCP socket, however it is hooked. */
#ifndef LAWS_TCP_CALL_H
#define LAWS_TCP_CALL_H

#include "core/hooks.h"
#include "core/ledger.h"
#include "owners/owners.h"
#include "probes/socket.h"

/* What a kretprobe's entry tells its exit. */
struct call {
	bool local;
	bool consumes;
};

static_assert(sizeof(struct call) <= LAWS_NOTE_SIZE);

/* Software iWARP's bytes are RDMA's, and so is the time of the TCP calls that carry them. */
static __always_inline bool carries_rdma(void)
{
	return unlikely(laws_slot_at(laws_context(), LAWS_LEVEL_JOB) ==
			LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0));
}

/* Needs interrupts off. */
static __always_inline void call_enter(const struct sock *sk, enum laws_state state, bool local,
				       const struct laws_cost *cost)
{
	/* Calls are not stacked, so one whose end goes unseen lasts only until the next. */
	if (unlikely(laws_enter(LAWS_LEVEL_CALL, LAWS_SLOT(state, local), cost)))
		laws_count(LAWS_C_LOST_EXITS, 1);
	if (laws_owners_watched()) {
		struct laws_counts __percpu *to = laws_account();

		__this_cpu_add(to->slot[LAWS_SLOT(state, local)].self, laws_costs.own_socket);
		laws_own_socket(sk);
	}
}

static __always_inline void call_begin(const struct sock *sk, enum laws_state state, bool local,
				       const struct laws_cost *cost)
{
	unsigned long flags;

	local_irq_save(flags);
	call_enter(sk, state, local, cost);
	local_irq_restore(flags);
}

static __always_inline void call_end(enum laws_state state, struct call call, int ret,
				     const struct laws_cost *cost)
{
	bool tx = state == LAWS_STATE_TCP_SEND;
	struct laws_counts __percpu *to;
	unsigned long flags;

	/* A reader must not come between a total and its part. */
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

/* Returns what an entry handler does: 0 to have the exit handler run. */
static __always_inline int probe_entry(struct kretprobe_instance *instance, const struct sock *sk,
				       enum laws_state state, bool consumes)
{
	struct call *call = (struct call *)instance->data;

	if (!laws_sk_is_tcp(sk) || carries_rdma()) {
		laws_pass(&laws_costs.probe);
		return 1;
	}
	*call = (struct call){ .local = laws_sk_is_local(sk), .consumes = consumes };
	call_begin(sk, state, call->local, &laws_costs.probe);
	return 0;
}

static inline int probe_recv_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	call_end(LAWS_STATE_TCP_RECV, *(struct call *)instance->data, regs_return_value(regs),
		 &laws_costs.probe);
	return 0;
}

#endif /* LAWS_TCP_CALL_H */
