// SPDX-License-Identifier: GPL-2.0-only
/*
 * Measures GRO's CPU time for each frame. Large TCP packets are segmented as they enter a
 * veth. The other end merges the frames again and drops the result. This thread's stack is
 * sampled meanwhile.
 */
#include <linux/ethtool.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/rtnetlink.h>
#include <linux/virtio_net.h>
#include <net/if.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>
#include <netlink/msg.h>
#include <netlink/attr.h>
#include <unistd.h>

#include "collect/features.h"
#include "collect/sampler/calibrate.h"
#include "collect/sampler/ring.h"
#include "collect/sampler/symbols.h"

#define MSS 1460
#define FRAMES 44
#define PERIOD_NS 200003
#define SAMPLES_WANTED 2000
#define TIMEOUT_NS (3 * NS_PER_S)

struct __attribute__((packed)) packet {
	struct virtio_net_hdr offload;
	struct ethhdr ethernet;
	struct iphdr ip;
	struct tcphdr tcp;
	char payload[FRAMES * MSS];
};

struct count {
	struct symbols symbols;
	unsigned int all, gro;
};

/* The kernel names the ends veth0 and veth1. */
static bool add_veth(void)
{
	struct nl_msg *request = must(nlmsg_alloc_simple(RTM_NEWLINK, NLM_F_CREATE));
	struct nl_sock *sock = must(nl_socket_alloc());
	struct nlattr *nest;
	bool added;

	nlmsg_append(request, &(struct ifinfomsg){}, sizeof(struct ifinfomsg), NLMSG_ALIGNTO);
	nest = nla_nest_start(request, IFLA_LINKINFO);
	nla_put_string(request, IFLA_INFO_KIND, "veth");
	nla_nest_end(request, nest);
	nl_connect(sock, NETLINK_ROUTE); /* if this fails, so does sending */
	added = !nl_send_sync(sock, request);
	nl_socket_free(sock);
	return added;
}

static bool bring_up_with(int fd, const char *name, uint32_t feature_command, bool on)
{
	return ethtool_ioctl(fd, name, &(struct ethtool_value){ feature_command, on }) &&
	       set_device_up(fd, name);
}

/* The IP checksum is left at 0, because segmentation computes one for each frame. */
static void make_packet(struct packet *p)
{
	p->offload = (struct virtio_net_hdr){ VIRTIO_NET_HDR_F_NEEDS_CSUM,
					      VIRTIO_NET_HDR_GSO_TCPV4,
					      offsetof(struct packet, payload) - sizeof(p->offload),
					      MSS,
					      sizeof(p->ethernet) + sizeof(p->ip),
					      offsetof(struct tcphdr, check) };
	p->ethernet =
		(struct ethhdr){ { 2, 0, 0, 0, 0, 2 }, { 2, 0, 0, 0, 0, 1 }, htons(ETH_P_IP) };
	p->ip = (struct iphdr){ .version = 4,
				.ihl = sizeof(p->ip) / 4,
				.tot_len =
					htons(sizeof(p->ip) + sizeof(p->tcp) + sizeof(p->payload)),
				.frag_off = htons(IP_DF),
				.ttl = 1,
				.protocol = IPPROTO_TCP,
				.saddr = htonl(0xc0000201),
				.daddr = htonl(0xc0000202) };
	p->tcp = (struct tcphdr){
		.source = htons(9), .dest = htons(9), .doff = sizeof(p->tcp) / 4, .ack = 1
	};
}

static void count_sample(void *data, const struct stack_sample *sample)
{
	struct count *count = data;
	struct work work = symbols_classify(&count->symbols, sample->stack, sample->depth).work;

	count->all++;
	count->gro += work.part == PART_SEGMENTATION && work.unit == PER_FRAME_IN;
}

static double send_packets(int fd, const struct ring *ring, struct count *count)
{
	struct sockaddr_ll to = { AF_PACKET, htons(ETH_P_IP), (int)if_nametoindex("veth0") };
	int64_t deadline = monotonic_ns() + TIMEOUT_NS;
	struct packet *packet = must(calloc(1, sizeof(*packet)));
	double frames = 0;

	make_packet(packet);
	ring_enable(ring, true);
	while (count->all < SAMPLES_WANTED && monotonic_ns() < deadline &&
	       sendto(fd, packet, sizeof(*packet), MSG_DONTWAIT, (struct sockaddr *)&to,
		      sizeof(to)) > 0) {
		frames += FRAMES;
		ring_drain(ring, count_sample, count);
	}
	free(packet);
	return count->all < SAMPLES_WANTED ? 0 : (double)count->gro * PERIOD_NS / frames;
}

double calibrate_gro(int fd)
{
	int raw = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	struct count count = {};
	struct ring ring;
	double ns = 0;

	/* Look for veth_xmit first: creating a veth would otherwise load its module. */
	if (!setsockopt(raw, SOL_PACKET, PACKET_VNET_HDR, &(int){ 1 }, sizeof(int)) &&
	    symbols_read(&count.symbols, "") && symbols_contain(&count.symbols, "veth_xmit") &&
	    add_veth() && bring_up_with(fd, "veth0", ETHTOOL_STSO, false) &&
	    bring_up_with(fd, "veth1", ETHTOOL_SGRO, true) &&
	    !ring_open(&ring, THIS_THREAD, false, PERIOD_NS)) {
		ns = send_packets(raw, &ring, &count);
		ring_close(&ring);
	}
	symbols_free(&count.symbols);
	close(raw);
	return ns;
}
