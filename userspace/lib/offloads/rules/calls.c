// SPDX-License-Identifier: GPL-2.0-only
/* Rules for changes to the application that move the same bytes in fewer calls or connections. */
#include <math.h>

#include "offloads/rules/packets.h"
#include "offloads/rules/tls_library.h"
#include "util/parse.h"

/* A batch is this many calls, and a call is small if a batch of them fits in one packet. */
#define BATCH_CALLS 16
#define SMALL_CALL_BYTES (MAX_PACKET_BYTES / BATCH_CALLS)

/* A connection that is reused does the work of this many of today's. */
#define REUSES 100

/* Linux acknowledges this many packets of a new connection at once (TCP_MAX_QUICKACKS). */
#define QUICK_ACKS 16

#define WAITING_AND_CALLING (BIT(PART_SYSCALL) | BIT(PART_EPOLL))

/* Scales the costs to new counts. Freeing what was sent follows the packets, not the pure ACKs. */
static void scale_to_messages(const struct rule_context *ctx, struct after after)
{
	const struct shape *shape = ctx->shape;

	scale_to_counts(ctx, after);
	for (size_t part = 0; part < NR_PARTS; part++)
		ctx->effect->left[part][PER_ACK] = 1;
	scale_cost(ctx, BY_PACKET, BIT(PER_ACK),
		   data_packets(&after.out) / data_packets(&shape->out));
	scale_cost(ctx, BY_PACKET, BIT(PER_SEND), after.out.calls / shape->out.calls);
	scale_cost(ctx, BY_PACKET, BIT(PER_RECEIVE), after.in.calls / shape->in.calls);
	scale_cost(ctx, WAITING_AND_CALLING, BIT(PER_UNKNOWN),
		   (after.out.calls + after.in.calls) / (shape->out.calls + shape->in.calls));
}

/* Joins the small calls of one direction, @depth at a time. Each had a packet of its own. */
static void batch(const struct rule_context *ctx, struct direction *d, const uint64_t *sizes,
		  double depth, bool nic_joins)
{
	double small = d->calls * (1 - share_of_calls_of(sizes, SMALL_CALL_BYTES));
	double fewer = fmax(small * (1 - 1 / depth), 0), packets;

	/* TCP counts some small packets of data as ACKs too. */
	d->acks = fmin(d->acks, fmax(d->packets - d->calls, 0));
	packets = fmax(data_packets(d) * (1 - fewer / fmax(d->calls, data_packets(d))),
		       d->bytes / MAX_PACKET_BYTES);
	d->calls -= fewer;
	set_counts(d, packets,
		   nic_joins ? packets : packets_needed(d->bytes, packets, ctx->shape->mss),
		   d->acks * fmin(packets / data_packets(d), 1));
}

void rule_batching(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	const struct counts *counts = &m->interval->counts;
	const struct shape *shape = ctx->shape;
	double calls = shape->out.calls + shape->in.calls;
	double each = fmax(shape->out.calls, shape->in.calls) / shape->connections;
	double depth = fmin(by_scenario(ctx, sqrt(BATCH_CALLS), BATCH_CALLS, BATCH_CALLS), each);
	struct after after = unchanged(ctx);

	ctx->effect->requirement = REQUIRES_APPLICATION;
	if (!require_calls(ctx))
		return;
	if (share_in_calls_of(counts->tx_sizes, SMALL_CALL_BYTES) > 0.5 ||
	    share_in_calls_of(counts->rx_sizes, SMALL_CALL_BYTES) > 0.5 || !(calls > 0))
		return rule_out(ctx, NOT_APPLICABLE,
				"Most of the bytes already move in calls of 4 KiB or more.");
	if (is_one_of(m->peers.protocol ?: "", "HTTP, HTTPS"))
		return rule_out(
			ctx, NOT_APPLICABLE,
			"Most of the traffic is HTTP, whose servers answer each request with a call of its own.");
	if (each < BATCH_CALLS)
		return rule_out(
			ctx, NOT_APPLICABLE,
			"A connection makes too few calls to batch. Reuse connections first.");
	batch(ctx, &after.out, counts->tx_sizes, depth, setting_feature(m, "tso") == FEATURE_ON);
	batch(ctx, &after.in, counts->rx_sizes, depth,
	      setting_feature(m, "rx-gro-hw") == FEATURE_ON ||
		      setting_feature(m, "lro") == FEATURE_ON);
	scale_to_messages(ctx, after);
	save_own_work(ctx, (1 - (after.out.calls + after.in.calls) / calls) *
				   (time_in(ctx, BY_PACKET, BIT(PER_SEND) | BIT(PER_RECEIVE)) +
				    time_in(ctx, WAITING_AND_CALLING, BIT(PER_UNKNOWN))));
	add_reason(
		ctx,
		"The host makes %s socket calls a second, of %s on average. Batches of %d need fewer calls, packets and wake-ups. The application's own code for a call is assumed to cost as much as the kernel's. The low estimate has batches of 4, and saves none of that code.",
		format_count(calls).text,
		format_bytes((shape->out.bytes + shape->in.bytes) / calls).text, BATCH_CALLS);
}

/* The packets of data beyond those that the calls and the bytes need. */
static double spare_packets(const struct direction *d)
{
	return fmax(data_packets(d) - fmax(d->calls, d->bytes / MAX_PACKET_BYTES), 0);
}

/* Takes @fewer small packets out of one direction, starting with those that carry nothing. */
static void drop_packets(struct direction *d, double fewer)
{
	double acks = fmin(fewer, d->acks);
	double others = fmin(fewer - acks, spare_packets(d));

	set_counts(d, data_packets(d) - others, data_frames(d) - others, d->acks - acks);
}

/* A new connection's small window splits its first messages, and the peer acknowledges each piece. */
static void skip_slow_start(struct direction *d, struct direction *back, double connections)
{
	double before = data_packets(d);
	double fewer = fmin(connections * QUICK_ACKS, spare_packets(d));

	if (!(fewer > 0))
		return;
	set_counts(d, before - fewer, data_frames(d) - fewer, INFINITY);
	set_acks(back, back->acks * data_packets(d) / before);
}

void rule_connection_reuse(const struct rule_context *ctx)
{
	const struct shape *shape = ctx->shape;
	double left = 1 / by_scenario(ctx, sqrt(REUSES), REUSES, REUSES);
	double tls = tls_library_ns(ctx, TLS_HANDSHAKES);
	double ns = time_in(ctx, ~BIT(PART_TLS_LIBRARY), BIT(PER_CONNECTION));
	/* Opening and closing take three to five packets each way, with the ACKs that they provoke. */
	double packets = (1 - left) * shape->connections * by_scenario(ctx, 3, 4, 5);
	struct after after = unchanged(ctx);

	ctx->effect->requirement = REQUIRES_APPLICATION;
	if (!require_calls(ctx))
		return;
	if (!(shape->connections > 0) || !is_noticeable(ctx, ns + tls))
		return rule_out(
			ctx, NOT_APPLICABLE,
			"Opening and closing connections takes next to no time on this host.");
	drop_packets(&after.out, packets);
	drop_packets(&after.in, packets);
	/* A connection that pauses starts slowly again, which the low estimate assumes. */
	if (ctx->scenario != SCENARIO_LOW) {
		skip_slow_start(&after.out, &after.in, (1 - left) * shape->connections);
		skip_slow_start(&after.in, &after.out, (1 - left) * shape->connections);
	}
	scale_to_messages(ctx, after);
	scale_cost(ctx, ~BIT(PART_TLS_LIBRARY), BIT(PER_CONNECTION), left);
	scale_tls_library(ctx, TLS_HANDSHAKES, left);
	/* The samples tell the calls that open and close apart, so little else is likely to go. */
	if (ctx->scenario == SCENARIO_HIGH)
		save_own_work(ctx, (1 - left) * ns);
	ctx->effect->shape.connections *= left;
	add_reason(
		ctx,
		"The host opens %s connections a second, and each moves %s. If one served %d times as long, most of the work and the packets of opening, closing and slow start would go. The low estimate has 10 times, and keeps slow start. Only the high estimate saves any of the application's own code.",
		format_count(shape->connections).text,
		format_bytes((shape->out.bytes + shape->in.bytes) / shape->connections).text,
		REUSES);
	explain_handshakes(ctx);
}
