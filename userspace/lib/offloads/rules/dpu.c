// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rule for a DPU as it is sold. It switches, routes and filters packets, and serves virtio
 * devices. It does not run the host's sockets. Documentation/cards.md has the sources.
 */
#include <math.h>

#include "offloads/rules.h"

#define IN_SOCKETS (BIT(PER_SEND) | BIT(PER_RECEIVE) | BIT(PER_CONNECTION))

static double share_of_overhead(const struct interval *in, enum laws_state state)
{
	struct state_time o = interval_class(in, LAWS_CLASS_OVERHEAD);

	return fmin(interval_state_ns(in, state) / fmax((double)delta(o.self, o.all), 1), 1);
}

/* The share of the links' traffic that only passes through the host, or NAN if that is unknown. */
static double forwarded_share(const struct measurements *m, const struct shape *shape)
{
	const struct interval *in = m->host->interval;
	const struct stack_counts *c = &in->stack;
	double received = (double)delta(c->loopback_packets, c->packets_in);
	double sent = (double)delta(c->loopback_packets, c->packets_out);
	double not_sockets = fmax(1 - measured_remote_bytes(m) / m->link_payload, 0);
	double routed = (double)c->forwarded / fmax(received, 1);
	/* A bridge or a virtual switch moves more bytes than the packets that IP saw could hold. */
	double bridged = 1 - (received + sent) * MAX_PACKET_BYTES / (m->link_bytes * in->links_s);

	/* What is forwarded to a container ends in this host's sockets after all. */
	if (!m->bytes_from_links)
		return 0;
	/* Older recordings do not say whether IP forwarded its packets or delivered them. */
	if (!in->has_stack || (!c->forwarded && !c->delivered && bridged < 0.5 &&
			       (double)c->segments_out < shape->out.counted * in->links_s / 2))
		return NAN;
	return fmin(fmax(routed, bridged), not_sockets);
}

void rule_dpu(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	const struct interval *in = m->interval;
	double virtio = share_of_overhead(in, LAWS_STATE_NET_VIRT);
	double in_calls = share_of_overhead(in, LAWS_STATE_TCP_SEND) +
			  share_of_overhead(in, LAWS_STATE_TCP_RECV) +
			  share_of_overhead(in, LAWS_STATE_TCP_CONN) +
			  share_of_overhead(in, LAWS_STATE_UDP_SEND) +
			  share_of_overhead(in, LAWS_STATE_UDP_RECV);
	double forwarded = forwarded_share(m, ctx->shape);
	double for_others = virtio + fmax(forwarded, 0) * fmax(1 - virtio - in_calls, 0);

	if (isnan(forwarded) && virtio < 0.1)
		return rule_out(
			ctx, APPLICABILITY_UNKNOWN,
			"Most of the traffic does not go through this host's TCP sockets, and these measurements do not say whether the host forwards it. Measure it again with this version of laws.");
	add_reason(
		ctx,
		"The card takes over the virtual switch, overlays, connection tracking, IPsec and virtio devices. It does not run this host's TCP sockets. Forwarding and virtual machines account for %s of the network overhead. The card takes most of that, but new flows and rules that it does not support still need software. It also takes IPsec's ciphers, and part of the filtering and routing of the host's own packets.",
		format_percent(for_others).text);
	APPEND(ctx->effect->needs, "switch offload");
	scale_cost(ctx, OF_O, ANY, 1 - for_others * by_scenario(ctx, 0.5, 0.8, 0.9));
	/* This part includes the sockets' own route lookups and security hooks, which stay. */
	scale_cost(ctx, BIT(PART_FILTERING), ~IN_SOCKETS, by_scenario(ctx, 0.75, 0.5, 0));
	scale_cost(ctx, BIT(PART_CRYPTO), IPSEC_UNITS, by_scenario(ctx, 0.25, 0, 0));
	if (what_if_has_nic(ctx->predicted->what_if))
		ctx->effect->nic_time = laws_nic_time(predictions_nic(ctx->predicted)->ratios);
}
