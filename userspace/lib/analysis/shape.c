// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/links/features.h"
#include "analysis/shape.h"
#include "analysis/udp.h"

#define USUAL_MTU 1500
#define USUAL_MSS (USUAL_MTU - TCP_HEADERS)
#define LONG_MESSAGE_FRAMES 4
#define MAX_LOOPBACK \
	0.1 /* with a larger share of loopback packets, the stack's counts are not used */

static double clamp(double value, double low, double high)
{
	return fmin(fmax(value, low), high);
}

static double share_of_large(const uint64_t sizes[LAWS_SIZES], double min_bytes, bool by_bytes)
{
	double all = 0, large = 0;

	for (int i = 1; i < LAWS_SIZES; i++) {
		double size = ldexp(1, i - 1), weight = (by_bytes ? size : 1) * (double)sizes[i];

		all += weight;
		large += size >= min_bytes ? weight : 0;
	}
	return large / all;
}

double share_in_calls_of(const uint64_t sizes[LAWS_SIZES], double min_bytes)
{
	return share_of_large(sizes, min_bytes, true);
}

double share_of_calls_of(const uint64_t sizes[LAWS_SIZES], double min_bytes)
{
	return share_of_large(sizes, min_bytes, false);
}

/*
 * Takes UDP out of a direction's totals, in which the bytes still include the headers. Applications
 * seldom fill a jumbo frame, so their datagrams are taken to be of the usual size if there are
 * enough @spare frames, which are known not to be TCP's.
 */
static void take_udp(struct udp_traffic *udp, struct direction *all, struct udp_direction counted,
		     double seconds, double mtu, double spare)
{
	double on_wire;

	udp->bytes = fmin(counted.bytes * counted.on_links / seconds, all->bytes);
	udp->calls = fmax(counted.calls * counted.on_links / seconds, 0);
	/* The stack's counts of fragments include loopback's, and those of other protocols. */
	udp->fragments = clamp(udp->fragments, 0, 2 * udp->bytes / mtu);
	udp->fragmented = clamp(udp->fragmented, 0, udp->fragments / 2);
	if (udp->bytes > 0)
		spare = fmin(spare, all->frames * udp->bytes / all->bytes);
	on_wire = fmax(udp->calls + udp->fragments - udp->fragmented,
		       fmax(udp->bytes / (mtu - UDP_HEADERS),
			    fmin(udp->bytes / (USUAL_MTU - UDP_HEADERS), spare)));
	udp->frames = fmin(on_wire, all->frames);
	udp->unseen_frames = on_wire - udp->frames;
	all->frames -= udp->frames;
	all->bytes -= udp->bytes + (FRAME_HEADERS - TCP_HEADERS + UDP_HEADERS) * udp->frames;
}

static void take_links(struct shape *s, const struct interval *in, double mtu)
{
	const struct stack_counts *c = &in->stack;

	for_each(link, in->links, in->nr_links) {
		s->out.frames += link->tx_packets;
		s->in.frames += link->packets - link->tx_packets;
		s->out.bytes += link->tx_bytes;
		s->in.bytes += link->rx_bytes;
	}
	s->udp_out = (struct udp_traffic){ .fragmented = (double)c->fragmented / in->links_s,
					   .fragments = (double)c->fragments_out / in->links_s };
	s->udp_in = (struct udp_traffic){ .fragmented = (double)c->reassembled / in->links_s,
					  .fragments = (double)c->fragments_in / in->links_s };
	take_udp(&s->udp_out, &s->out, udp_sent(in), in->watched_s, mtu,
		 s->out.frames - (double)c->segments_out / in->links_s);
	take_udp(&s->udp_in, &s->in, udp_received(in), in->watched_s, mtu, 0);
	s->out.bytes = fmax(s->out.bytes - FRAME_HEADERS * s->out.frames, 0);
	s->in.bytes = fmax(s->in.bytes - FRAME_HEADERS * s->in.frames, 0);
}

static void take_calls(struct shape *s, const struct measurements *host)
{
	const struct interval *in = host->interval;
	const uint64_t *counter = in->counts.counter;
	struct udp_direction sent = udp_sent(in), received = udp_received(in);
	double remote = measured_remote_bytes(host) -
			(sent.bytes * sent.on_links + received.bytes * received.on_links) /
				in->watched_s;
	double bytes = host->bytes - (sent.bytes + received.bytes) / in->watched_s;
	/* Local calls are assumed to be the same size as remote ones. */
	double rate = in->end->sampled_only || host->bytes_from_links ?
			      NAN :
			      clamp(remote / bytes, 0, 1) / in->watched_s;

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
	out = fmax(out - s->udp_out.calls, 0);
	in = fmax(in - s->udp_in.calls - s->udp_in.fragments + s->udp_in.fragmented, 0);
	s->ipv6 = path_ipv6_share(interval) > 0.5;
	/* The stack counts a tunnel's packets twice: inside it, and again with the outer header. */
	for_each(device, interval->devices, interval->nr_devices) {
		if (device->is_port || !tunnel_flag(device->sample->kind))
			continue;
		out = fmax(out - device->tx_packets, 0);
		in = fmax(in - device->rx_packets, 0);
	}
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
	/* TCP also counts a packet of data that acknowledges something, as a request does. */
	s->in.acks = fmax(fmin(s->in.acks, s->in.packets - s->in.bytes / MAX_PACKET_BYTES), 0);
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

static double mtu_of(const struct measurements *host)
{
	double mtu = setting_number(host, "mtu");

	return mtu > 2 * TCP_HEADERS ? mtu : USUAL_MTU;
}

static void count_packets(struct shape *s, const struct measurements *host)
{
	take_links(s, host->interval, mtu_of(host));
	take_calls(s, host);
	s->from_files = breakdown_part(&host->breakdown, PART_SPLICE) >
			host->breakdown.ns[PART_COPY][PER_SEND];
	s->exact = take_stack(s, host->interval);
	if (!s->exact) {
		infer(&s->out, s->mss, true);
		infer(&s->in, s->mss, setting_feature(host, "gro") != FEATURE_OFF);
	}
}

/*
 * Jumbo frames need both ends and the whole path, so without a sample of sockets they are believed
 * only as far as the frames show them. Short messages make small frames too, but then the MSS
 * hardly matters.
 */
static double mss_from_frames(const struct measurements *host, double largest)
{
	struct shape s = { .mss = largest };
	struct direction *d = &s.in;
	double frames, mean;

	count_packets(&s, host);
	if (s.out.bytes > s.in.bytes)
		d = &s.out;
	if (!s.exact)
		infer(d, USUAL_MSS, false);
	frames = d->frames - d->acks;
	/* TCP counts the segments that it sends, even where the link counts whole packets. */
	if (d == &s.out && s.exact)
		frames = fmax(frames, (double)host->interval->stack.data_segments_out /
					      host->interval->links_s);
	mean = d->bytes / frames;
	if (mean <= USUAL_MTU)
		return USUAL_MSS;
	/* In long messages, only the last frame is short, and it is half full on average. */
	return frames > LONG_MESSAGE_FRAMES * d->calls ?
		       fmin(d->bytes / (frames - d->calls / 2), largest) :
		       largest;
}

static double find_mss(const struct measurements *host)
{
	double mtu = mtu_of(host), largest = mtu - TCP_HEADERS;

	if (host->peers.mss > 0)
		return host->peers.mss;
	return mtu > USUAL_MTU ? mss_from_frames(host, largest) : largest;
}

/* The frames that the driver handles, if the NIC splits or merges them for a share of the bytes. */
static double driver_frames(const struct direction *d, double mss, double share)
{
	if (share == 0 || share == 1)
		return share ? d->packets : d->counted;
	return fmin(share * d->packets + (1 - share) * fmax(d->packets, d->bytes / mss + d->acks),
		    d->counted);
}

void shape_make(struct shape *s, const struct measurements *host)
{
	*s = (struct shape){ .mss = find_mss(host) };
	count_packets(s, host);

	/* Most NICs count the wire's frames, even where the driver sees only whole packets. */
	s->out.counted = s->out.frames;
	s->in.counted = s->in.frames;
	s->out.frames = driver_frames(&s->out, s->mss, feature_share(host, "tso"));
	s->in.frames = driver_frames(
		&s->in, s->mss, fmax(feature_share(host, "rx-gro-hw"), feature_share(host, "lro")));
}
