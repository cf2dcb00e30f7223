// SPDX-License-Identifier: GPL-2.0-only
/* Changes that make fewer packets or frames of the same bytes. Work shrinks with its unit. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "offloads/rules.h"

#define JUMBO_MTU 9000
#define BIG_TCP_BYTES 185000
#define BUFFER_BYTES 4096 /* a page, which is what most drivers receive into */

/* The counts after a change. */
struct after {
	struct direction out, in;
	double buffers; /* beyond one for each frame received */
};

static struct after unchanged(const struct rule_context *s)
{
	return (struct after){ s->shape->out, s->shape->in };
}

static double data_packets(const struct direction *d)
{
	return d->packets - d->acks;
}

static double data_frames(const struct direction *d)
{
	return d->frames - d->acks;
}

static void set_counts(struct direction *d, double packets, double frames, double acks)
{
	acks = fmin(acks, d->acks);
	d->packets = fmin(packets, data_packets(d)) + acks;
	d->frames = fmin(frames, data_frames(d)) + acks;
	d->acks = acks;
}

static void set_acks(struct direction *d, double acks)
{
	set_counts(d, INFINITY, INFINITY, acks);
}

/* Payload needs as much buffer space as before. A bare frame takes a buffer fit for a full one. */
static double buffer_bytes(const struct direction *in, double mss)
{
	return fmax(in->bytes, data_frames(in) * mss) + in->acks * mss;
}

static void shrink(const struct rule_context *s, struct after after)
{
	const struct direction *out = &s->shape->out, *in = &s->shape->in;
	double buffers = fmax(in->frames, in->bytes / BUFFER_BYTES);

	/* The pages of these three hold the packets' own structures, and no payload. */
	scale_cost(s, BY_PACKET | BIT(PART_PAGES), BIT(PER_PACKET_OUT),
		   after.out.packets / out->packets);
	scale_cost(s, BY_PACKET | BIT(PART_PAGES), BIT(PER_FRAME_OUT),
		   after.out.frames / out->frames);
	scale_cost(s, BY_PACKET | BIT(PART_PAGES), BIT(PER_FRAME_IN), after.in.frames / in->frames);
	scale_cost(s, BY_PACKET, BIT(PER_PACKET_IN), after.in.packets / in->packets);
	scale_cost(s, BY_PACKET, BIT(PER_ACK), after.in.acks / in->acks);
	scale_cost(s, BY_PACKET | BIT(PART_COPY), BIT(PER_BUFFER_IN),
		   fmin((after.in.frames + after.buffers) / buffers, 1));
	scale_cost(s, BIT(PART_PAGES), BIT(PER_BUFFER_IN) | BIT(PER_PACKET_IN),
		   1 - (in->acks - after.in.acks) * s->shape->mss /
				   buffer_bytes(in, s->shape->mss));
	scale_cost(s, BY_PACKET, BIT(PER_INTERRUPT),
		   (after.in.frames + after.out.frames) / (in->frames + out->frames));
}

void rule_checksum(const struct rule_context *s)
{
	const struct report *r = s->report;
	enum feature sending = report_feature(r, "tx-checksum-ip-generic");
	bool sends = sending == FEATURE_ON || report_feature(r, "tx-checksum-ipv4") == FEATURE_ON;
	bool receives = report_feature(r, "rx-checksum") == FEATURE_ON;

	if (sending == FEATURE_ABSENT)
		sending = report_feature(r, "tx-checksum-ipv4");
	if (!offer_feature(s,
			   sends ? "rx-checksum" :
			   sending == FEATURE_OFF &&
					   report_feature(r, "tx-checksum-ipv4") != FEATURE_OFF ?
				   "tx-checksum-ip-generic" :
				   "tx-checksum-ipv4",
			   sends					   ? "rx on" :
			   report_feature(r, "rx-checksum") == FEATURE_OFF ? "tx on rx on" :
									     "tx on"))
		return;
	add_reason(
		s,
		"The NIC sums each byte in place of the CPUs. Where the kernel sums as it copies, the copy stays.");
	scale_cost(s, BIT(PART_CHECKSUM), (sends ? 0 : SENDING) | (receives ? 0 : RECEIVING),
		   by_scenario(s, 0.5, 0, 0));
}

void rule_tso(const struct rule_context *s)
{
	bool ready = report_feature(s->report, "sg") != FEATURE_OFF &&
		     report_feature(s->report, "tx-checksum-ip-generic") != FEATURE_OFF &&
		     report_feature(s->report, "tx-checksum-ipv4") != FEATURE_OFF;
	const struct direction *out = &s->shape->out;
	struct after after = unchanged(s);

	if (!offer_feature(s, "tso", ready ? "tso on" : "tx on sg on tso on"))
		return;
	add_reason(
		s,
		"The kernel cuts each packet into %s frames, which the NIC would do instead, so the driver's work is done that much less often. The peer acknowledges %s times a packet, and would do so once if it took each whole; the low end supposes that it does not.",
		format_number(data_frames(out) / data_packets(out)).text,
		format_number(s->shape->in.acks / data_packets(out)).text);
	set_counts(&after.out, INFINITY, data_packets(out), INFINITY);
	set_acks(&after.in, by_scenario(s, INFINITY, data_packets(out), data_packets(out)));
	shrink(s, after);
	scale_cost(s, BIT(PART_SEGMENTATION) | BIT(PART_CHECKSUM), BIT(PER_FRAME_OUT),
		   data_frames(out) > 1.1 * data_packets(out) ? 0 : 1);
}

/*
 * The messages that come in, which aggregation cannot join. Each ends with a frame that is half
 * full on average, and is the answer to a send or calls for one.
 */
static double messages_in(const struct rule_context *s)
{
	const struct direction *in = &s->shape->in;
	double frames = data_frames(in), short_frames = 2 * (frames - in->bytes / s->shape->mss);
	double likely = fmax(short_frames, fmin(s->shape->out.calls, in->calls));

	return fmin(by_scenario(s, fmax(likely, in->calls), likely, likely), frames);
}

/* A message of n and a bit packets' worth makes n + 1. */
static double pieces(double bytes, double messages, double size)
{
	return fmax(bytes / size + messages / 2, messages);
}

void send_fewer_packets(const struct rule_context *s, double fewer, double messages)
{
	const struct direction *out = &s->shape->out;
	double packets = fmax(data_packets(out) - fewer,
			      pieces(out->bytes, messages, MAX_PACKET_BYTES));
	struct after after = unchanged(s);

	set_counts(&after.out, packets, out->frames > out->packets ? INFINITY : packets, INFINITY);
	set_acks(&after.in, s->shape->in.acks * data_frames(&after.out) / data_frames(out));
	shrink(s, after);
}

/* TCP acknowledges a large packet at once, and small ones in pairs. */
static void join_received(const struct rule_context *s, struct after *after, double frames)
{
	const struct direction *in = &s->shape->in;
	double packets = fmin(pieces(in->bytes, messages_in(s), MAX_PACKET_BYTES), frames);

	set_counts(&after->in, packets, frames, INFINITY);
	set_acks(&after->out, data_packets(&after->in));
	add_reason(s, "Packets come in at %s each, and would at %s.",
		   format_bytes(in->bytes / data_packets(in)).text,
		   format_bytes(in->bytes / data_packets(&after->in)).text);
}

void rule_gro(const struct rule_context *s)
{
	const struct direction *in = &s->shape->in;
	/* It does less for a frame than the stack does for a packet. */
	double most = time_in(s, BY_PACKET, BIT(PER_PACKET_IN)) * s->report->bytes / in->packets;
	double each = s->calibration->gro_frame;
	struct after after = unchanged(s);

	if (!offer_feature(s, "gro", "gro on"))
		return;
	join_received(s, &after, INFINITY);
	shrink(s, after);
	add_work(s, in->frames * (each ? each * by_scenario(s, 1.25, 1, 0.8) :
					 most * by_scenario(s, 0.5, 0.25, 0)));
	if (each)
		add_reason(s, "GRO itself takes %s ns a frame here.", format_number(each).text);
	else
		add_reason(
			s,
			"GRO's own work is guessed; --calibrate measures it, if the veth module is loaded.");
}

/* No stack tells how much of the work for a buffer is for the first of a frame alone. */
static double extra_buffers(const struct rule_context *s, const struct after *after, double frame)
{
	double needed = s->shape->in.bytes / frame * ceil(frame / BUFFER_BYTES);

	return by_scenario(s, 1, 0.5, 0) * fmax(needed - data_frames(&after->in), 0);
}

void rule_hw_gro(const struct rule_context *s)
{
	const struct direction *in = &s->shape->in;
	struct after after = unchanged(s);

	if (report_feature(s->report, "lro") == FEATURE_ON)
		return rule_out(s, ALREADY_IN_USE, "LRO is on, which does the same.");
	if (!offer_feature(s, "rx-gro-hw", "rx-gro-hw on"))
		return;
	join_received(s, &after, pieces(in->bytes, messages_in(s), MAX_PACKET_BYTES));
	after.buffers = extra_buffers(s, &after, MAX_PACKET_BYTES);
	shrink(s, after);
	add_reason(s, "The NIC joins the frames, and the driver still handles each page of them.");
}

/* The wire's bytes for each byte of payload in the fuller direction. */
static double link_gain(const struct shape *shape, double sent, double received)
{
	bool sends = shape->out.bytes > shape->in.bytes;
	const struct direction *d = sends ? &shape->out : &shape->in;
	double frames = fmin(d->acks + (sends ? sent : received), d->counted);

	return (d->bytes + FRAME_HEADERS * d->counted) / (d->bytes + FRAME_HEADERS * frames) - 1;
}

void rule_jumbo(const struct rule_context *s)
{
	const struct direction *out = &s->shape->out, *in = &s->shape->in;
	double mss = JUMBO_MTU - TCP_HEADERS, mtu = report_size_setting(s->report, "mtu");
	struct after after = unchanged(s);
	double sent = pieces(out->bytes, data_packets(out), mss);
	double received = pieces(in->bytes, messages_in(s), mss);

	if (isnan(mtu))
		return rule_out(s, APPLICABILITY_UNKNOWN, "The link's MTU is unknown.");
	if (mtu > JUMBO_MTU * 0.9)
		return rule_out(s, ALREADY_IN_USE, "The MTU is that large already.");
	if (report_size_setting(s->report, "maxmtu") >= JUMBO_MTU) {
		s->effect->requirement = REQUIRES_NETWORK;
		set_command(s, "ip link set", "mtu 9000");
	}
	set_counts(&after.out, INFINITY, sent, INFINITY);
	set_counts(&after.in, received, received, INFINITY);
	/* The peer acknowledges at a steady ratio to the frames, but once a packet at least. */
	set_acks(&after.in,
		 fmax(in->acks * data_frames(&after.out) / data_frames(out), data_packets(out)));
	set_acks(&after.out, out->acks * data_packets(&after.in) / data_packets(in));
	after.buffers = extra_buffers(s, &after, mss);
	shrink(s, after);
	s->effect->link_gain = link_gain(s->shape, sent, received);
	add_reason(
		s,
		"The driver would handle %s of the frames sent and %s of those received. Every switch and peer must take the larger MTU, which the Internet does not.",
		format_percent(after.out.frames / out->frames).text,
		format_percent(after.in.frames / in->frames).text);
}

void rule_big_tcp(const struct rule_context *s)
{
	const struct direction *out = &s->shape->out, *in = &s->shape->in;
	const struct counts *counts = &s->report->interval->counts;
	const char *limit = s->shape->ipv6 ? "gso_max_size" : "gso_ipv4_max_size";
	struct after after = unchanged(s);
	/* Only packets that are at today's limit can grow. */
	double sent = fmax(2 * out->bytes / MAX_PACKET_BYTES - data_packets(out), 0) *
		      fmax(share_in_calls_of(counts->tx_sizes, MAX_PACKET_BYTES),
			   by_scenario(s, 0, 0, 1));
	double received = fmax(2 * in->bytes / MAX_PACKET_BYTES - data_packets(in), 0);
	double fewer = 1 - MAX_PACKET_BYTES / BIG_TCP_BYTES;

	if (report_size_setting(s->report, limit) > MAX_PACKET_BYTES)
		return rule_out(s, ALREADY_IN_USE, "It is on already.");
	if (report_feature(s->report, "tso") != FEATURE_ON)
		return rule_out(s, NOT_APPLICABLE, "It needs TSO first.");
	if (isnan(report_size_setting(s->report, limit)))
		return rule_out(
			s, APPLICABILITY_UNKNOWN,
			"This kernel lacks it for this IP version; IPv6 needs 5.19, and IPv4 6.3.");
	if (report_size_setting(s->report, "tso_max_size") >= BIG_TCP_BYTES) {
		s->effect->requirement = REQUIRES_SETTING;
		set_command(s, "ip link set",
			    s->shape->ipv6 ? "gso_max_size 185000 gro_max_size 185000" :
					     "gso_ipv4_max_size 185000 gro_ipv4_max_size 185000");
	} else {
		add_reason(s, "This NIC cannot do it.");
	}
	sent = data_packets(out) - fewer * fmin(sent, data_packets(out));
	set_counts(&after.out, sent,
		   data_frames(out) * by_scenario(s, 1, 1, sent / data_packets(out)), INFINITY);
	set_counts(&after.in,
		   data_packets(in) -
			   fewer * fmin(received, data_packets(in)) * by_scenario(s, 0, 1, 1),
		   INFINITY, INFINITY);
	shrink(s, after);
	add_reason(s, "Packets of 64 KiB could grow to 185 kB, which leaves %s of the packets.",
		   format_percent((after.out.packets + after.in.packets) /
				  (out->packets + in->packets))
			   .text);
}
