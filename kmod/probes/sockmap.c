// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the bytes that a sockmap's verdict program takes from one socket and sends out of another.
 * No receive call ever returns them, so they count as received when a kernel worker has sent them.
 * What the program passes, or redirects to another socket's input, is counted when it is read.
 */
#include "core/upcalls.h"
#include "probes/sockmap.h"
#include "probes/udp.h"

struct redirect {
	bool udp, local;
};

static_assert(sizeof(struct redirect) <= LAWS_DATA_SIZE);

static int on_redirect_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct sk_buff *skb = (struct sk_buff *)regs_get_kernel_argument(regs, 1);
	struct redirect *redirect = (struct redirect *)instance->data;
	/* The destructor holds the socket that received it. A stream parser's message has none. */
	const struct sock *from = skb->destructor ? skb->sk : NULL;

	if (from && !laws_any_sk_is_tcp(from) && !laws_any_sk_is_udp(from)) {
		laws_charge_hit(&laws_costs.probe);
		return LAWS_SKIP_EXIT;
	}
	redirect->udp = laws_sk_is_udp(from);
	redirect->local = skb->skb_iif == LOOPBACK_IFINDEX ||
			  (laws_sk_is_tcp(from) && laws_sk_is_local(from));
	return LAWS_RUN_EXIT;
}

static int on_redirect_exit(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct redirect *redirect = (struct redirect *)instance->data;
	int sent = regs_return_value(regs);
	unsigned long flags;

	local_irq_save(flags);
	if (sent > 0 && redirect->udp)
		laws_count_udp(false, redirect->local, true, sent);
	else if (sent > 0)
		laws_count_tcp(false, redirect->local, true, sent);
	laws_charge_hook_cost(laws_costs.probe.outside + laws_costs.probe.inside);
	local_irq_restore(flags);
	return 0;
}

struct laws_hook laws_sockmap_hooks[] = {
	LAWS_KRETPROBE(skb_send_sock, on_redirect_entry, on_redirect_exit, LAWS_SOME_KERNELS,
		       .module = ""),
	{},
};

bool laws_sockmap_is_counted(const struct sock *sk)
{
	return (unsigned long)READ_ONCE(sk->sk_user_data) & LAWS_SOCKMAP_BIT &&
	       READ_ONCE(laws_sockmap_hooks[0].attached);
}
