// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/measurements.h"
#include "analysis/udp.h"

/* With the offloads at work, the kernel still sums some headers and splits the odd packet. */
#define MIN_SHARE 0.02
#define MIN_SAMPLES 10

#define MIN_CIPHER_SHARE 0.1
#define MAX_FRAGMENT_SHARE 0.1

static double share_if_sure(double samples, const struct measurements *host)
{
	double share = samples / (double)host->breakdown.o_samples;

	return samples >= MIN_SAMPLES && share >= MIN_SHARE ? fmin(share, 1) : 0;
}

static bool is_received(enum work_unit unit)
{
	return unit == PER_RECEIVE || unit == PER_PACKET_IN || unit == PER_FRAME_IN ||
	       unit == PER_BUFFER_IN;
}

/* No NIC can sum a datagram that IP has split, so beside fragments the samples say nothing of it. */
static double checksum_share(double samples, const struct measurements *host, bool received)
{
	const struct interval *in = host->interval;
	double fragments = (double)(received ? in->stack.fragments_in : in->stack.fragments_out);
	double frames = 0;

	for_each(link, in->links, in->nr_links)
		frames += received ? link->packets - link->tx_packets : link->tx_packets;
	return fragments / in->links_s > MAX_FRAGMENT_SHARE * frames ? 0 :
								       share_if_sure(samples, host);
}

/* A qdisc that paces UDP's batches leaves them for the transmit softirq to split. */
static bool may_split_udp(const struct interval *in, struct work work)
{
	return work.state == LAWS_STATE_UDP_SEND ||
	       (work.state == LAWS_STATE_NET_TX && udp_may_send_batches(in) &&
		udp_share_of(in, work) >= MIN_SHARE);
}

struct software_work software_work_of(const struct measurements *host)
{
	const struct interval *in = host->interval;
	double split = 0, udp_split = 0, sums[2] = {}, ciphers = 0;

	/* The features of the links say nothing about the work that is done for local traffic. */
	if (!host->breakdown.known || !host->limiting || !(host->wire_share > 0.5))
		return (struct software_work){};
	for_each(count, in->samples, in->nr_samples) {
		struct work work = count->work;
		double samples = (double)count->samples;

		/* A qdisc splits a packet before the part of the path that is paid for each frame. */
		if (work.part == PART_SEGMENTATION &&
		    (work.unit == PER_FRAME_OUT || work.unit == PER_PACKET_OUT))
			*(may_split_udp(in, work) ? &udp_split : &split) += samples;
		if (work.part == PART_CHECKSUM)
			sums[is_received(work.unit)] += samples;
		if (work.state == LAWS_STATE_NET_TUNNEL ||
		    (work.part == PART_CRYPTO &&
		     (work.unit == PER_PACKET_OUT || work.unit == PER_FRAME_OUT)))
			ciphers += samples;
	}
	/* TSO does not split UDP, some of which is sent later, from a queue. */
	return (struct software_work){
		.segmentation = split > udp_split ? share_if_sure(split, host) : 0,
		.tx_checksums = checksum_share(sums[false], host, false),
		.rx_checksums = checksum_share(sums[true], host, true),
		.encrypts_packets = path_tunnel_share(in, NETDEV_ENCRYPTED_TUNNEL) > 0.5 ||
				    share_if_sure(ciphers, host) > MIN_CIPHER_SHARE,
	};
}
