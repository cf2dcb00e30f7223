/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opens and closes the span of a call on a UDP socket. Tunnels and Soft-RoCE also have UDP sockets,
 * but make no calls on them, so the bytes that they carry are not counted a second time.
 */
#ifndef LAWS_UDP_H
#define LAWS_UDP_H

#include "probes/call.h"

/*
 * One socket can have a different peer in each call. These decide whether it is local, for the
 * calls that the socket alone does not decide. Call them with interrupts off.
 */
bool laws_udp_begin(const struct sock *sk, const struct msghdr *msg, bool tx);
bool laws_udp_end(const struct sock *sk, bool tx, bool moved);

static __always_inline bool laws_udp_is_connected(const struct sock *sk)
{
	return READ_ONCE(sk->sk_state) == TCP_ESTABLISHED;
}

/* This is the case in which the hooks are the largest share of the work. */
static __always_inline bool laws_udp_is_on_loopback(const struct sock *sk)
{
	return ipv4_is_loopback(sk->sk_daddr) && sk->sk_family == AF_INET;
}

/* Call with interrupts off. @msg may be NULL. */
static __always_inline void laws_udp_enter(const struct sock *sk, const struct msghdr *msg,
					   enum laws_state state, const struct laws_cost *cost)
{
	bool tx = state == LAWS_STATE_UDP_SEND;
	bool certain = laws_udp_is_on_loopback(sk) && !(tx && msg && msg->msg_name);
	unsigned int slot = LAWS_SLOT(state, certain || laws_udp_begin(sk, msg, tx));

	laws_call_open(slot, cost);
	if (laws_owners_watched())
		laws_owner_use_udp_socket(sk, tx);
	if (certain)
		__this_cpu_write(laws_open_call.peer, 0);
	else
		laws_call_may_change(slot);
}

/* Counts a call that returned @ret. Call with interrupts off. */
static __always_inline void laws_count_udp(bool tx, bool local, bool consumes, int ret)
{
	struct laws_counts __percpu *to = __this_cpu_read(laws_cpu.account);

	__this_cpu_inc(to->counter[tx ? LAWS_C_UDP_TX_CALLS : LAWS_C_UDP_RX_CALLS]);
	if (ret <= 0) {
		__this_cpu_inc(to->counter[LAWS_C_UDP_EMPTY_CALLS]);
		return;
	}
	if (consumes)
		__this_cpu_add(to->counter[tx ? LAWS_C_UDP_TX_BYTES : LAWS_C_UDP_RX_BYTES], ret);
	if (consumes && local)
		__this_cpu_add(
			to->counter[tx ? LAWS_C_UDP_TX_LOCAL_BYTES : LAWS_C_UDP_RX_LOCAL_BYTES],
			ret);
}

static __always_inline void laws_udp_leave(const struct sock *sk, enum laws_state state,
					   bool consumes, int ret, const struct laws_cost *cost)
{
	bool local = true, tx = state == LAWS_STATE_UDP_SEND;
	unsigned long flags;

	local_irq_save(flags);
	if (!laws_udp_is_on_loopback(sk) || (tx && __this_cpu_read(laws_open_call.peer)))
		local = laws_udp_end(sk, tx, consumes && ret > 0);
	if (laws_owners_watched() && !tx && !rcu_access_pointer(sk->sk_dst_cache))
		laws_owner_use_udp_device(sk);
	laws_count_udp(tx, local, consumes, ret);
	laws_leave(LAWS_LEVEL_CALL, cost);
	local_irq_restore(flags);
}

#endif /* LAWS_UDP_H */
