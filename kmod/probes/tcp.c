// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times TCP send and receive calls. The hooks are at the inet layer, through which system calls,
 * io_uring, kTLS, MPTCP and kernel sockets all pass.
 *
 * If the kernel has tracepoints at the end of these calls, ftrace marks their start. That costs a
 * third as much as a kretprobe, and needs no instance for each sleeping thread. Other kernels use
 * kretprobes.
 */
#include <net/tcp.h>
#include <trace/events/sock.h>
#include <trace/events/tcp.h>

#include "core/calibrate.h"
#include "probes/tcp_call.h"

#define NON_CONSUMING_FLAGS (MSG_PEEK | MSG_ERRQUEUE)

static int on_send_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return laws_call_probe_entry(instance, laws_socket_arg(regs, 0)->sk, LAWS_STATE_TCP_SEND,
				     true);
}

static int on_send_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	laws_call_leave(LAWS_STATE_TCP_SEND, *(struct laws_call *)instance->data,
			regs_return_value(regs), &laws_costs.probe);
	return 0;
}

#ifdef HAVE_SENDPAGE
static int on_sendpage_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sock *sk = laws_socket_arg(regs, 0)->sk;

	/* A protocol without sendpage falls back to inet_sendmsg(), which has its own hook. */
	if (!sk || !READ_ONCE(sk->sk_prot)->sendpage)
		return LAWS_SKIP_EXIT;
	return on_send_entry(instance, regs);
}
#endif

#ifdef HAVE_CALL_EVENTS
static __always_inline void traced_entry(struct ftrace_regs *regs, enum laws_state state)
{
	const struct sock *sk = ((struct socket *)ftrace_regs_get_argument(regs, 0))->sk;

	if (laws_sk_is_tcp(sk) && !laws_in_soft_rdma())
		laws_call_enter(sk, state, laws_sk_is_local(sk), &laws_costs.call);
	else
		laws_charge_hit(&laws_costs.call);
}

/*
 * The exit tracepoints fire for every address family, and also for calls that began before the
 * watch.
 */
static __always_inline void traced_exit(const struct sock *sk, enum laws_state state, int ret,
					bool consumes)
{
	unsigned int open;

	if (likely(laws_any_sk_is_tcp(sk)) && !laws_in_soft_rdma()) {
		laws_call_leave(state, (struct laws_call){ laws_sk_is_local(sk), consumes }, ret,
				&laws_costs.call);
		return;
	}

	/*
	 * After falling back to TCP, SMC calls its TCP socket directly, so the tracepoint fires
	 * only for the outer SMC socket.
	 */
	open = laws_slot_at(laws_context(), LAWS_LEVEL_CALL);
	if (unlikely(LAWS_SLOT_STATE(open) == state) && sk && sk->sk_family == AF_SMC)
		laws_call_leave(state, (struct laws_call){ LAWS_SLOT_IS_LOCAL(open), consumes },
				ret, &laws_costs.call);
	else if (unlikely(open) && in_task())
		laws_leave_irqsave(LAWS_LEVEL_CALL, &laws_costs.call);
	else
		laws_charge_hit(&laws_costs.event);
}

static LAWS_FTRACE_CALLBACK(on_sendmsg, traced_entry(regs, LAWS_STATE_TCP_SEND));
static LAWS_FTRACE_CALLBACK(on_recvmsg, traced_entry(regs, LAWS_STATE_TCP_RECV));

static void on_sent(void *data, struct sock *sk, int ret, int flags)
{
	traced_exit(sk, LAWS_STATE_TCP_SEND, ret, true);
}

static void on_received(void *data, struct sock *sk, int ret, int flags)
{
	traced_exit(sk, LAWS_STATE_TCP_RECV, ret, !(flags & NON_CONSUMING_FLAGS));
}

static struct ftrace_ops send_ops = LAWS_FTRACE_OPS_INIT(on_sendmsg);
static struct ftrace_ops recv_ops = LAWS_FTRACE_OPS_INIT(on_recvmsg);

static noinline int laws_dummy_call(struct socket *sock)
{
	return !!READ_ONCE(sock->sk);
}

void laws_bench_call(struct socket *sock)
{
	int ret = laws_opaque(laws_dummy_call)(sock);

	if (laws_sk_is_tcp(sock->sk))
		laws_as_tracepoint(laws_opaque(on_sent)(NULL, sock->sk, ret, 0));
}

#define SEND_HOOK(function, flags) LAWS_FTRACE(function, &send_ops, flags)
#define RECV_HOOK(function, flags) LAWS_FTRACE(function, &recv_ops, flags)
#else
static int on_recv_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return laws_call_probe_entry(instance, laws_socket_arg(regs, 0)->sk, LAWS_STATE_TCP_RECV,
				     !(regs_get_kernel_argument(regs, 3) & NON_CONSUMING_FLAGS));
}

void laws_bench_call(struct socket *sock)
{
}

#define SEND_HOOK(function, flags) \
	LAWS_KRETPROBE(function, on_send_entry, on_send_exit, (flags) | LAWS_LARGE_POOL)
#define RECV_HOOK(function, flags)                                         \
	LAWS_KRETPROBE(function, on_recv_entry, laws_call_probe_recv_exit, \
		       (flags) | LAWS_LARGE_POOL)
#endif /* HAVE_CALL_EVENTS */

/*
 * Called from events that occur inside TCP calls. If no call span is open, the call began before
 * the watch or came by a path without a hook. Its time then goes to the task's own state, and
 * LAWS_C_UNSEEN_STEPS tells user space how often that happens.
 */
static __always_inline void check_call_is_seen(const struct sock *sk, const struct laws_cost *cost)
{
	/*
	 * Ignore kTLS, which parses records as they arrive, outside any call, and software iWARP.
	 */
	if (unlikely(!laws_in_call()) && !READ_ONCE(inet_csk(sk)->icsk_ulp_ops) &&
	    laws_current_slot(laws_context()) != LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0))
		laws_count_host(LAWS_C_UNSEEN_STEPS, 1);
	laws_charge_hit(cost);
}

static void on_rcv_space_adjust(void *data, struct sock *sk)
{
	check_call_is_seen(sk, &laws_costs.event);
}

static int on_wait_memory(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sock *sk = (struct sock *)regs_get_kernel_argument(regs, 0);

	if (laws_any_sk_is_tcp(sk))
		check_call_is_seen(sk, &laws_costs.probe);
	return LAWS_SKIP_EXIT;
}

static noinline int laws_dummy_probe(struct socket *sock)
{
	return !!READ_ONCE(sock->sk) + 1;
}

/*
 * laws_kretprobes_work() passes a socket without a sock. Setting its flags shows that the probe
 * fired.
 */
static int on_dummy_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct socket *sock = laws_socket_arg(regs, 0);

	if (sock->sk)
		return on_send_entry(instance, regs);
	sock->flags = 1;
	return LAWS_SKIP_EXIT;
}

bool laws_kretprobes_work(void)
{
	struct socket sock = {};

	laws_bench_probe(&sock);
	return sock.flags;
}

void laws_bench_probe(struct socket *sock)
{
	laws_opaque(laws_dummy_probe)(sock);
}

void laws_bench_hit(struct socket *sock)
{
	laws_as_tracepoint(laws_opaque(on_rcv_space_adjust)(NULL, sock->sk));
}

struct laws_hook laws_tcp_hooks[] = {
#ifdef HAVE_CALL_EVENTS
	LAWS_TRACEPOINT(sock_send_length, on_sent, LAWS_REQUIRED),
	LAWS_TRACEPOINT(sock_recv_length, on_received, LAWS_REQUIRED),
	{ .name = "laws_dummy_call",
	  .kind = LAWS_HOOK_FTRACE,
	  .flags = LAWS_REQUIRED | LAWS_CALIBRATION,
	  .ops = &send_ops,
	  .addr = laws_dummy_call },
#endif
	SEND_HOOK(inet_sendmsg, LAWS_REQUIRED),
	RECV_HOOK(inet_recvmsg, LAWS_REQUIRED),
#if IS_ENABLED(CONFIG_IPV6)
	SEND_HOOK(inet6_sendmsg, IS_BUILTIN(CONFIG_IPV6) ? LAWS_REQUIRED : 0),
	RECV_HOOK(inet6_recvmsg, IS_BUILTIN(CONFIG_IPV6) ? LAWS_REQUIRED : 0),
#endif
#ifdef HAVE_SENDPAGE
	LAWS_KRETPROBE(inet_sendpage, on_sendpage_entry, on_send_exit,
		       LAWS_REQUIRED | LAWS_LARGE_POOL),
#endif
	LAWS_TRACEPOINT(tcp_rcv_space_adjust, on_rcv_space_adjust, 0),
	LAWS_KRETPROBE(sk_stream_wait_memory, on_wait_memory, NULL, 0),
	{ .name = "laws_dummy_probe",
	  .kind = LAWS_HOOK_KRETPROBE,
	  .flags = LAWS_REQUIRED | LAWS_CALIBRATION,
	  .entry = on_dummy_entry,
	  .exit = on_send_exit,
	  .addr = laws_dummy_probe },
	{},
};
