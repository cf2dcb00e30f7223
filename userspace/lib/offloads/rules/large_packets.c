// SPDX-License-Identifier: GPL-2.0-only
/* Rules for changes that go beyond TSO and GRO: merging frames in the NIC, and BIG TCP. */
#include <math.h>

#include "offloads/rules/packets.h"

#define BIG_TCP_BYTES 185000

void rule_hw_gro(const struct rule_context *ctx)
{
	const struct direction *in = &ctx->shape->in;
	struct after after = unchanged(ctx);

	if (setting_feature(ctx->measured, "lro") == FEATURE_ON)
		return rule_out(ctx, ALREADY_IN_USE, "LRO is on, and has the same effect.");
	if (!require_feature(ctx, "rx-gro-hw", "rx-gro-hw on"))
		return;
	merge_received(ctx, &after, packets_needed(in->bytes, messages_in(ctx), MAX_PACKET_BYTES));
	after.buffers = extra_buffers(ctx, &after, MAX_PACKET_BYTES);
	scale_to_counts(ctx, after);
	add_reason(
		ctx,
		"The NIC merges the frames, but the driver still handles each page that they fill.");
}

void rule_big_tcp(const struct rule_context *ctx)
{
	const struct direction *out = &ctx->shape->out, *in = &ctx->shape->in;
	const struct counts *counts = &ctx->measured->interval->counts;
	const char *limit = ctx->shape->ipv6 ? "gso_max_size" : "gso_ipv4_max_size";
	struct after after = unchanged(ctx);
	/* Only packets that are at today's limit can grow. */
	double sent = fmax(2 * out->bytes / MAX_PACKET_BYTES - data_packets(out), 0) *
		      fmax(share_in_calls_of(counts->tx_sizes, MAX_PACKET_BYTES),
			   by_scenario(ctx, 0, 0, 1));
	double received = fmax(2 * in->bytes / MAX_PACKET_BYTES - data_packets(in), 0);
	double fewer = 1 - MAX_PACKET_BYTES / BIG_TCP_BYTES;

	if (setting_number(ctx->measured, limit) > MAX_PACKET_BYTES)
		return rule_out(ctx, ALREADY_IN_USE, "It is already on.");
	if (setting_feature(ctx->measured, "tso") != FEATURE_ON)
		return rule_out(ctx, NOT_APPLICABLE, "It needs TSO first.");
	if (isnan(setting_number(ctx->measured, limit)))
		return rule_out(
			ctx, NOT_APPLICABLE,
			"This kernel does not support it for this IP version. IPv6 needs Linux 5.19, and IPv4 needs 6.3.");
	if (setting_number(ctx->measured, "tso_max_size") >= BIG_TCP_BYTES) {
		ctx->effect->requirement = REQUIRES_SETTING;
		set_command(ctx, "ip link set",
			    ctx->shape->ipv6 ? "gso_max_size 185000 gro_max_size 185000" :
					       "gso_ipv4_max_size 185000 gro_ipv4_max_size 185000");
	} else {
		add_reason(ctx, "This NIC does not support it.");
	}
	sent = data_packets(out) - fewer * fmin(sent, data_packets(out));
	set_counts(&after.out, sent,
		   data_frames(out) * by_scenario(ctx, 1, 1, sent / data_packets(out)), INFINITY);
	set_counts(&after.in,
		   data_packets(in) -
			   fewer * fmin(received, data_packets(in)) * by_scenario(ctx, 0, 1, 1),
		   INFINITY, INFINITY);
	scale_to_counts(ctx, after);
	add_reason(
		ctx,
		"Packets of 64 KiB could grow to 185 kB, so the number of packets would be %s of today's.",
		format_percent((after.out.packets + after.in.packets) /
			       (out->packets + in->packets))
			.text);
}
