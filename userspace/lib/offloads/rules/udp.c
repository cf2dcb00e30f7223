// SPDX-License-Identifier: GPL-2.0-only
/* The rule for passing several UDP datagrams through the stack as one packet. */
#include <math.h>

#include "offloads/rules.h"

#define FEATURE "tx-udp-segmentation"

/* Only datagrams of one flow can be joined. Small ones are taken to be for many peers, as DNS's are. */
#define MIN_STREAM_BYTES 1000

#define MAX_ACK_BYTES 200
#define MAX_ACKS_PER_DATAGRAM 0.75

#define CALL_PARTS (BIT(PART_SYSCALL) | BIT(PART_EPOLL))
#define ABOVE_SEGMENTATION (BIT(PER_SEND) | BIT(PER_PACKET_OUT))
#define ABOVE_AGGREGATION (BIT(PER_RECEIVE) | BIT(PER_PACKET_IN))

static bool is_joined(const struct udp_traffic *udp)
{
	return udp->frames + udp->unseen_frames - udp->fragments > 2 * udp->calls;
}

static bool could_be_joined(const struct udp_traffic *udp)
{
	return udp->calls > 0 && udp->bytes >= MIN_STREAM_BYTES * udp->calls && !is_joined(udp) &&
	       udp->fragmented < udp->calls / 2;
}

/* The application already joins its datagrams, so what is left to gain is the NIC's splitting. */
static void split_in_nic(const struct rule_context *ctx)
{
	const struct udp_traffic *udp = &ctx->shape->udp_out;
	unsigned int units = BIT(PER_FRAME_OUT) | BIT(PER_PACKET_OUT);

	ctx->effect->opt_in = false;
	ctx->effect->remedy = &remedy_udp_gso_in_nic;
	if (!require_feature(ctx, FEATURE, FEATURE " on"))
		return;
	add_reason(
		ctx,
		"The application already sends %s datagrams in each call, which the kernel splits. If the NIC splits them, the driver runs once per call.",
		format_number((udp->frames + udp->unseen_frames) / udp->calls).text);
	scale_udp_cost(ctx, BIT(PART_SEGMENTATION) | BIT(PART_CHECKSUM), units, 0);
	scale_udp_cost(ctx, BY_PACKET, BIT(PER_FRAME_OUT),
		       fmin(by_scenario(ctx, 4, 1, 1) * udp->calls / udp->frames, 1));
}

/*
 * The work in @units is then done once for each batch. Splitting or merging in software costs less
 * for each datagram than that work did.
 */
static void join(const struct rule_context *ctx, struct udp_traffic *udp, unsigned int units,
		 bool in_nic)
{
	double left = 1 /
		      fmin(by_scenario(ctx, 4, 16, 64), MAX_PACKET_BYTES * udp->calls / udp->bytes);

	scale_udp_cost(ctx, BY_PACKET, units | (in_nic ? BIT(PER_FRAME_OUT) : 0), left);
	if (!in_nic)
		ctx->effect->added_ns += by_scenario(ctx, 0.5, 0.25, 0) *
					 ctx->measured->wire_share *
					 udp_time_in(ctx, BY_PACKET, units);
	udp->calls *= left;
}

/* A protocol such as QUIC acknowledges every second datagram, or fewer. Requests come one for one. */
static bool are_acks(const struct udp_traffic *back, const struct udp_traffic *data)
{
	return back->frames > 0 && back->frames < MAX_ACKS_PER_DATAGRAM * data->frames &&
	       back->bytes < MAX_ACK_BYTES * back->frames;
}

/*
 * A batch arrives together, so as with TSO the peer is likely to acknowledge it once. Returns the
 * time per byte of the calls that then have no ACK to read.
 */
static double receive_fewer_acks(const struct rule_context *ctx)
{
	const struct udp_traffic *out = &ctx->shape->udp_out, *in = &ctx->shape->udp_in;
	struct shape *after = &ctx->effect->shape;
	double left = ctx->scenario == SCENARIO_LOW ? 1 :
						      fmin(after->udp_out.calls / in->frames, 1);

	scale_udp_cost(ctx, OF_O, RECEIVING, left);
	after->udp_in.calls *= left;
	after->udp_in.frames *= left;
	return (1 - left) *
	       (udp_time_in(ctx, BY_PACKET, BIT(PER_RECEIVE)) +
		udp_time_in(ctx, CALL_PARTS, ANY) * in->calls / (out->calls + in->calls));
}

void rule_udp_gso(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	const struct udp_traffic *out = &ctx->shape->udp_out, *in = &ctx->shape->udp_in;
	struct shape *after = &ctx->effect->shape;
	bool acked = could_be_joined(out) && are_acks(in, out);
	double left, acks_ns = 0;

	if (isnan(m->udp.bytes))
		return rule_out(ctx, APPLICABILITY_UNKNOWN, "These measurements do not count UDP.");
	if (!is_noticeable(ctx, udp_time_in(ctx, OF_O, ANY)))
		return rule_out(ctx, NOT_APPLICABLE, "UDP takes next to no time on this host.");
	if (m->interval->end->sampled_only)
		return rule_out(ctx, APPLICABILITY_UNKNOWN,
				"No socket calls were counted for the links' traffic.");
	if (out->calls > 0 && is_joined(out))
		return split_in_nic(ctx);
	if (in->calls > 0 && is_joined(in) && !could_be_joined(out))
		return rule_out(ctx, ALREADY_IN_USE, "The application already uses UDP_GRO.");
	if (!could_be_joined(out) && !could_be_joined(in))
		return rule_out(
			ctx, NOT_APPLICABLE,
			"It helps streams of datagrams that nearly fill a frame. These are small, or larger than a frame.");

	ctx->effect->requirement = REQUIRES_APPLICATION;
	if (could_be_joined(out))
		join(ctx, &after->udp_out, ABOVE_SEGMENTATION,
		     setting_feature(m, FEATURE) == FEATURE_ON);
	if (could_be_joined(in))
		join(ctx, &after->udp_in, ABOVE_AGGREGATION, false);
	else if (acked)
		acks_ns = receive_fewer_acks(ctx);
	left = (after->udp_out.calls + after->udp_in.calls) / (out->calls + in->calls);
	scale_udp_cost(ctx, CALL_PARTS, ANY, left);
	/* Most of the application's code still runs for each datagram, but that for an ACK goes with it. */
	save_own_work(ctx, ctx->scenario == SCENARIO_HIGH ?
				   fmax((1 - left) * udp_time_in(ctx, CALL_PARTS, ANY), acks_ns) :
				   acks_ns);
	add_reason(
		ctx,
		"The application makes a call for each datagram, %s times a second. With UDP_SEGMENT and UDP_GRO, the calls and most of the stack's work are done once for 16 datagrams, or for 4 to 64 in the range. That needs runs of datagrams for the same peer, which the samples cannot show.",
		format_count(out->calls + in->calls).text);
	if (acked)
		add_reason(
			ctx,
			"The small datagrams that come back are taken to be ACKs. The likely estimate assumes one for each batch, and the low estimate as many as now.");
}
