// SPDX-License-Identifier: GPL-2.0-only
/* Rules for purchases: cards that take over protocol work and, for comparison, plain capacity. */
#include <math.h>

#include "offloads/rules.h"

#define CALLS (BIT(PER_SEND) | BIT(PER_RECEIVE))
#define BELOW_CALLS (~CALLS & ~BIT(PER_CONNECTION))

#define STACK \
	(BIT(PART_PROTOCOL) | BIT(PART_FILTERING) | BIT(PART_SEGMENTATION) | BIT(PART_CHECKSUM))

/*
 * The share of the stack's and the driver's work below the calls that is for XDP, tunnels or other
 * protocols. A tunnel's ciphers are a part of their own.
 */
static double share_for_others(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	struct state_time o = interval_class(m->interval, LAWS_CLASS_OVERHEAD);
	double others = m->o * measured_other_protocols_ns(m) / (double)delta(o.self, o.all);
	double ciphers = fmin(time_in(ctx, BIT(PART_CRYPTO), BELOW_CALLS),
			      m->o * fmax(measured_tunnel_share(m), 0));

	return fmin(
		fmax((others - ciphers) / time_in(ctx, STACK | BIT(PART_DRIVER), BELOW_CALLS), 0),
		1);
}

/* The driver posts each call to the card, which costs as much as handling one frame. */
static void keep_driver_for_calls(const struct rule_context *ctx, double others)
{
	const struct shape *shape = ctx->shape;
	double posts = fmax(shape->out.calls + shape->in.calls,
			    (shape->out.bytes + shape->in.bytes) / MAX_PACKET_BYTES);
	double left =
		fmin(by_scenario(ctx, 4, 1, 1) * posts / (shape->out.frames + shape->in.frames), 1);

	scale_cost(ctx, BIT(PART_DRIVER), ANY, others + (1 - others) * left);
}

void rule_toe(const struct rule_context *ctx)
{
	double others = share_for_others(ctx);

	if (ctx->measured->bytes_from_links)
		return rule_out(ctx, NOT_APPLICABLE,
				"Most of the traffic does not go through this host's TCP sockets.");
	add_reason(
		ctx,
		"The card runs TCP/IP. The CPUs still handle socket calls, with their copies, page allocation and wake-ups, and the driver passes each call to the card. The host's firewall no longer sees the traffic.");
	if (others > 0.05)
		add_reason(
			ctx,
			"About %s of the work below the socket calls is for XDP, tunnels or other protocols, and stays on the CPUs.",
			format_percent(others).text);
	scale_cost(ctx, STACK, BELOW_CALLS, others);
	scale_cost(ctx, STACK, BIT(PER_CONNECTION), by_scenario(ctx, 1, 1, 0));
	keep_driver_for_calls(ctx, others);
}

/* This builds on predict_rdma(), and also removes the system calls, which verbs do not need. */
void rule_rdma(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	const struct ratios *ratios = &predictions_find(ctx->predicted, PREDICTION_RDMA)->ratios;

	if (isnan(ratios->share))
		return rule_out(ctx, APPLICABILITY_UNKNOWN,
				"No socket calls were counted for the links' traffic.");
	if (ratios->share == 0)
		return rule_out(ctx, ALREADY_IN_USE,
				"The links carry no TCP traffic that could move to RDMA.");
	add_reason(
		ctx,
		"The adapter takes over TCP's work, and each socket call becomes an RDMA message. %s System call overhead is also removed. The high estimate removes epoll as well. The application must be rewritten to use RDMA.",
		ctx->predicted->what_if->rdma_profile ?
			"The cost of a message comes from the profile." :
			"The cost of a message is assumed; 'laws-rdma profile' measures it.");
	scale_cost(ctx, OF_O | BIT(PART_UNCLASSIFIED), ANY,
		   1 - ratios->share / m->wire_share * m->o /
				   time_in(ctx, OF_O | BIT(PART_UNCLASSIFIED), ANY));
	scale_cost(ctx, BIT(PART_SYSCALL), ANY, by_scenario(ctx, 1, 0, 0));
	scale_cost(ctx, BIT(PART_EPOLL), ANY, by_scenario(ctx, 1, 1, 0));
	ctx->effect->added_ns = ctx->predicted->measured->o *
				by_scenario(ctx, ctx->predicted->rdma_unbatched, ratios->added,
					    ratios->added);
	ctx->effect->nic_time = laws_nic_time(*ratios);
}

void rule_faster_link(const struct rule_context *ctx)
{
	static const double speeds[] = { 1e9, 10e9, 25e9, 100e9, 200e9, 400e9, 800e9, 1600e9 };
	double speed = ctx->measured->limiting->speed, next = 2 * speed;

	if (isnan(speed))
		return rule_out(ctx, APPLICABILITY_UNKNOWN,
				"The link's speed is unknown. Give it with --link-speed.");
	for (size_t i = ARRAY_SIZE(speeds); i-- && speeds[i] >= 2 * speed;)
		next = speeds[i];
	add_reason(ctx, "The link goes from %s to %s. The CPU time per byte does not change.",
		   format_bit_rate(speed).text, format_bit_rate(next).text);
	ctx->effect->link_gain = next / speed - 1;
}

/*
 * With twice the CPUs, each one waits for a lock behind twice as many others. At worst the lock's
 * cache line also travels twice as often while it waits.
 */
void rule_more_cpus(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	double locks = breakdown_subpart(&m->breakdown, SUBPART_LOCKS);

	add_reason(
		ctx,
		"The work is assumed to spread evenly over the new CPUs. The low estimate assumes that they add only 75%% more capacity.");
	ctx->effect->cpu_gain = by_scenario(ctx, 0.75, 1, 1);
	if (!is_noticeable(ctx, locks))
		return;
	add_reason(
		ctx,
		"Lock contention takes %s of the busy time. Its cost per byte is likely to double with the CPUs, and may quadruple, so more CPUs can lower throughput.",
		format_percent(locks / (m->a + m->o)).text);
	ctx->effect->added_ns = locks * by_scenario(ctx, 3, 1, 0);
}
