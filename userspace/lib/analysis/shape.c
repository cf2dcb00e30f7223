// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/measurements.h"
#include "analysis/shape.h"

#define USUAL_MTU 1500
#define MAX_LOOPBACK 0.1 /* of the stack's packets, if its counts are to stand for the links */

static double within(double value, double least, double most)
{
	return fmin(fmax(value, least), most);
}

double share_in_calls_of(const uint64_t sizes[LAWS_SIZES], double least)
{
	double all = 0, large = 0;

	for (int i = 1; i < LAWS_SIZES; i++) {
		double size = ldexp(1, i - 1);

		all += size * (double)sizes[i];
		large += size >= least ? size * (double)sizes[i] : 0;
	}
	return large / all;
}

static void take_links(struct shape *s, const struct interval *in)
{
	for_each(link, in->links, in->nr_links) {
		s->out.frames += link->tx_packets;
		s->in.frames += link->packets - link->tx_packets;
		s->out.bytes += link->tx_bytes;
		s->in.bytes += link->rx_bytes;
	}
	s->out.bytes = fmax(s->out.bytes - FRAME_HEADERS * s->out.frames, 0);
	s->in.bytes = fmax(s->in.bytes - FRAME_HEADERS * s->in.frames, 0);
}

static void take_calls(struct shape *s, const struct report *host)
{
	const struct interval *in = host->interval;
	const uint64_t *counter = in->counts.counter;
	/* Local calls are taken to be like the others. */
	double rate = in->end->sampled_only || host->bytes_from_links ?
			      NAN :
			      fmin(report_linkward_bytes(host) / host->bytes, 1) / in->watched_s;

	s->out.calls = rate * (double)delta(in->counts.tx_sizes[0], counter[LAWS_C_TCP_TX_CALLS]);
	s->in.calls = rate * (double)delta(in->counts.rx_sizes[0], counter[LAWS_C_TCP_RX_CALLS]);
	s->connections = rate *
			 (double)(counter[LAWS_C_TCP_ACCEPTS] + counter[LAWS_C_TCP_CONNECTS]);
}

/* False if the counts are not of the links' traffic. Every packet holds from 1 byte to 64 KiB. */
static bool take_stack(struct shape *s, const struct snapshot *start, const struct snapshot *end)
{
	double seconds = (double)delta(start->links_time_ns, end->links_time_ns) / NS_PER_S;
	struct stack_counts c = {};
	double out, in;

	add_stack_delta(&c, start, end);
	out = (double)delta(c.loopback_packets, c.packets_out) / seconds;
	in = (double)delta(c.loopback_packets, c.packets_in) / seconds;
	s->ipv6 = c.ipv6_packets_out > c.packets_out / 2;
	if (!start->has_stack || !end->has_stack ||
	    (double)c.loopback_packets > MAX_LOOPBACK * (double)c.packets_out ||
	    !((double)c.data_segments_out / seconds * s->mss >= s->out.bytes / 2 ||
	      s->out.bytes < s->in.bytes) ||
	    !((in + out) * MAX_PACKET_BYTES * 8 >= s->in.bytes + s->out.bytes))
		return false;

	s->out.packets = fmin(out, s->out.frames);
	s->in.packets = fmin(in, s->in.frames);
	s->out.acks = fmin((double)delta(c.data_segments_out, c.segments_out) / seconds,
			   s->out.packets);
	/* Those that were merged are taken to be like the rest. */
	s->in.acks = s->in.packets *
		     fmin((double)c.acks_in / seconds / (in - (double)c.merged_in / seconds), 1);
	s->in.acks = fmax(s->in.acks, 0);
	return true;
}

/* Each call is taken to end a packet, and the frames that payload does not need to be bare. */
static void infer(struct direction *d, double mss, bool joined)
{
	double full = fmin(fmax(d->bytes / mss, d->calls), d->frames);

	d->acks = d->frames - full;
	d->packets = joined ? d->acks + within(d->calls, d->bytes / MAX_PACKET_BYTES, full) :
			      d->frames;
	d->packets = fmin(d->packets, d->frames);
}

void shape_make(struct shape *s, const struct report *host, const struct snapshot *start)
{
	double mtu = report_size_setting(host, "mtu");

	*s = (struct shape){ .mss = (mtu > 2 * TCP_HEADERS ? mtu : USUAL_MTU) - TCP_HEADERS };
	take_links(s, host->interval);
	take_calls(s, host);
	s->exact = take_stack(s, start, host->interval->end);
	if (!s->exact) {
		infer(&s->out, s->mss, true);
		infer(&s->in, s->mss, report_feature(host, "gro") != FEATURE_OFF);
	}

	/* Most NICs count the wire's frames, even where the driver sees only whole packets. */
	s->out.counted = s->out.frames;
	s->in.counted = s->in.frames;
	if (report_feature(host, "tso") == FEATURE_ON)
		s->out.frames = s->out.packets;
	if (report_feature(host, "rx-gro-hw") == FEATURE_ON ||
	    report_feature(host, "lro") == FEATURE_ON)
		s->in.frames = s->in.packets;
}
