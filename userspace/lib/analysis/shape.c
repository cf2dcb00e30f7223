// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/settings.h"
#include "analysis/shape.h"

#define USUAL_MTU 1500
#define MAX_LOOPBACK \
	0.1 /* with a larger share of loopback packets, the stack's counts are not used */

static double clamp(double value, double low, double high)
{
	return fmin(fmax(value, low), high);
}

double share_in_calls_of(const uint64_t sizes[LAWS_SIZES], double min_bytes)
{
	double all = 0, large = 0;

	for (int i = 1; i < LAWS_SIZES; i++) {
		double size = ldexp(1, i - 1);

		all += size * (double)sizes[i];
		large += size >= min_bytes ? size * (double)sizes[i] : 0;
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

static void take_calls(struct shape *s, const struct measurements *host)
{
	const struct interval *in = host->interval;
	const uint64_t *counter = in->counts.counter;
	/* Local calls are assumed to be the same size as remote ones. */
	double rate = in->end->sampled_only || host->bytes_from_links ?
			      NAN :
			      fmin(measured_remote_bytes(host) / host->bytes, 1) / in->watched_s;

	s->out.calls = rate * (double)delta(in->counts.tx_sizes[0], counter[LAWS_C_TCP_TX_CALLS]);
	s->in.calls = rate * (double)delta(in->counts.rx_sizes[0], counter[LAWS_C_TCP_RX_CALLS]);
	s->connections = rate *
			 (double)(counter[LAWS_C_TCP_ACCEPTS] + counter[LAWS_C_TCP_CONNECTS]);
}

/* Returns false if the stack's counters cannot account for the links' traffic. */
static bool take_stack(struct shape *s, const struct interval *interval)
{
	double seconds = interval->links_s;
	struct stack_counts c = interval->stack;
	double out, in;

	out = (double)delta(c.loopback_packets, c.packets_out) / seconds;
	in = (double)delta(c.loopback_packets, c.packets_in) / seconds;
	s->ipv6 = c.ipv6_packets_out > c.packets_out / 2;
	if (!interval->has_stack ||
	    (double)c.loopback_packets > MAX_LOOPBACK * (double)c.packets_out ||
	    !((double)c.data_segments_out / seconds * s->mss >= s->out.bytes / 2 ||
	      s->out.bytes < s->in.bytes) ||
	    !((in + out) * MAX_PACKET_BYTES * 8 >= s->in.bytes + s->out.bytes))
		return false;

	s->out.packets = fmin(out, s->out.frames);
	s->in.packets = fmin(in, s->in.frames);
	s->out.acks = fmin((double)delta(c.data_segments_out, c.segments_out) / seconds,
			   s->out.packets);
	/* Packets that were merged in a backlog are assumed to have the same share of ACKs. */
	s->in.acks = s->in.packets *
		     fmin((double)c.acks_in / seconds / (in - (double)c.merged_in / seconds), 1);
	s->in.acks = fmax(s->in.acks, 0);
	return true;
}

/* Assumes that each call ends a packet, and that frames which the payload does not need are ACKs. */
static void infer(struct direction *d, double mss, bool joined)
{
	double full = fmin(fmax(d->bytes / mss, d->calls), d->frames);

	d->acks = d->frames - full;
	d->packets = joined ? d->acks + clamp(d->calls, d->bytes / MAX_PACKET_BYTES, full) :
			      d->frames;
	d->packets = fmin(d->packets, d->frames);
}

void shape_make(struct shape *s, const struct measurements *host)
{
	double mtu = setting_number(host, "mtu");

	*s = (struct shape){ .mss = (mtu > 2 * TCP_HEADERS ? mtu : USUAL_MTU) - TCP_HEADERS };
	if (host->peers.mss > 0)
		s->mss = host->peers.mss;
	take_links(s, host->interval);
	take_calls(s, host);
	s->exact = take_stack(s, host->interval);
	if (!s->exact) {
		infer(&s->out, s->mss, true);
		infer(&s->in, s->mss, setting_feature(host, "gro") != FEATURE_OFF);
	}

	/* Most NICs count the wire's frames, even where the driver sees only whole packets. */
	s->out.counted = s->out.frames;
	s->in.counted = s->in.frames;
	if (setting_feature(host, "tso") == FEATURE_ON)
		s->out.frames = s->out.packets;
	if (setting_feature(host, "rx-gro-hw") == FEATURE_ON ||
	    setting_feature(host, "lro") == FEATURE_ON)
		s->in.frames = s->in.packets;
}
