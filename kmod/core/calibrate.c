// SPDX-License-Identifier: GPL-2.0-only
/*
 * Measuring what the hooks cost on this machine. Each mechanism is run on a decoy, and the ledger
 * itself says how much of the time fell inside the span and how much outside. The quickest round
 * counts, so this is the cost with warm caches: a lower bound.
 */
#include <linux/export.h>
#include <linux/slab.h>
#include <net/inet_connection_sock.h>

#include "core/calibrate.h"
#include "core/ledger.h"
#include "core/upcalls.h"

#define ROUNDS 32
#define CALLS 8 /* a round, with interrupts off: a few microseconds */

struct laws_costs laws_costs __read_mostly;
EXPORT_SYMBOL_GPL(laws_costs);

struct timing {
	u32 total;
	u32 inside;
};

static void drill_nothing(struct socket *sock)
{
}

static void drill_clock(struct socket *sock)
{
	laws_lap();
}

static u32 per_call(u64 ns)
{
	return min_t(u64, ns, U32_MAX >> LAWS_COST_SHIFT) * (BIT(LAWS_COST_SHIFT) / CALLS);
}

static struct timing run_round(void (*drill)(struct socket *), struct socket *sock,
			       enum laws_state state)
{
	u64 *inside, context, begun;
	struct timing timing;
	unsigned long flags;
	unsigned int i;

	OPTIMIZER_HIDE_VAR(drill);
	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	inside = this_cpu_ptr(
		&laws_cpu.counts.slot[LAWS_SLOT(state, state == LAWS_STATE_TCP_SEND)].time);
	*inside = 0;
	begun = local_clock();
	for (i = 0; i < CALLS; i++)
		drill(sock);
	timing.total = per_call(local_clock() - begun);
	timing.inside = per_call(*inside);
	__this_cpu_write(laws_cpu.context, context);
	local_irq_restore(flags);
	return timing;
}

static struct timing best_round(void (*drill)(struct socket *), struct socket *sock,
				enum laws_state state)
{
	struct timing best = { .total = U32_MAX };
	unsigned int i;

	for (i = 0; i < ROUNDS; i++) {
		struct timing timing = run_round(drill, sock, state);

		if (timing.total < best.total)
			best = timing;
	}
	return best;
}

/* Times a drill whose span, if it has one, is in @state. The decoy socket is a local one. */
static struct laws_cost measure(void (*drill)(struct socket *), struct socket *sock,
				enum laws_state state)
{
	u32 loop = best_round(drill_nothing, sock, state).total;
	struct timing timing = best_round(drill, sock, state);
	u32 total = timing.total - min(loop, timing.total);
	u32 inside = min(timing.inside, total);

	return (struct laws_cost){ .outside = total - inside, .inside = inside };
}

static u32 measure_whole(void (*drill)(struct socket *), struct socket *sock)
{
	return measure(drill, sock, LAWS_STATE_UNSPEC).outside;
}

/* Only the hooks ever see this socket, and they read nothing but its plain fields. */
static struct sock *make_decoy(void)
{
	struct sock *sk = kzalloc(sizeof(struct inet_connection_sock), GFP_KERNEL);

	if (sk) {
		sk->sk_family = AF_INET;
		sk->sk_type = SOCK_STREAM;
		sk->sk_protocol = IPPROTO_TCP;
		sk->sk_route_caps = NETIF_F_LOOPBACK;
	}
	return sk;
}

int laws_calibrate_owners(void)
{
	struct socket sock = { .sk = make_decoy() };

	if (!sock.sk)
		return -ENOMEM;
	laws_costs.own_switch = measure_whole(laws_drill_switch, &sock);
	laws_costs.own_socket = measure_whole(laws_drill_own_socket, &sock);
	laws_costs.own_packet = measure_whole(laws_drill_own_packet, &sock);
	kfree(sock.sk);
	return 0;
}

int laws_calibrate(void)
{
	struct socket sock = { .sk = make_decoy() };
	struct laws_costs costs = {};

	if (!sock.sk)
		return -ENOMEM;
	costs.event = measure(laws_drill_event, &sock, LAWS_STATE_NET_TX);
	costs.call = measure(laws_drill_call, &sock, LAWS_STATE_TCP_SEND);
	costs.probe = measure(laws_drill_probe, &sock, LAWS_STATE_TCP_SEND);
	costs.clock = measure_whole(drill_clock, &sock);
	costs.task_switch = measure_whole(laws_drill_switch, &sock);

	sock.sk->sk_protocol = IPPROTO_UDP;
	costs.event.pass = measure_whole(laws_drill_pass, &sock);
	costs.call.pass = measure_whole(laws_drill_call, &sock);
	costs.probe.pass = measure_whole(laws_drill_probe, &sock);

	/* Hooks may read a mix of old and new, but nothing counts until the ledger starts. */
	laws_costs = costs;
	kfree(sock.sk);
	return 0;
}
