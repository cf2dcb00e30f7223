// SPDX-License-Identifier: GPL-2.0-only
/*
 * TCP's send and receive calls, hooked at the inet layer, through which system calls, io_uring,
 * kTLS, MPTCP and kernel sockets all pass.
 *
 * Where the kernel has tracepoints at the end of these calls, ftrace marks their start: that is
 * a third of a kretprobe's cost, and needs no instance for each sleeping thread.
 */
#include <net/tcp.h>
#include <trace/events/sock.h>
#include <trace/events/tcp.h>

#include "core/calibrate.h"
#include "probes/tcp_call.h"

#define CONSUMES_NOTHING (MSG_PEEK | MSG_ERRQUEUE)

static int on_send_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return probe_entry(instance, laws_socket_arg(regs, 0)->sk, LAWS_STATE_TCP_SEND, true);
}

static int on_send_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	call_end(LAWS_STATE_TCP_SEND, *(struct call *)instance->data, regs_return_value(regs),
		 &laws_costs.probe);
	return 0;
}

#ifdef HAVE_SENDPAGE
static int on_sendpage_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sock *sk = laws_socket_arg(regs, 0)->sk;

	/* A protocol without sendpage goes on to inet_sendmsg(), which is hooked too. */
	if (!sk || !READ_ONCE(sk->sk_prot)->sendpage)
		return 1;
	return on_send_entry(instance, regs);
}
#endif

#ifdef HAVE_CALL_EVENTS
static __always_inline void traced_entry(struct ftrace_regs *regs, enum laws_state state)
{
	const struct sock *sk = ((struct socket *)ftrace_regs_get_argument(regs, 0))->sk;

	if (laws_sk_is_tcp(sk) && !carries_rdma())
		call_enter(sk, state, laws_sk_is_local(sk), &laws_costs.call);
	else
		laws_pass(&laws_costs.call);
}

/* These fire for every family, and also for calls that began before the watch did. */
static __always_inline void traced_exit(const struct sock *sk, enum laws_state state, int ret,
					bool consumes)
{
	unsigned int open;

	if (likely(laws_any_sk_is_tcp(sk)) && !carries_rdma()) {
		call_end(state, (struct call){ laws_sk_is_local(sk), consumes }, ret,
			 &laws_costs.call);
		return;
	}

	/* SMC that has fallen back calls its TCP socket directly, so only the outer call ends. */
	open = laws_slot_at(laws_context(), LAWS_LEVEL_CALL);
	if (unlikely(LAWS_SLOT_STATE(open) == state) && sk && sk->sk_family == AF_SMC)
		call_end(state, (struct call){ LAWS_SLOT_IS_LOCAL(open), consumes }, ret,
			 &laws_costs.call);
	else if (unlikely(open) && in_task())
		laws_end(LAWS_LEVEL_CALL, &laws_costs.call);
	else
		laws_pass(&laws_costs.event);
}

static LAWS_FTRACE_CALLBACK(on_sendmsg, traced_entry(regs, LAWS_STATE_TCP_SEND));
static LAWS_FTRACE_CALLBACK(on_recvmsg, traced_entry(regs, LAWS_STATE_TCP_RECV));

static void on_sent(void *data, struct sock *sk, int ret, int flags)
{
	traced_exit(sk, LAWS_STATE_TCP_SEND, ret, true);
}

static void on_received(void *data, struct sock *sk, int ret, int flags)
{
	traced_exit(sk, LAWS_STATE_TCP_RECV, ret, !(flags & CONSUMES_NOTHING));
}

static struct ftrace_ops send_ops = LAWS_FTRACE_OPS_INIT(on_sendmsg);
static struct ftrace_ops recv_ops = LAWS_FTRACE_OPS_INIT(on_recvmsg);

static noinline int laws_decoy_call(struct socket *sock)
{
	return !!READ_ONCE(sock->sk);
}

void laws_drill_call(struct socket *sock)
{
	int ret = laws_opaque(laws_decoy_call)(sock);

	if (laws_sk_is_tcp(sock->sk))
		laws_as_tracepoint(laws_opaque(on_sent)(NULL, sock->sk, ret, 0));
}

#define SEND_HOOK(function, flags) LAWS_FTRACE(function, &send_ops, flags)
#define RECV_HOOK(function, flags) LAWS_FTRACE(function, &recv_ops, flags)
#else
static int on_recv_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return probe_entry(instance, laws_socket_arg(regs, 0)->sk, LAWS_STATE_TCP_RECV,
			   !(regs_get_kernel_argument(regs, 3) & CONSUMES_NOTHING));
}

void laws_drill_call(struct socket *sock)
{
}

#define SEND_HOOK(function, flags) \
	LAWS_KRETPROBE(function, on_send_entry, on_send_exit, (flags) | LAWS_SLEEPS)
#define RECV_HOOK(function, flags) \
	LAWS_KRETPROBE(function, on_recv_entry, probe_recv_exit, (flags) | LAWS_SLEEPS)
#endif /* HAVE_CALL_EVENTS */

/*
 * A step of a call that has no span: it began before the watch, or on a path that is not hooked.
 * Its time goes to the task's own state, and the count tells readers when that matters.
 */
static __always_inline void note_step(const struct sock *sk, const struct laws_cost *cost)
{
	/* kTLS parses its records as they arrive, outside any call. */
	if (unlikely(!laws_in_call()) && !READ_ONCE(inet_csk(sk)->icsk_ulp_ops) &&
	    laws_current_slot(laws_context()) != LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0))
		laws_count(LAWS_C_UNSEEN_STEPS, 1);
	laws_pass(cost);
}

static void on_buffer_read(void *data, struct sock *sk)
{
	note_step(sk, &laws_costs.event);
}

static int on_wait_for_room(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sock *sk = (struct sock *)regs_get_kernel_argument(regs, 0);

	if (laws_any_sk_is_tcp(sk))
		note_step(sk, &laws_costs.probe);
	return 1;
}

static noinline int laws_decoy_probe(struct socket *sock)
{
	return !!READ_ONCE(sock->sk) + 1;
}

/* A decoy socket with no sock is a question, answered in its flags. */
static int on_decoy_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct socket *sock = laws_socket_arg(regs, 0);

	if (sock->sk)
		return on_send_entry(instance, regs);
	sock->flags = 1;
	return 1;
}

bool laws_decoy_probe_fires(void)
{
	struct socket sock = {};

	laws_drill_probe(&sock);
	return sock.flags;
}

void laws_drill_probe(struct socket *sock)
{
	laws_opaque(laws_decoy_probe)(sock);
}

void laws_drill_pass(struct socket *sock)
{
	laws_as_tracepoint(laws_opaque(on_buffer_read)(NULL, sock->sk));
}

struct laws_hook laws_tcp_hooks[] = {
#ifdef HAVE_CALL_EVENTS
	LAWS_TRACEPOINT(sock_send_length, on_sent, LAWS_REQUIRED),
	LAWS_TRACEPOINT(sock_recv_length, on_received, LAWS_REQUIRED),
	{ .name = "laws_decoy_call",
	  .kind = LAWS_HOOK_FTRACE,
	  .flags = LAWS_REQUIRED | LAWS_DECOY,
	  .ops = &send_ops,
	  .addr = laws_decoy_call },
#endif
	SEND_HOOK(inet_sendmsg, LAWS_REQUIRED),
	RECV_HOOK(inet_recvmsg, LAWS_REQUIRED),
#if IS_ENABLED(CONFIG_IPV6)
	SEND_HOOK(inet6_sendmsg, IS_BUILTIN(CONFIG_IPV6) ? LAWS_REQUIRED : 0),
	RECV_HOOK(inet6_recvmsg, IS_BUILTIN(CONFIG_IPV6) ? LAWS_REQUIRED : 0),
#endif
#ifdef HAVE_SENDPAGE
	LAWS_KRETPROBE(inet_sendpage, on_sendpage_entry, on_send_exit, LAWS_REQUIRED | LAWS_SLEEPS),
#endif
	LAWS_TRACEPOINT(tcp_rcv_space_adjust, on_buffer_read, 0),
	LAWS_KRETPROBE(sk_stream_wait_memory, on_wait_for_room, NULL, 0),
	{ .name = "laws_decoy_probe",
	  .kind = LAWS_HOOK_KRETPROBE,
	  .flags = LAWS_REQUIRED | LAWS_DECOY,
	  .entry = on_decoy_entry,
	  .exit = on_send_exit,
	  .addr = laws_decoy_probe },
	{},
};
