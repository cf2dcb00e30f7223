/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opens and closes the span of a call on a UDP socket. Tunnels and Soft-RoCE also have UDP sockets,
 * but make no calls on them, so the bytes that they carry are not counted a second time.
 */
#ifndef LAWS_UDP_H
#define LAWS_UDP_H

#include <linux/sched/task_stack.h>
#include <linux/udp.h>

#include "probes/call.h"

/*
 * One socket can have a different peer in each call. These decide whether it is local, for the
 * calls that the socket alone does not decide. Call them with interrupts off. @moved is the
 * number of bytes that the call sent or consumed, or its error.
 */
bool laws_udp_begin(const struct sock *sk, const struct msghdr *msg, bool tx);
bool laws_udp_end(const struct sock *sk, bool tx, int moved);

static __always_inline __be16 laws_sk_port(const struct sock *sk)
{
	return ((const struct inet_sock *)sk)->inet_sport;
}

static __always_inline bool laws_udp_is_connected(const struct sock *sk)
{
	return READ_ONCE(sk->sk_state) == TCP_ESTABLISHED;
}

/* The inline code handles loopback addresses, for which the hooks are the largest share of the work. */
static __always_inline bool laws_udp_is_on_loopback(const struct sock *sk)
{
	return ipv4_is_loopback(sk->sk_daddr) && sk->sk_family == AF_INET;
}

static __always_inline bool laws_name_is_loopback(const void *name, int length)
{
	const struct sockaddr_in6 *v6 = name;
	const struct sockaddr_in *v4 = name;

	if (length >= (int)sizeof(*v4) && v4->sin_family == AF_INET)
		return ipv4_is_loopback(v4->sin_addr.s_addr);
	return length >= SIN6_LEN_RFC2133 && v6->sin6_family == AF_INET6 &&
	       (ipv6_addr_v4mapped_loopback(&v6->sin6_addr) || ipv6_addr_loopback(&v6->sin6_addr));
}

/* A send that continues a corked datagram goes where the first one went. */
static __always_inline bool laws_udp_sends_to_loopback(const struct sock *sk,
						       const struct msghdr *msg)
{
	if (!msg || !msg->msg_name)
		return laws_udp_is_on_loopback(sk);
	return laws_name_is_loopback(msg->msg_name, msg->msg_namelen) &&
	       !READ_ONCE(((const struct udp_sock *)sk)->pending);
}

/*
 * The buffer for the source may be left over from a call whose exit was missed. It is safe to read
 * all the same if it is on this task's stack, which is where system calls keep it.
 */
static __always_inline bool laws_udp_received_from_loopback(void)
{
	unsigned long name = __this_cpu_read(laws_open_call.peer);

	return name - (unsigned long)task_stack_page(current) <= THREAD_SIZE - SIN6_LEN_RFC2133 &&
	       laws_name_is_loopback((const void *)name, SIN6_LEN_RFC2133);
}

static __always_inline void laws_udp_open(const struct sock *sk, enum laws_state state, bool local,
					  const struct laws_cost *cost)
{
	laws_call_open(LAWS_SLOT(state, local), cost);
	if (laws_owners_watched())
		laws_owner_use_udp_socket(sk, state == LAWS_STATE_UDP_SEND);
}

/* Call with interrupts off. For a send, @msg may be NULL. */
static __always_inline void laws_udp_enter(const struct sock *sk, const struct msghdr *msg,
					   enum laws_state state, const struct laws_cost *cost)
{
	bool tx = state == LAWS_STATE_UDP_SEND, any_source = !tx && !laws_udp_is_connected(sk);

	if (any_source)
		__this_cpu_write(laws_open_call.peer, (unsigned long)msg->msg_name);
	else if (!tx)
		__this_cpu_write(laws_open_call.peer, 0);
	if (any_source && laws_port_is_local(laws_sk_port(sk))) {
		laws_udp_open(sk, state, true, cost);
		/* If this guess is wrong, only the time since the last transition is corrected. */
		__this_cpu_write(laws_open_call.account, NULL);
	} else if (tx ? laws_udp_sends_to_loopback(sk, msg) : laws_udp_is_on_loopback(sk)) {
		laws_udp_open(sk, state, true, cost);
	} else {
		bool local = laws_udp_begin(sk, msg, tx);

		laws_udp_open(sk, state, local, cost);
		laws_call_may_change(LAWS_SLOT(state, local));
	}
}

/* Counts a call that returned @ret. Call with interrupts off. */
static __always_inline void laws_count_udp(bool tx, bool local, bool consumes, int ret)
{
	struct laws_counts *to = laws_account();

	to->counter[tx ? LAWS_C_UDP_TX_CALLS : LAWS_C_UDP_RX_CALLS]++;
	if (ret <= 0) {
		to->counter[LAWS_C_UDP_EMPTY_CALLS]++;
		return;
	}
	if (consumes)
		to->counter[tx ? LAWS_C_UDP_TX_BYTES : LAWS_C_UDP_RX_BYTES] += ret;
	if (consumes && local)
		to->counter[tx ? LAWS_C_UDP_TX_LOCAL_BYTES : LAWS_C_UDP_RX_LOCAL_BYTES] += ret;
}

static __always_inline void laws_udp_returned(const struct sock *sk, bool tx, bool local,
					      bool consumes, int ret)
{
	if (laws_owners_watched() && !tx && !rcu_access_pointer(sk->sk_dst_cache))
		laws_owner_use_udp_device(sk);
	laws_count_udp(tx, local, consumes, ret);
}

static __always_inline void laws_udp_leave(const struct sock *sk, enum laws_state state,
					   bool consumes, int ret, const struct laws_cost *cost)
{
	bool tx = state == LAWS_STATE_UDP_SEND;
	unsigned long flags;

	local_irq_save(flags);
	if (laws_open_slot(LAWS_LEVEL_CALL) == LAWS_SLOT(state, 1) && ret > 0 &&
	    (tx || laws_udp_received_from_loopback() || laws_udp_is_on_loopback(sk))) {
		laws_udp_returned(sk, tx, true, consumes, ret);
		laws_leave_slot(LAWS_LEVEL_CALL, LAWS_SLOT(state, 1), cost);
	} else {
		laws_udp_returned(sk, tx, laws_udp_end(sk, tx, consumes ? ret : 0), consumes, ret);
		laws_leave(LAWS_LEVEL_CALL, cost);
	}
	local_irq_restore(flags);
}

#endif /* LAWS_UDP_H */
