// SPDX-License-Identifier: GPL-2.0-only
/* The ways to read a TCP socket that pass by the inet layer's recvmsg. */
#include <net/tcp.h>

#include "probes/tcp_call.h"

static int on_splice_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return probe_entry(instance, laws_socket_arg(regs, 0)->sk, LAWS_STATE_TCP_RECV, true);
}

/* For kernel readers such as nvme-tcp. Splice gets here from inside its own call. */
static int on_read_sock_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	if (in_task() && !laws_in_call())
		return probe_entry(instance, (struct sock *)regs_get_kernel_argument(regs, 0),
				   LAWS_STATE_TCP_RECV, true);
	laws_pass(&laws_costs.probe);
	return 1;
}

/* Upper layers such as kTLS read here too, but their bytes count when their user reads them. */
static int on_plain_read_sock_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sock *sk = (struct sock *)regs_get_kernel_argument(regs, 0);

	if (!READ_ONCE(inet_csk(sk)->icsk_ulp_ops))
		return on_read_sock_entry(instance, regs);
	laws_pass(&laws_costs.probe);
	return 1;
}

struct mapping {
	struct call call;
	u32 copied_seq;
	const struct sock *sk; /* the caller holds it locked throughout */
};

static_assert(sizeof(struct mapping) <= LAWS_LONG_NOTE_SIZE);

static int on_zerocopy_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct mapping *mapping = (struct mapping *)instance->data;

	mapping->sk = (struct sock *)regs_get_kernel_argument(regs, 0);
	mapping->copied_seq = ((const struct tcp_sock *)mapping->sk)->copied_seq;
	return probe_entry(instance, mapping->sk, LAWS_STATE_TCP_RECV, true);
}

static int on_zerocopy_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct mapping *mapping = (struct mapping *)instance->data;
	const struct tcp_sock *tp = (const struct tcp_sock *)mapping->sk;
	int bytes = tp->copied_seq - mapping->copied_seq;

	/* The peer's FIN takes a sequence number too. */
	if (bytes && sock_flag(mapping->sk, SOCK_DONE) && tp->copied_seq == tp->rcv_nxt)
		bytes--;
	call_end(LAWS_STATE_TCP_RECV, mapping->call, bytes, &laws_costs.probe);
	return 0;
}

struct laws_hook laws_reader_hooks[] = {
	LAWS_KRETPROBE(tcp_splice_read, on_splice_entry, probe_recv_exit, LAWS_MAY_SLEEP),
	LAWS_KRETPROBE(tcp_read_sock, on_plain_read_sock_entry, probe_recv_exit, 0),
	LAWS_KRETPROBE(tcp_zerocopy_receive, on_zerocopy_entry, on_zerocopy_exit, LAWS_LONG_NOTE),
	/* Without this, MPTCP splices through recvmsg. */
	LAWS_KRETPROBE(mptcp_splice_read, on_splice_entry, probe_recv_exit,
		       LAWS_WAITS | LAWS_SOME_KERNELS, .module = ""),
	LAWS_KRETPROBE(tls_sw_splice_read, on_splice_entry, probe_recv_exit, LAWS_WAITS,
		       .module = "tls"),
	LAWS_KRETPROBE(tls_sw_read_sock, on_read_sock_entry, probe_recv_exit, LAWS_SOME_KERNELS,
		       .module = "tls"),
	{},
};
