// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times TCP and UDP send and receive calls. The hooks are at the inet layer, through which system calls,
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
#include "probes/sockmap.h"
#include "probes/udp.h"

#define NON_CONSUMING_FLAGS (MSG_PEEK | MSG_ERRQUEUE)

enum {
	HOOK_RECV,
	HOOK_RECV6
};

DEFINE_PER_CPU(struct laws_open_call, laws_open_call);

/* A reader may have emptied the slot since @before was taken. */
static void move_increase(u64 *from, u64 *to, u64 before)
{
	if (*from > before) {
		*to += *from - before;
		*from = before;
	}
}

void laws_call_change_locality(unsigned int slot)
{
	struct laws_open_call *call = this_cpu_ptr(&laws_open_call);
	struct laws_slot *slots = laws_account()->slot;

	laws_set_slot(laws_context(), LAWS_LEVEL_CALL, slot);
	if (call->account != laws_account())
		return;
	move_increase(&slots[slot ^ 1].time, &slots[slot].time, call->before.time);
	move_increase(&slots[slot ^ 1].hook_cost, &slots[slot].hook_cost, call->before.hook_cost);
}

static __always_inline int probe_entry(struct kretprobe_instance *instance, const struct sock *sk,
				       const struct msghdr *msg, bool tx, bool consumes)
{
	unsigned long flags;

	if (!laws_sk_is_udp(sk))
		return laws_tcp_probe_entry(
			instance, sk, tx ? LAWS_STATE_TCP_SEND : LAWS_STATE_TCP_RECV, consumes);
	*(struct laws_call *)instance->data = (struct laws_call){ sk, .consumes = consumes };
	local_irq_save(flags);
	laws_udp_enter(sk, msg, tx ? LAWS_STATE_UDP_SEND : LAWS_STATE_UDP_RECV, &laws_costs.probe);
	local_irq_restore(flags);
	return LAWS_RUN_EXIT;
}

static __always_inline int probe_exit(struct kretprobe_instance *instance, int ret, bool tx)
{
	const struct laws_call *call = (struct laws_call *)instance->data;

	if (call->sk->sk_type == SOCK_DGRAM)
		laws_udp_leave(call->sk, tx ? LAWS_STATE_UDP_SEND : LAWS_STATE_UDP_RECV,
			       call->consumes, ret, &laws_costs.probe);
	else
		laws_tcp_leave(tx ? LAWS_STATE_TCP_SEND : LAWS_STATE_TCP_RECV, *call, ret,
			       &laws_costs.probe);
	return 0;
}

static int on_send_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return probe_entry(instance, laws_socket_arg(regs, 0)->sk,
			   (struct msghdr *)regs_get_kernel_argument(regs, 1), true, true);
}

static int on_send_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return probe_exit(instance, regs_return_value(regs), true);
}

#ifdef HAVE_SENDPAGE
static int on_sendpage_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sock *sk = laws_socket_arg(regs, 0)->sk;

	/* A protocol without sendpage falls back to inet_sendmsg(), which has its own hook. */
	if (!sk || !READ_ONCE(sk->sk_prot)->sendpage)
		return LAWS_SKIP_EXIT;
	return probe_entry(instance, sk, NULL, true, true);
}
#endif

#ifdef HAVE_CALL_EVENTS
static __always_inline enum laws_state udp_state(enum laws_state tcp_state)
{
	return tcp_state == LAWS_STATE_TCP_SEND ? LAWS_STATE_UDP_SEND : LAWS_STATE_UDP_RECV;
}

static __always_inline void traced_entry(struct ftrace_regs *regs, enum laws_state state)
{
	const struct sock *sk = ((struct socket *)ftrace_regs_get_argument(regs, 0))->sk;

	if (laws_sk_is_tcp(sk) && !laws_in_soft_rdma())
		laws_tcp_enter(sk, state, laws_sk_is_local(sk), &laws_costs.call);
	else if (laws_sk_is_udp(sk))
		laws_udp_enter(sk, (struct msghdr *)ftrace_regs_get_argument(regs, 1),
			       udp_state(state), &laws_costs.call);
	else
		laws_charge_hit(&laws_costs.call);
}

/* An SMC socket has no addresses, so the span's locality stands. */
static noinline void leave_smc(enum laws_state state, struct laws_call call, int ret)
{
	unsigned long flags;

	local_irq_save(flags);
	laws_count_tcp(state == LAWS_STATE_TCP_SEND, call.local, call.consumes, ret);
	laws_leave(LAWS_LEVEL_CALL, &laws_costs.call);
	local_irq_restore(flags);
}

/*
 * The exit tracepoints fire for every address family, and also for calls that began before the
 * watch.
 */
static __always_inline void traced_exit(const struct sock *sk, enum laws_state state, int ret,
					bool consumes)
{
	unsigned int open = laws_open_slot(LAWS_LEVEL_CALL);
	struct laws_call call = { sk, open == LAWS_SLOT(state, 1), consumes };

	if (likely(laws_any_sk_is_tcp(sk)) && !laws_in_soft_rdma())
		laws_tcp_leave(state, call, ret, &laws_costs.call);
	else if (laws_any_sk_is_udp(sk))
		laws_udp_leave(sk, udp_state(state), consumes, ret, &laws_costs.call);
	/*
	 * After falling back to TCP, SMC calls its TCP socket directly, so the tracepoint fires
	 * only for the outer SMC socket.
	 */
	else if (unlikely(LAWS_SLOT_STATE(open) == state) && sk && sk->sk_family == AF_SMC)
		leave_smc(state, call, ret);
	else if (unlikely(open) && in_task())
		laws_leave_irqsave(LAWS_LEVEL_CALL, &laws_costs.call);
	else
		laws_charge_hit(&laws_costs.event);
}

/* ftrace's call site is among a function's first four instructions. */
static __always_inline bool is_call_site(unsigned long ip, unsigned int hook)
{
	return ip - (unsigned long)laws_call_hooks[hook].addr < 16;
}

/* Sends and receives share one ops, because each ops makes every window slower to open and close. */
static __always_inline void traced_call(unsigned long ip, struct ftrace_regs *regs)
{
	if (is_call_site(ip, HOOK_RECV) ||
	    (IS_ENABLED(CONFIG_IPV6) && is_call_site(ip, HOOK_RECV6)))
		traced_entry(regs, LAWS_STATE_TCP_RECV);
	else
		traced_entry(regs, LAWS_STATE_TCP_SEND);
}

static LAWS_FTRACE_CALLBACK(on_call, traced_call(ip, regs));

static void notrace on_sent(void *data, struct sock *sk, int ret, int flags)
{
#ifdef HAVE_SENDPAGE
	/* This also fires after sendfile or splice has sent a page, which is already counted. */
	if (unlikely(!laws_in_call())) {
		laws_charge_hit(&laws_costs.event);
		return;
	}
#endif
	traced_exit(sk, LAWS_STATE_TCP_SEND, ret, true);
}

static void notrace on_received(void *data, struct sock *sk, int ret, int flags)
{
	traced_exit(sk, LAWS_STATE_TCP_RECV, ret, !(flags & NON_CONSUMING_FLAGS));
}

static struct ftrace_ops call_ops = LAWS_FTRACE_OPS_INIT(on_call);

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

#define SEND_HOOK(function, flags) LAWS_FTRACE(function, &call_ops, flags)
#define RECV_HOOK(function, flags) LAWS_FTRACE(function, &call_ops, flags)
#else
static int on_recv_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return probe_entry(instance, laws_socket_arg(regs, 0)->sk,
			   (struct msghdr *)regs_get_kernel_argument(regs, 1), false,
			   !(regs_get_kernel_argument(regs, 3) & NON_CONSUMING_FLAGS));
}

static int on_recv_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return probe_exit(instance, regs_return_value(regs), false);
}

void laws_bench_call(struct socket *sock)
{
}

#define SEND_HOOK(function, flags) \
	LAWS_KRETPROBE(function, on_send_entry, on_send_exit, (flags) | LAWS_LARGE_POOL)
#define RECV_HOOK(function, flags) \
	LAWS_KRETPROBE(function, on_recv_entry, on_recv_exit, (flags) | LAWS_LARGE_POOL)
#endif /* HAVE_CALL_EVENTS */

/*
 * Called from events that occur inside TCP calls. If no call span is open, the call began before
 * the watch or came by a path without a hook. Its time then goes to the task's own state, and
 * LAWS_C_UNSEEN_STEPS tells user space how often that happens.
 */
static __always_inline void check_call_is_seen(const struct sock *sk, const struct laws_cost *cost)
{
	/*
	 * Ignore kTLS and sockmaps, which take data as it arrives, outside any call, and software
	 * iWARP.
	 */
	if (unlikely(!laws_in_call()) && !READ_ONCE(inet_csk(sk)->icsk_ulp_ops) &&
	    !laws_sockmap_is_counted(sk) &&
	    laws_current_slot(laws_context()) != LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0))
		laws_count_host(LAWS_C_UNSEEN_STEPS, 1);
	laws_charge_hit(cost);
}

static void notrace on_rcv_space_adjust(void *data, struct sock *sk)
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

struct laws_hook laws_call_hooks[] = {
	[HOOK_RECV] = RECV_HOOK(inet_recvmsg, LAWS_REQUIRED),
#if IS_ENABLED(CONFIG_IPV6)
	[HOOK_RECV6] = RECV_HOOK(inet6_recvmsg, IS_BUILTIN(CONFIG_IPV6) ? LAWS_REQUIRED : 0),
#endif
#ifdef HAVE_CALL_EVENTS
	LAWS_TRACEPOINT(sock_send_length, on_sent, LAWS_REQUIRED),
	LAWS_TRACEPOINT(sock_recv_length, on_received, LAWS_REQUIRED),
	{ .name = "laws_dummy_call",
	  .kind = LAWS_HOOK_FTRACE,
	  .flags = LAWS_REQUIRED | LAWS_CALIBRATION,
	  .ops = &call_ops,
	  .addr = laws_dummy_call },
#endif
	SEND_HOOK(inet_sendmsg, LAWS_REQUIRED),
#if IS_ENABLED(CONFIG_IPV6)
	SEND_HOOK(inet6_sendmsg, IS_BUILTIN(CONFIG_IPV6) ? LAWS_REQUIRED : 0),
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
