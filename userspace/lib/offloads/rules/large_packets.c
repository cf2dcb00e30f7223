// SPDX-License-Identifier: GPL-2.0-only
/* Rules for changes that go beyond TSO and GRO: merging frames in the NIC, and BIG TCP. */
#include <math.h>

#include "offloads/rules/packets.h"

/* A packet holds at most 17 fragments (MAX_SKB_FRAGS), and each page of a file is one. */
#define MAX_FILE_PACKET_BYTES (17 * 4096.0)

static bool is_held_off(const struct measurements *m, const char *feature)
{
	return !strcmp(setting_text(m, feature) ?: "", "off [requested on]");
}

/* The kernel drops packets that LRO has merged, unless they are for this host's own sockets. */
static bool may_use_lro(const struct measurements *m)
{
	const struct interval *in = m->host->interval;

	return setting_feature(m, "lro") == FEATURE_OFF && in->has_stack && in->stack.delivered &&
	       !in->stack.forwarded && !m->host->bytes_from_links && !main_tunnel(m) &&
	       !FIND(d, in->devices, in->nr_devices,
		     d->sample->master && d->sample->master != d->sample->parent &&
			     path_includes(in, d));
}

/* Returns false if the NIC cannot be made to merge frames, and then rules the change out. */
static bool require_merging(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	enum feature lro = setting_feature(m, "lro");
	bool only_lro = setting_feature(m, "rx-gro-hw") == FEATURE_ABSENT && lro == FEATURE_OFF;

	if (lro == FEATURE_ON) {
		rule_out(ctx, ALREADY_IN_USE, "LRO is on, and has the same effect.");
		return false;
	}
	if (is_held_off(m, only_lro ? "lro" : "rx-gro-hw")) {
		rule_out(
			ctx, NOT_APPLICABLE,
			"It was requested, but the driver keeps it off. Drivers do that under XDP, in switchdev mode, with CQE compression, and without GRO or receive checksums.");
		return false;
	}
	if (only_lro && may_use_lro(m)) {
		ctx->effect->remedy = &remedy_lro;
		add_reason(ctx,
			   "This NIC has LRO instead, which suits a host that forwards nothing.");
		return require_feature(ctx, "lro", "lro on");
	}
	if (only_lro)
		add_reason(ctx,
			   "This NIC has only LRO, which is unsafe on a host that may forward.");
	return require_feature(ctx, "rx-gro-hw", "rx-gro-hw on");
}

void rule_hw_gro(const struct rule_context *ctx)
{
	const struct direction *in = &ctx->shape->in;
	struct after after = unchanged(ctx);
	bool by_frame;

	if (!require_merging(ctx))
		return;
	/* mlx5 still has a completion for each frame, and so may a NIC that is yet to be chosen. */
	by_frame = ctx->effect->requirement == REQUIRES_PURCHASE ?
			   ctx->scenario == SCENARIO_LOW :
			   ctx->effect->remedy != &remedy_lro &&
				   !strcmp(setting_text(ctx->measured, "driver") ?: "",
					   "mlx5_core");
	merge_received(ctx, &after, packets_needed(in->bytes, messages_in(ctx), MAX_PACKET_BYTES));
	after.buffers = by_frame ? after.buffers + in->frames - after.in.frames :
				   extra_buffers(ctx, &after, MAX_PACKET_BYTES);
	scale_to_counts(ctx, after);
	add_reason(ctx, "The NIC merges the frames, but the driver still handles %s.",
		   by_frame ? "a completion for each one" : "each page that they fill");
}

/* The names of the limits on the size of packets, which depend on the IP version. */
struct size_limits {
	const char *send, *receive;
};

/* A socket takes its limit from the device that its route names, but only a port merges frames. */
static void set_size_command(const struct rule_context *ctx, struct size_limits names, double send)
{
	const struct measurements *m = ctx->measured;

	for_each(device, m->interval->devices, m->interval->nr_devices) {
		struct sentence after = {}, undo = {};

		if (send > MAX_PACKET_BYTES) {
			APPEND(after.text, " %s %.0f", names.send, send);
			APPEND(undo.text, " %s %s", names.send,
			       device_setting(m, device, names.send) ?: "65536");
		}
		if (device->is_port) {
			APPEND(after.text, " %s %d", names.receive, BIG_TCP_BYTES);
			APPEND(undo.text, " %s %s", names.receive,
			       device_setting(m, device, names.receive) ?: "65536");
		}
		if (*after.text && path_includes(m->interval, device))
			add_command(ctx, device, "ip link set", after.text + 1, undo.text + 1);
	}
}

/* The packets per second that go if those at today's limit grow to @size. */
static double fewer_packets(const struct direction *d, double share, double size)
{
	double full = fmin(fmax(2 * d->bytes / MAX_PACKET_BYTES - data_packets(d), 0) * share,
			   data_packets(d));

	return full * fmax(1 - MAX_PACKET_BYTES / size, 0);
}

static double fewer_sent(const struct rule_context *ctx, double size)
{
	double files = ctx->shape->from_files;
	double share =
		fmax(share_in_calls_of(ctx->measured->interval->counts.tx_sizes, MAX_PACKET_BYTES),
		     by_scenario(ctx, 0, 0, 1));

	return fewer_packets(&ctx->shape->out, share * (1 - files), size) +
	       fewer_packets(&ctx->shape->out, share * files, fmin(size, MAX_FILE_PACKET_BYTES));
}

static bool require_big_tcp(const struct rule_context *ctx, struct size_limits names)
{
	const struct measurements *m = ctx->measured;
	bool sends = ctx->shape->out.bytes >= ctx->shape->in.bytes;
	/* Older recordings lack IPv4's limit for receiving. */
	bool by_receive = !sends && setting_text(m, names.receive);

	if (setting_number(m, by_receive ? names.receive : names.send) > MAX_PACKET_BYTES)
		rule_out(ctx, ALREADY_IN_USE, "It is already on.");
	else if (setting_feature(m, sends ? "tso" : "gro") != FEATURE_ON)
		rule_out(ctx, NOT_APPLICABLE,
			 sends ? "It needs TSO first." : "It needs GRO first.");
	else if (isnan(setting_number(m, names.send)))
		rule_out(
			ctx, NOT_APPLICABLE,
			"This kernel does not support it for this IP version. IPv6 needs Linux 5.19, and IPv4 needs 6.3.");
	else if (main_tunnel(m))
		rule_out(ctx, NOT_APPLICABLE, "The packets of a tunnel cannot grow beyond 64 KiB.");
	return !ctx->effect->applicability;
}

void rule_big_tcp(const struct rule_context *ctx)
{
	const struct direction *out = &ctx->shape->out, *in = &ctx->shape->in;
	struct size_limits names = { "gso_ipv4_max_size", "gro_ipv4_max_size" };
	double send = fmin(fmax(setting_number(ctx->measured, "tso_max_size"), 0), BIG_TCP_BYTES);
	double received = fewer_packets(in, 1, BIG_TCP_BYTES), sent;
	/* It has lowered throughput on real networks, so the low estimate is no gain. */
	double works = by_scenario(ctx, 0, 1, 1);
	struct after after = unchanged(ctx);

	if (ctx->shape->ipv6)
		names = (struct size_limits){ "gso_max_size", "gro_max_size" };
	if (!require_big_tcp(ctx, names))
		return;
	/* The kernel merges what it receives, so that direction needs nothing from the NIC. */
	if (send > MAX_PACKET_BYTES || in->bytes > out->bytes) {
		ctx->effect->requirement = REQUIRES_SETTING;
		set_size_command(ctx, names, send);
	} else {
		add_reason(ctx, "This NIC does not support it.");
		send = BIG_TCP_BYTES;
	}
	sent = data_packets(out) - works * fewer_sent(ctx, send);
	set_counts(&after.out, sent,
		   data_frames(out) * by_scenario(ctx, 1, 1, sent / data_packets(out)), INFINITY);
	set_counts(&after.in, data_packets(in) - works * received, INFINITY, INFINITY);
	scale_to_counts(ctx, after);
	add_reason(
		ctx,
		"Packets of 64 KiB could grow to %s, or to 68 KiB with sendfile, so the number of packets would be %s of today's. The low estimate is no gain, because larger bursts can cause loss.",
		format_bytes(in->bytes > out->bytes ? BIG_TCP_BYTES : send).text,
		format_percent((after.out.packets + after.in.packets) /
			       (out->packets + in->packets))
			.text);
}
