// SPDX-License-Identifier: GPL-2.0-only
/* Times connect, accept, shutdown and close on TCP sockets, and counts new connections. */
#include <net/inet_connection_sock.h>
#include <net/tcp_states.h>
#include <trace/events/sock.h>

#include "probes/call.h"

static int on_conn_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sock *sk = laws_socket_arg(regs, 0)->sk;

	/* MPTCP makes nested calls for its subflows. Only the outer call gets a span. */
	if (!laws_sk_is_tcp(sk) || laws_in_call()) {
		laws_charge_hit(&laws_costs.probe);
		return LAWS_SKIP_EXIT;
	}
	laws_tcp_enter_irqsave(sk, LAWS_STATE_TCP_CONN, laws_sk_is_local(sk), &laws_costs.probe);
	return LAWS_RUN_EXIT;
}

static int on_release_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sock *sk = laws_socket_arg(regs, 0)->sk;

	if (laws_owners_watched() && laws_sk_is_udp(sk))
		laws_owner_clear_udp_socket(sk);
	return on_conn_entry(instance, regs);
}

static int on_conn_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	laws_leave_irqsave(LAWS_LEVEL_CALL, &laws_costs.probe);
	return 0;
}

/*
 * Connect and accept learn the peer only partway through the call. Update the open span's local
 * bit, and the socket's owner, once it is known.
 */
static void update_locality(const struct sock *sk)
{
	unsigned long flags;
	u64 context;

	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	if (LAWS_SLOT_STATE(laws_slot_at(context, LAWS_LEVEL_CALL)) == LAWS_STATE_TCP_CONN) {
		laws_set_slot(context, LAWS_LEVEL_CALL,
			      LAWS_SLOT(LAWS_STATE_TCP_CONN, laws_sk_is_local(sk)));
		if (laws_owners_watched() && in_task())
			laws_owner_use_socket(sk);
	}
	local_irq_restore(flags);
}

/* MPTCP's queue is in a subflow that modules cannot reach. Its poll function takes no lock. */
static bool has_no_connection(struct socket *listener)
{
	if (listener->sk->sk_protocol == IPPROTO_TCP)
		return reqsk_queue_empty(&inet_csk(listener->sk)->icsk_accept_queue);
	return READ_ONCE(listener->sk->sk_state) != TCP_LISTEN ||
	       !(READ_ONCE(listener->ops)->poll(listener->file, listener, NULL) & EPOLLIN);
}

/*
 * An accept can block for days. On kernels where one outstanding instance keeps a kretprobe's whole
 * pool allocated, a server with many idle acceptors could pin one pool for every past watch. On
 * those kernels an accept that is about to block gets no span, and its time counts as application
 * time.
 */
static bool accept_would_pin_pool(struct socket *listener)
{
	return LAWS_PROBE_PINS_POOL && laws_sk_is_tcp(listener->sk) &&
	       !(listener->file && READ_ONCE(listener->file->f_flags) & O_NONBLOCK) &&
	       has_no_connection(listener);
}

static int on_accept_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct socket *listener = laws_socket_arg(regs, 0);

	if (laws_owners_watched() && laws_sk_is_tcp(listener->sk))
		laws_owner_set_port(listener->sk);
	if (accept_would_pin_pool(listener)) {
		laws_charge_hit(&laws_costs.probe);
		return LAWS_SKIP_EXIT;
	}
	*(struct socket **)instance->data = laws_socket_arg(regs, 1);
	return on_conn_entry(instance, regs);
}

static int on_accept_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	/* The caller has not yet published the new socket, so it cannot have been freed. */
	const struct sock *sk = (*(struct socket **)instance->data)->sk;

	if (!(int)regs_return_value(regs) && sk)
		update_locality(sk);
	return on_conn_exit(instance, regs);
}

static void on_state_change(void *data, const struct sock *sk, int from, int to)
{
	laws_charge_hit(&laws_costs.event);
	if (sk->sk_protocol != IPPROTO_TCP)
		return;
	if (laws_owners_watched())
		laws_owner_socket_event(sk);
	/*
	 * A new connection is cloned from its listener and also leaves TCP_LISTEN, so check the new
	 * state too.
	 */
	if (laws_owners_watched() && from == TCP_LISTEN && to == TCP_CLOSE)
		laws_owner_clear_port(sk);
	if (to == TCP_SYN_SENT)
		update_locality(sk);
	else if (to == TCP_ESTABLISHED && from == TCP_SYN_SENT)
		laws_count_owner(LAWS_C_TCP_CONNECTS, 1);
	else if (to == TCP_ESTABLISHED && from == TCP_SYN_RECV)
		laws_count_owner(LAWS_C_TCP_ACCEPTS, 1);
}

struct laws_hook laws_connection_hooks[] = {
	LAWS_KRETPROBE(inet_stream_connect, on_conn_entry, on_conn_exit, LAWS_LARGE_POOL_IF_CHEAP),
	LAWS_KRETPROBE(inet_accept, on_accept_entry, on_accept_exit, LAWS_LARGE_POOL_IF_CHEAP),
#ifdef CONFIG_MPTCP
	/* On newer kernels this function does not call inet_accept(). */
	LAWS_KRETPROBE(mptcp_stream_accept, on_accept_entry, on_accept_exit, LAWS_MEDIUM_POOL),
#endif
	LAWS_KRETPROBE(inet_shutdown, on_conn_entry, on_conn_exit, 0),
	LAWS_KRETPROBE(inet_release, on_release_entry, on_conn_exit, LAWS_MEDIUM_POOL),
	LAWS_TRACEPOINT(inet_sock_set_state, on_state_change, 0),
	{},
};
