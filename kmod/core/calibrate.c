// SPDX-License-Identifier: GPL-2.0-only
/*
 * Measures what the hooks cost on this machine, so that user space can subtract it.
 *
 * Each kind of hook is run on a dummy socket, and the ledger itself shows how much of the time fell
 * inside the span and how much outside. The fastest round is used, so the result is the cost with
 * warm caches, which is a lower bound.
 */
#include <linux/export.h>
#include <linux/slab.h>
#include <net/inet_connection_sock.h>

#include "core/calibrate.h"
#include "core/ledger.h"
#include "core/upcalls.h"

#define ROUNDS 32
#define CALLS_PER_ROUND 8 /* a round keeps interrupts off for a few microseconds */

struct laws_costs laws_costs __read_mostly;
EXPORT_SYMBOL_GPL(laws_costs);

struct timing {
	u32 total;
	u32 inside;
};

static void bench_empty(struct socket *sock)
{
}

static void bench_clock(struct socket *sock)
{
	laws_clock_delta();
}

static u32 per_call(u64 ns)
{
	return min_t(u64, ns, U32_MAX >> LAWS_COST_SHIFT) *
	       (BIT(LAWS_COST_SHIFT) / CALLS_PER_ROUND);
}

static struct timing run_round(void (*bench)(struct socket *), struct socket *sock,
			       enum laws_state state)
{
	u64 *inside, context, start;
	struct timing timing;
	unsigned long flags;
	unsigned int i;

	OPTIMIZER_HIDE_VAR(bench);
	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	/* The ledger may be running, and the time so far is not the benchmark's. */
	laws_charge(laws_current_slot(context), laws_clock_delta(), 0);
	inside = this_cpu_ptr(
		&laws_cpu.counts.slot[LAWS_SLOT(state, state == LAWS_STATE_TCP_SEND)].time);
	*inside = 0;
	start = local_clock();
	for (i = 0; i < CALLS_PER_ROUND; i++)
		bench(sock);
	timing.total = per_call(local_clock() - start);
	timing.inside = per_call(*inside);
	__this_cpu_write(laws_cpu.context, context);
	local_irq_restore(flags);
	return timing;
}

static struct timing best_round(void (*bench)(struct socket *), struct socket *sock,
				enum laws_state state)
{
	struct timing best = { .total = U32_MAX };
	unsigned int i;

	for (i = 0; i < ROUNDS; i++) {
		struct timing timing = run_round(bench, sock, state);

		if (timing.total < best.total)
			best = timing;
	}
	return best;
}

/*
 * Times @bench, whose span (if it opens one) is in @state. The dummy socket counts as local, so a
 * send span uses the local slot.
 */
static struct laws_cost measure(void (*bench)(struct socket *), struct socket *sock,
				enum laws_state state)
{
	u32 loop = best_round(bench_empty, sock, state).total;
	struct timing timing = best_round(bench, sock, state);
	u32 total = timing.total - min(loop, timing.total);
	u32 inside = min(timing.inside, total);

	return (struct laws_cost){ .outside = total - inside, .inside = inside };
}

static u32 measure_total(void (*bench)(struct socket *), struct socket *sock)
{
	return measure(bench, sock, LAWS_STATE_UNSPEC).outside;
}

/*
 * Only the handlers see this socket. They read its scalar fields and follow none of its pointers,
 * so it needs no other initialisation.
 */
static struct sock *alloc_dummy_sock(void)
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
	struct socket sock = { .sk = alloc_dummy_sock() };

	if (!sock.sk || laws_bench_eviction_alloc()) {
		kfree(sock.sk);
		return -ENOMEM;
	}
	laws_costs.eviction = measure_total(laws_bench_eviction, &sock);
	laws_bench_eviction_free();
	laws_costs.owner_switch = measure_total(laws_bench_switch, &sock);
	laws_costs.owner_socket = measure_total(laws_bench_owner_socket, &sock);
	laws_costs.owner_packet = measure_total(laws_bench_owner_packet, &sock);
	kfree(sock.sk);
	return 0;
}

int laws_calibrate(void)
{
	struct socket sock = { .sk = alloc_dummy_sock() };
	struct laws_costs costs = {};

	if (!sock.sk)
		return -ENOMEM;
	costs.event = measure(laws_bench_event, &sock, LAWS_STATE_NET_TX);
	costs.call = measure(laws_bench_call, &sock, LAWS_STATE_TCP_SEND);
	costs.probe = measure(laws_bench_probe, &sock, LAWS_STATE_TCP_SEND);
	costs.clock = measure_total(bench_clock, &sock);
	costs.task_switch = measure_total(laws_bench_switch, &sock);
	costs.callback_lookup = measure_total(laws_bench_callback_lookup, &sock);
	costs.irq_lookup = measure_total(laws_bench_irq_lookup, &sock);

	/* The handlers ignore an SCTP socket, which gives the cost of a hit that opens no span. */
	sock.sk->sk_protocol = IPPROTO_SCTP;
	costs.event.hit = measure_total(laws_bench_hit, &sock);
	costs.call.hit = measure_total(laws_bench_call, &sock);
	costs.probe.hit = measure_total(laws_bench_probe, &sock);

	/*
	 * Hooks may read a mix of old and new costs. That is harmless, because their counts are
	 * discarded until the ledger starts.
	 */
	laws_costs = costs;
	kfree(sock.sk);
	return 0;
}
