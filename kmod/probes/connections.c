// SPDX-License-Identifier: GPL-2.0-only
/* Setting up and tearing down TCP connections. */
#include <net/inet_connection_sock.h>
#include <net/tcp_states.h>
#include <trace/events/sock.h>

#include "probes/tcp_call.h"

/* Returns what an entry handler does: 0 to have the exit handler run. */
static int on_conn_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sock *sk = laws_socket_arg(regs, 0)->sk;

	/* MPTCP makes these calls for its subflows from inside its own. */
	if (!laws_sk_is_tcp(sk) || laws_in_call()) {
		laws_pass(&laws_costs.probe);
		return 1;
	}
	call_begin(sk, LAWS_STATE_TCP_CONN, laws_sk_is_local(sk), &laws_costs.probe);
	return 0;
}

static int on_conn_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	laws_end(LAWS_LEVEL_CALL, &laws_costs.probe);
	return 0;
}

/* Connect and accept learn only part of the way through who the peer is. */
static void learn_peer(const struct sock *sk)
{
	unsigned long flags;
	u64 context;

	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	if (LAWS_SLOT_STATE(laws_slot_at(context, LAWS_LEVEL_CALL)) == LAWS_STATE_TCP_CONN) {
		laws_label(context, LAWS_LEVEL_CALL,
			   LAWS_SLOT(LAWS_STATE_TCP_CONN, laws_sk_is_local(sk)));
		if (laws_owners_watched() && in_task())
			laws_own_socket(sk);
	}
	local_irq_restore(flags);
}

/*
 * An accept can wait for days. Where one waiting instance keeps a kretprobe's whole pool alive
 * after the watch, a server with many idle acceptors could pin a pool for every watch.
 * There an accept that will wait gets no span, and its time stays with the application.
 */
static bool accept_would_pin_pool(const struct socket *listener)
{
	return LAWS_PROBE_PINS_POOL && laws_sk_is_tcp(listener->sk) &&
	       !(listener->file && READ_ONCE(listener->file->f_flags) & O_NONBLOCK) &&
	       reqsk_queue_empty(&inet_csk(listener->sk)->icsk_accept_queue);
}

static int on_accept_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct socket *listener = laws_socket_arg(regs, 0);

	if (laws_owners_watched() && laws_sk_is_tcp(listener->sk))
		laws_own_port(listener->sk);
	if (accept_would_pin_pool(listener)) {
		laws_pass(&laws_costs.probe);
		return 1;
	}
	*(struct socket **)instance->data = laws_socket_arg(regs, 1);
	return on_conn_entry(instance, regs);
}

static int on_accept_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	/* The caller still owns the new socket. */
	const struct sock *sk = (*(struct socket **)instance->data)->sk;

	if (!(int)regs_return_value(regs) && sk)
		learn_peer(sk);
	return on_conn_exit(instance, regs);
}

static void on_state_change(void *data, const struct sock *sk, int from, int to)
{
	laws_pass(&laws_costs.event);
	if (sk->sk_protocol != IPPROTO_TCP)
		return;
	if (laws_owners_watched())
		laws_sight_socket(sk);
	/* A new connection starts as a copy of its listener, so it too leaves that state. */
	if (laws_owners_watched() && from == TCP_LISTEN && to == TCP_CLOSE)
		laws_disown_port(sk);
	if (to == TCP_SYN_SENT)
		learn_peer(sk);
	else if (to == TCP_ESTABLISHED && from == TCP_SYN_SENT)
		laws_credit(LAWS_C_TCP_CONNECTS, 1);
	else if (to == TCP_ESTABLISHED && from == TCP_SYN_RECV)
		laws_credit(LAWS_C_TCP_ACCEPTS, 1);
}

struct laws_hook laws_conn_hooks[] = {
	LAWS_KRETPROBE(inet_stream_connect, on_conn_entry, on_conn_exit, LAWS_MAY_SLEEP),
	LAWS_KRETPROBE(inet_accept, on_accept_entry, on_accept_exit, LAWS_MAY_SLEEP),
	LAWS_KRETPROBE(inet_shutdown, on_conn_entry, on_conn_exit, 0),
	LAWS_KRETPROBE(inet_release, on_conn_entry, on_conn_exit, LAWS_WAITS),
	LAWS_TRACEPOINT(inet_sock_set_state, on_state_change, 0),
	{},
};
