/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens and closes the span of a call on a TCP or UDP socket, for every kind of hook. */
#ifndef LAWS_CALL_H
#define LAWS_CALL_H

#include "core/hooks.h"
#include "core/ledger.h"
#include "owners/owners.h"
#include "probes/socket.h"

/* The data that a kretprobe's entry handler passes to its exit handler. */
struct laws_call {
	const struct sock *sk; /* the caller keeps it alive until the call has returned */
	bool local;	       /* the peer was known to be a socket on this host */
	bool consumes;	       /* the return value counts as payload, which is false for MSG_PEEK */
};

static_assert(sizeof(struct laws_call) <= LAWS_DATA_SIZE);

/* What a CPU remembers about the call that its current task is in. */
struct laws_open_call {
	u64 peer; /* for udp.c; it moves with the task */
	/*
	 * The account, and its slot as it was when the call began. The account is cleared when
	 * a task resumes its call, because other tasks have added to the slot meanwhile.
	 */
	const struct laws_counts *account;
	struct laws_slot before;
};

DECLARE_PER_CPU(struct laws_open_call, laws_open_call);

/*
 * Software iWARP runs over TCP. The bytes and time of its TCP calls count as RDMA, so the TCP hooks
 * skip them.
 */
static __always_inline bool laws_in_soft_rdma(void)
{
	return unlikely(laws_open_slot(LAWS_LEVEL_WORK) == LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0));
}

/*
 * The helpers from here to laws_count_tcp() need interrupts off.
 *
 * A call often finds out only as it runs whether its peer is local. This one prepares for that.
 */
static __always_inline void laws_call_may_change(unsigned int slot)
{
	struct laws_counts *account = laws_account();

	__this_cpu_write(laws_open_call.account, account);
	__this_cpu_write(laws_open_call.before.time, account->slot[slot].time);
	__this_cpu_write(laws_open_call.before.hook_cost, account->slot[slot].hook_cost);
}

void laws_call_change_locality(unsigned int slot);

/* Corrects the open span, if it is in @state, and moves the time that it has been charged. */
static __always_inline void laws_call_set_local(enum laws_state state, bool local)
{
	if (unlikely(laws_open_slot(LAWS_LEVEL_CALL) == LAWS_SLOT(state, !local)))
		laws_call_change_locality(LAWS_SLOT(state, local));
}

static __always_inline void laws_call_open(unsigned int slot, const struct laws_cost *cost)
{
	/* Calls do not nest, so a span whose exit was missed ends when the next call begins. */
	if (unlikely(laws_enter(LAWS_LEVEL_CALL, slot, cost)))
		laws_count_host(LAWS_C_LOST_EXITS, 1);
	if (laws_owners_watched())
		laws_charge_hook_cost(laws_costs.owner_socket);
}

static __always_inline void laws_tcp_enter(const struct sock *sk, enum laws_state state, bool local,
					   const struct laws_cost *cost)
{
	laws_call_open(LAWS_SLOT(state, local), cost);
	if (laws_owners_watched())
		laws_owner_use_socket(sk);
	if (!local)
		laws_call_may_change(LAWS_SLOT(state, 0));
}

/* Counts a call that returned @ret. */
static __always_inline void laws_count_tcp(bool tx, bool local, bool consumes, int ret)
{
	struct laws_counts *to = laws_account();

	if (ret <= 0) {
		to->sizes[tx][0]++;
		return;
	}
	to->sizes[tx][__fls(ret) + 1]++;
	if (consumes)
		to->counter[tx ? LAWS_C_TCP_TX_BYTES : LAWS_C_TCP_RX_BYTES] += ret;
	if (consumes && local)
		to->counter[tx ? LAWS_C_TCP_TX_LOCAL_BYTES : LAWS_C_TCP_RX_LOCAL_BYTES] += ret;
}

static __always_inline void laws_tcp_enter_irqsave(const struct sock *sk, enum laws_state state,
						   bool local, const struct laws_cost *cost)
{
	unsigned long flags;

	local_irq_save(flags);
	laws_tcp_enter(sk, state, local, cost);
	local_irq_restore(flags);
}

static __always_inline void laws_tcp_leave(enum laws_state state, struct laws_call call, int ret,
					   const struct laws_cost *cost)
{
	bool local = call.local || laws_sk_is_local(call.sk);
	unsigned long flags;

	/* Keep the reader's IPI from arriving between a total and its local part. */
	local_irq_save(flags);
	if (local && !call.local)
		laws_call_set_local(state, true);
	if (!local && state == LAWS_STATE_TCP_SEND && ret > 0 && laws_packets_are_waiting())
		laws_send_is_unsettled(laws_sk_rx_flow(call.sk), LAWS_C_TCP_TX_LOCAL_BYTES, ret);
	laws_count_tcp(state == LAWS_STATE_TCP_SEND, local, call.consumes, ret);
	laws_leave(LAWS_LEVEL_CALL, cost);
	local_irq_restore(flags);
}

/* The common part of TCP's kretprobe entry handlers. They must return its result. */
static __always_inline int laws_tcp_probe_entry(struct kretprobe_instance *instance,
						const struct sock *sk, enum laws_state state,
						bool consumes)
{
	struct laws_call *call = (struct laws_call *)instance->data;

	if (!laws_sk_is_tcp(sk) || laws_in_soft_rdma()) {
		laws_charge_hit(&laws_costs.probe);
		return LAWS_SKIP_EXIT;
	}
	*call = (struct laws_call){ sk, laws_sk_is_local(sk), consumes };
	laws_tcp_enter_irqsave(sk, state, call->local, &laws_costs.probe);
	return LAWS_RUN_EXIT;
}

static inline int laws_tcp_probe_recv_exit(struct kretprobe_instance *instance,
					   struct pt_regs *regs)
{
	laws_tcp_leave(LAWS_STATE_TCP_RECV, *(struct laws_call *)instance->data,
		       regs_return_value(regs), &laws_costs.probe);
	return 0;
}

#endif /* LAWS_CALL_H */
