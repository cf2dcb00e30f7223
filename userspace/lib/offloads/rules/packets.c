// SPDX-License-Identifier: GPL-2.0-only
/* Rules for changes that carry the same bytes in fewer packets or frames. */
#include <math.h>

#include "offloads/rules/packets.h"

#define JUMBO_MTU 9000
#define BUFFER_BYTES 4096	/* a page, which is what most drivers receive into */
#define SOCKET_PAGE_BYTES 32768 /* the blocks of memory that a socket copies into for sending */

/* A frame that is larger than a buffer takes several. */
static double buffers_needed(const struct direction *in)
{
	return fmax(in->frames, in->bytes / BUFFER_BYTES);
}

struct after unchanged(const struct rule_context *ctx)
{
	const struct direction *in = &ctx->shape->in;

	return (struct after){ ctx->shape->out, *in, buffers_needed(in) - in->frames };
}

void set_counts(struct direction *d, double packets, double frames, double acks)
{
	acks = fmin(acks, d->acks);
	d->packets = fmin(packets, data_packets(d)) + acks;
	d->frames = fmin(frames, data_frames(d)) + acks;
	d->acks = acks;
}

void set_acks(struct direction *d, double acks)
{
	set_counts(d, INFINITY, INFINITY, acks);
}

/*
 * The receive buffer space in use. A driver gives a standard frame, even a pure ACK, between 1.5 KiB
 * and half a page. A larger frame takes whole pages.
 */
static double buffer_bytes(const struct rule_context *ctx, const struct direction *in)
{
	double small = by_scenario(ctx, 1536, 1792, 2048), frame = in->bytes / data_frames(in);

	return in->acks * small +
	       data_frames(in) * (frame > 2048 ? BUFFER_BYTES * ceil(frame / BUFFER_BYTES) : small);
}

/* A frame needs a DMA mapping for its headers, and one for each block that its payload touches. */
static double mappings(const struct direction *out, double from_files)
{
	return out->frames + data_frames(out) +
	       out->bytes * (from_files / BUFFER_BYTES + (1 - from_files) / SOCKET_PAGE_BYTES);
}

/*
 * A driver fills and cleans one descriptor for each mapping. All of the IOMMU's work follows the
 * mappings. The samples do not show how much of the driver's own work does, but its doorbell, its
 * completion and the freeing of the packet come once a frame, so at most half is assumed to.
 */
static void scale_mappings(const struct rule_context *ctx, const struct direction *after)
{
	const struct direction *out = &ctx->shape->out;
	double iommu =
		ctx->measured->breakdown.subpart_share[PART_DRIVER][PER_FRAME_OUT][SUBPART_IOMMU];
	double share = iommu + (1 - iommu) * by_scenario(ctx, 0.5, 0.25, 0);
	double growth = mappings(after, ctx->effect->shape.from_files) / after->frames /
			(mappings(out, ctx->shape->from_files) / out->frames);

	if (!isfinite(growth))
		return;
	if (growth < 1)
		share = iommu;
	scale_cost(ctx, BIT(PART_DRIVER), BIT(PER_FRAME_OUT), 1 - share + share * growth);
	ctx->effect->iommu_growth = growth / (1 - share + share * growth) - 1;
}

/* Scales each kind of work by the change in the number of the units that it is done for. */
void scale_to_counts(const struct rule_context *ctx, struct after after)
{
	const struct direction *out = &ctx->shape->out, *in = &ctx->shape->in;

	/* In these three units, pages hold packet metadata and not payload, so they shrink too. */
	scale_cost(ctx, BY_PACKET | BIT(PART_PAGES), BIT(PER_PACKET_OUT),
		   after.out.packets / out->packets);
	scale_cost(ctx, BY_PACKET | BIT(PART_PAGES), BIT(PER_FRAME_OUT),
		   after.out.frames / out->frames);
	scale_mappings(ctx, &after.out);
	scale_cost(ctx, BY_PACKET | BIT(PART_PAGES), BIT(PER_FRAME_IN),
		   after.in.frames / in->frames);
	scale_cost(ctx, BY_PACKET, BIT(PER_PACKET_IN), after.in.packets / in->packets);
	scale_cost(ctx, BY_PACKET, BIT(PER_ACK), after.in.acks / in->acks);
	scale_cost(ctx, BY_PACKET | BIT(PART_COPY), BIT(PER_BUFFER_IN),
		   fmin((after.in.frames + after.buffers) / buffers_needed(in), 1));
	scale_cost(ctx, BIT(PART_PAGES), BIT(PER_BUFFER_IN) | BIT(PER_PACKET_IN),
		   buffer_bytes(ctx, &after.in) / buffer_bytes(ctx, in));
	/* A NIC times its interrupts, and a poll takes whatever has come, however few frames it is. */
	if (ctx->scenario == SCENARIO_HIGH)
		scale_cost(ctx, BY_PACKET, BIT(PER_INTERRUPT),
			   (after.in.frames + after.out.frames) / (in->frames + out->frames));
	ctx->effect->shape.out = after.out;
	ctx->effect->shape.in = after.in;
}

void rule_checksum(const struct rule_context *ctx)
{
	const struct measurements *m = ctx->measured;
	bool sends = setting_feature(m, "tx-checksum") == FEATURE_ON;
	enum feature receiving = setting_feature(m, "rx-checksum");
	bool receives = receiving == FEATURE_ON;

	if (!require_feature(ctx, sends ? "rx-checksum" : "tx-checksum",
			     sends		      ? "rx on" :
			     receiving == FEATURE_OFF ? "tx on rx on" :
							"tx on"))
		return;
	add_reason(
		ctx,
		"The NIC computes checksums instead of the CPUs. Where the kernel computes them while it copies, the copy remains.");
	scale_cost(ctx, BIT(PART_CHECKSUM), (sends ? 0 : SENDING) | (receives ? 0 : RECEIVING),
		   by_scenario(ctx, 0.5, 0, 0));
}

/* TSO stays off on a device until these are on. */
static bool is_ready_for_tso(const struct measurements *m)
{
	return !FIND(d, m->interval->devices, m->interval->nr_devices,
		     path_includes(m->interval, d) && (feature_is_off_on(m, d, "sg") ||
						       feature_is_off_on(m, d, "tx-checksum")));
}

void rule_tso(const struct rule_context *ctx)
{
	bool ready = is_ready_for_tso(ctx->measured);
	const struct direction *out = &ctx->shape->out;
	struct after after = unchanged(ctx);

	if (!require_feature(ctx, "tso", ready ? "tso on" : "tx on sg on tso on"))
		return;
	add_reason(
		ctx,
		"The kernel now splits each packet into %s frames on average. With TSO the NIC splits them, so the driver runs once per packet instead of once per frame. The peer now sends %s ACKs per packet. The likely estimate assumes that this falls to one, and the low estimate that it does not change.",
		format_number(data_frames(out) / data_packets(out)).text,
		format_number(ctx->shape->in.acks / data_packets(out)).text);
	set_counts(&after.out, INFINITY, data_packets(out), INFINITY);
	set_acks(&after.in, by_scenario(ctx, INFINITY, data_packets(out), data_packets(out)));
	scale_to_counts(ctx, after);
	scale_cost(ctx, BIT(PART_SEGMENTATION) | BIT(PART_CHECKSUM), BIT(PER_FRAME_OUT),
		   data_frames(out) > 1.1 * data_packets(out) ? 0 : 1);
}

/*
 * The number of incoming messages. GRO cannot merge one message with the next. There are two
 * clues: each message ends with a frame that is half full on average, and each is a request or a
 * reply, so it pairs with a send.
 */
double messages_in(const struct rule_context *ctx)
{
	const struct direction *in = &ctx->shape->in;
	double frames = data_frames(in), short_frames = 2 * (frames - in->bytes / ctx->shape->mss);
	double likely = fmax(short_frames, fmin(ctx->shape->out.calls, in->calls));

	return fmin(by_scenario(ctx, fmax(likely, in->calls), likely, likely), frames);
}

/* The number of packets of at most @size bytes. Each message ends with a partly filled one. */
double packets_needed(double bytes, double messages, double size)
{
	return fmax(bytes / size + messages / 2, messages);
}

void send_fewer_packets(const struct rule_context *ctx, double fewer, double messages)
{
	const struct direction *out = &ctx->shape->out;
	double packets = fmax(data_packets(out) - fewer,
			      packets_needed(out->bytes, messages, MAX_PACKET_BYTES));
	struct after after = unchanged(ctx);

	set_counts(&after.out, packets, out->frames > out->packets ? INFINITY : packets, INFINITY);
	set_acks(&after.in, ctx->shape->in.acks * data_frames(&after.out) / data_frames(out));
	scale_to_counts(ctx, after);
}

/* TCP acknowledges a large packet at once, and small ones in pairs. */
void merge_received(const struct rule_context *ctx, struct after *after, double frames)
{
	const struct direction *in = &ctx->shape->in;
	double packets = fmin(packets_needed(in->bytes, messages_in(ctx), MAX_PACKET_BYTES),
			      frames);

	set_counts(&after->in, packets, frames, INFINITY);
	set_acks(&after->out, data_packets(&after->in));
	add_reason(ctx, "Received packets now average %s, and would average %s.",
		   format_bytes(in->bytes / data_packets(in)).text,
		   format_bytes(in->bytes / data_packets(&after->in)).text);
}

void rule_gro(const struct rule_context *ctx)
{
	const struct direction *in = &ctx->shape->in;
	/* GRO costs less per frame than the stack costs per packet. */
	double max_ns = time_in(ctx, BY_PACKET, BIT(PER_PACKET_IN)) * ctx->measured->bytes /
			in->packets;
	double each = ctx->calibration->gro_frame;
	struct after after = unchanged(ctx);

	if (!require_feature(ctx, "gro", "gro on"))
		return;
	merge_received(ctx, &after, INFINITY);
	scale_to_counts(ctx, after);
	add_work(ctx, in->frames * (each ? each * by_scenario(ctx, 1.25, 1, 0.8) :
					   max_ns * by_scenario(ctx, 0.5, 0.25, 0)));
	ctx->effect->added_as = (struct work){ .part = PART_SEGMENTATION, .unit = PER_FRAME_IN };
	if (each)
		add_reason(ctx, "GRO itself costs %s ns per frame on this host.",
			   format_number(each).text);
	else
		add_reason(
			ctx,
			"The cost of GRO itself is an estimate; --calibrate measures it if the veth module is loaded.");
}

/* Samples do not show how much buffer work is done only for a frame's first buffer. */
double extra_buffers(const struct rule_context *ctx, const struct after *after, double frame)
{
	double needed = ctx->shape->in.bytes / frame * ceil(frame / BUFFER_BYTES);

	return by_scenario(ctx, 1, 0.5, 0) * fmax(needed - data_frames(&after->in), 0);
}

/* The link capacity that fewer headers would free, in the busier direction. */
static double link_gain(const struct rule_context *ctx, double sent, double received)
{
	const struct shape *shape = ctx->shape, *after = &ctx->effect->shape;
	bool sends = shape->out.bytes + shape->udp_out.bytes >
		     shape->in.bytes + shape->udp_in.bytes;
	const struct direction *d = sends ? &shape->out : &shape->in;
	const struct udp_traffic *udp = sends ? &shape->udp_out : &shape->udp_in;
	double frames = fmin(d->acks + (sends ? sent : received), d->counted) +
			(sends ? after->udp_out.frames : after->udp_in.frames);

	return (d->bytes + udp->bytes + FRAME_HEADERS * (d->counted + udp->frames)) /
		       (d->bytes + udp->bytes + FRAME_HEADERS * frames) -
	       1;
}

/* Returns the share of the frames that would remain. A datagram's last fragment is half full. */
static double join_fragments(struct udp_traffic *udp, double mtu)
{
	double before = udp->frames, bytes = (udp->fragments - udp->fragmented / 2) * mtu;
	double needed = bytes <= udp->fragmented * JUMBO_MTU ?
				udp->fragmented :
				packets_needed(bytes, udp->fragmented, JUMBO_MTU);

	needed = fmin(needed, udp->fragments);
	udp->frames = fmax(udp->frames - udp->fragments + needed, 0);
	udp->fragments = needed;
	return udp->frames / before;
}

/* The application chooses a datagram's size, so a larger MTU helps only those that IP fragments. */
static void fragment_less(const struct rule_context *ctx, double mtu)
{
	struct shape *after = &ctx->effect->shape;
	double out = join_fragments(&after->udp_out, mtu), in = join_fragments(&after->udp_in, mtu);

	/*
	 * A fragment is copied and summed in one pass, into a small buffer. A whole datagram may need
	 * up to twice its size in zeroed pages instead, which can cost all that is saved.
	 */
	if (ctx->scenario != SCENARIO_LOW)
		scale_udp_cost(ctx, BY_PACKET, BIT(PER_FRAME_OUT) | BIT(PER_PACKET_OUT), out);
	scale_udp_cost(ctx, BY_PACKET,
		       BIT(PER_FRAME_IN) | BIT(PER_BUFFER_IN) |
			       (ctx->scenario == SCENARIO_LOW ? 0 : BIT(PER_PACKET_IN)),
		       in);
	if (ctx->scenario == SCENARIO_HIGH)
		scale_udp_cost(ctx, BY_PACKET, BIT(PER_INTERRUPT),
			       (after->udp_out.frames + after->udp_in.frames) /
				       (ctx->shape->udp_out.frames + ctx->shape->udp_in.frames));
	if (measured_udp_share(ctx->measured) > 0.1)
		add_reason(
			ctx,
			"UDP gains only where IP now fragments its datagrams, which is %s of its frames. QUIC and most other applications keep their datagrams small whatever the MTU is.",
			format_percent(
				(ctx->shape->udp_out.fragments + ctx->shape->udp_in.fragments) /
				(ctx->shape->udp_out.frames + ctx->shape->udp_in.frames))
				.text);
	if (measured_udp_share(ctx->measured) > 0.5 && out < 0.5)
		add_reason(
			ctx,
			"Expect a gain near the low estimate: whole datagrams need more zeroed memory than fragments, and in emulation that took most of the likely gain.");
}

/*
 * TCP acknowledges every second frame. A receiver that sends fewer ACKs merges whatever arrives
 * together, which is likely to be as many bytes with larger frames. At best it is as many frames.
 */
static double acks_of_larger_frames(const struct rule_context *ctx, double acks, double frames,
				    double fewer_frames)
{
	double in_proportion = acks * fewer_frames / frames;

	return ctx->scenario == SCENARIO_HIGH ? in_proportion :
						fmax(in_proportion, fewer_frames / 2);
}

static void explain_frames(const struct rule_context *ctx, const char *verb, double after,
			   double before)
{
	if (before > 0)
		add_reason(ctx, "The number of frames that the driver %s would be %s of today's.",
			   verb, format_percent(after / before).text);
}

void rule_jumbo(const struct rule_context *ctx)
{
	const struct direction *out = &ctx->shape->out, *in = &ctx->shape->in;
	double mss = JUMBO_MTU - TCP_HEADERS, mtu = setting_number(ctx->measured, "mtu");
	struct after after = unchanged(ctx);
	double sent = packets_needed(out->bytes, data_packets(out), mss);
	double received = packets_needed(in->bytes, messages_in(ctx), mss);

	if (isnan(mtu))
		return rule_out(ctx, APPLICABILITY_UNKNOWN, "The link's MTU is unknown.");
	if (mtu > JUMBO_MTU * 0.9 && ctx->shape->mss < mss / 2)
		return rule_out(
			ctx, NOT_APPLICABLE,
			format_text(
				"The link's MTU is already %.0f, but the segments hold only about %.0f bytes. The peers or the path to them set that limit.",
				mtu, ctx->shape->mss)
				.text);
	if (mtu > JUMBO_MTU * 0.9)
		return rule_out(ctx, ALREADY_IN_USE, "The link already uses jumbo frames.");
	if (setting_number(ctx->measured, "maxmtu") >= JUMBO_MTU) {
		ctx->effect->requirement = REQUIRES_NETWORK;
		set_mtu_command(ctx, JUMBO_MTU);
	}
	set_counts(&after.out, INFINITY, sent, INFINITY);
	set_counts(&after.in, received, received, INFINITY);
	set_acks(&after.in, fmax(acks_of_larger_frames(ctx, in->acks, data_frames(out),
						       data_frames(&after.out)),
				 data_packets(out)));
	set_acks(&after.out,
		 acks_of_larger_frames(ctx, out->acks, data_frames(in), data_frames(&after.in)));
	after.buffers = extra_buffers(ctx, &after, mss);
	scale_to_counts(ctx, after);
	ctx->effect->shape.mss = mss;
	fragment_less(ctx, mtu);
	ctx->effect->link_gain = link_gain(ctx, sent, received);
	explain_frames(ctx, "sends", after.out.frames + ctx->effect->shape.udp_out.frames,
		       out->frames + ctx->shape->udp_out.frames);
	explain_frames(ctx, "receives", after.in.frames + ctx->effect->shape.udp_in.frames,
		       in->frames + ctx->shape->udp_in.frames);
	add_reason(ctx,
		   "Every switch and peer must support an MTU of 9000. The Internet does not.");
}
