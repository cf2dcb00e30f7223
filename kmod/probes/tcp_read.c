// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times the reads of a TCP socket that bypass inet_recvmsg(): splice, in-kernel readers and
 * zero-copy receive.
 */
#include <net/tcp.h>

#include "probes/call.h"
#include "probes/sockmap.h"

static int on_splice_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return laws_tcp_probe_entry(instance, laws_socket_arg(regs, 0)->sk, LAWS_STATE_TCP_RECV,
				    true);
}

/*
 * This is for in-kernel readers such as nvme-tcp. Splice also gets here, but with its own span
 * already open.
 */
static int on_read_sock_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	if (in_task() && !laws_in_call())
		return laws_tcp_probe_entry(instance,
					    (struct sock *)regs_get_kernel_argument(regs, 0),
					    LAWS_STATE_TCP_RECV, true);
	laws_charge_hit(&laws_costs.probe);
	return LAWS_SKIP_EXIT;
}

/*
 * Upper-layer protocols such as kTLS also call tcp_read_sock(), and so does a sockmap's parser. Skip
 * them, because their bytes are counted when they are read or redirected.
 */
static int on_plain_read_sock_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sock *sk = (struct sock *)regs_get_kernel_argument(regs, 0);

	if (!READ_ONCE(inet_csk(sk)->icsk_ulp_ops) && !laws_sockmap_is_counted(sk))
		return on_read_sock_entry(instance, regs);
	laws_charge_hit(&laws_costs.probe);
	return LAWS_SKIP_EXIT;
}

/* tcp_zerocopy_receive() does not return a byte count, so measure how far copied_seq advances. */
struct zerocopy {
	struct laws_call call;
	u32 copied_seq; /* the caller holds the socket lock for the whole call */
};

static_assert(sizeof(struct zerocopy) <= LAWS_LARGE_DATA_SIZE);

static int on_zerocopy_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct zerocopy *zerocopy = (struct zerocopy *)instance->data;
	const struct sock *sk = (struct sock *)regs_get_kernel_argument(regs, 0);

	zerocopy->copied_seq = ((const struct tcp_sock *)sk)->copied_seq;
	return laws_tcp_probe_entry(instance, sk, LAWS_STATE_TCP_RECV, true);
}

static int on_zerocopy_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct zerocopy *zerocopy = (struct zerocopy *)instance->data;
	const struct tcp_sock *tp = (const struct tcp_sock *)zerocopy->call.sk;
	int bytes = tp->copied_seq - zerocopy->copied_seq;

	/* The peer's FIN takes a sequence number but is not payload. */
	if (bytes && sock_flag(zerocopy->call.sk, SOCK_DONE) && tp->copied_seq == tp->rcv_nxt)
		bytes--;
	laws_tcp_leave(LAWS_STATE_TCP_RECV, zerocopy->call, bytes, &laws_costs.probe);
	return 0;
}

struct laws_hook laws_tcp_read_hooks[] = {
	LAWS_KRETPROBE(tcp_splice_read, on_splice_entry, laws_tcp_probe_recv_exit,
		       LAWS_LARGE_POOL_IF_CHEAP),
	LAWS_KRETPROBE(tcp_read_sock, on_plain_read_sock_entry, laws_tcp_probe_recv_exit, 0),
	LAWS_KRETPROBE(tcp_zerocopy_receive, on_zerocopy_entry, on_zerocopy_exit, LAWS_LARGE_DATA),
	/* On kernels without this function, MPTCP splices through recvmsg. */
	LAWS_KRETPROBE(mptcp_splice_read, on_splice_entry, laws_tcp_probe_recv_exit,
		       LAWS_MEDIUM_POOL | LAWS_SOME_KERNELS, .module = ""),
	LAWS_KRETPROBE(tls_sw_splice_read, on_splice_entry, laws_tcp_probe_recv_exit,
		       LAWS_MEDIUM_POOL, .module = "tls"),
	LAWS_KRETPROBE(tls_sw_read_sock, on_read_sock_entry, laws_tcp_probe_recv_exit,
		       LAWS_SOME_KERNELS, .module = "tls"),
	{},
};
