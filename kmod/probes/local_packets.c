// SPDX-License-Identifier: GPL-2.0-only
/*
 * Learns from packets which flows have both ends on this host. A socket's peer is local if the flow
 * from that peer is marked.
 *
 * A packet from a local socket proves that for its receiver. Its sender would have to wait for a
 * reply, which UDP may never get and TCP gets only after the send call. So when the packet reaches
 * a namespace that has its destination address, the reply's flow is marked in advance.
 */
#include <linux/if_arp.h>
#include <linux/inetdevice.h>
#include <linux/tcp.h>
#include <linux/udp.h>
#include <net/addrconf.h>

#include "probes/local_flows.h"
#include "probes/local_packets.h"
#include "probes/socket.h"

struct packet {
	u64 flow, reply;
	u64 id; /* stays the same when the packet is routed or its addresses are translated */
	__be16 from_port, to_port;
	bool udp, syn, push;
};

/* The latest packet on this CPU that had a local socket. Its skb may have been freed. */
struct origin {
	struct packet packet;
	bool first;   /* it is the first of its flow */
	bool arrived; /* it has reached a namespace that has its destination address */
};

/*
 * Each kind of packet has its own origin. A timer can send delayed ACKs while a segment with data is
 * between two devices.
 */
enum {
	ORIGIN_CONTROL,
	ORIGIN_DATA,
	ORIGIN_DATAGRAM,
	NR_ORIGINS
};

static DEFINE_PER_CPU(struct origin[NR_ORIGINS], origins);

static struct origin *origin_of(const struct packet *p)
{
	if (p->udp)
		return raw_cpu_ptr(&origins[ORIGIN_DATAGRAM]);
	return raw_cpu_ptr(&origins[p->push ? ORIGIN_DATA : ORIGIN_CONTROL]);
}

static u64 key_of(bool udp, u32 source, __be16 from_port, __be16 to_port)
{
	u64 flow = laws_flow(source, from_port, to_port);

	return udp ? laws_udp_flow(flow) : flow;
}

/* The key of a second mark, which says that @flow was marked before it had any packet. */
static u64 in_advance(u64 flow)
{
	return flow ^ GOLDEN_RATIO_64;
}

static bool read_packet(const struct sk_buff *skb, const struct laws_headers *headers, bool udp,
			struct packet *p)
{
	struct tcphdr copy, *header;

	/* UDP's ports are in the same place as TCP's. */
	header = skb_header_pointer(skb, headers->transport_offset,
				    udp ? sizeof(struct udphdr) : sizeof(copy), &copy);
	if (!header || !headers->transport_offset)
		return false;
	*p = (struct packet){
		.flow = key_of(udp, headers->source, header->source, header->dest),
		.reply = key_of(udp, headers->destination, header->dest, header->source),
		.id = udp ? (unsigned long)skb ^ (u64)skb->len << 48 :
			    (__force u64)header->seq << 32 | (__force u32)header->ack_seq,
		.from_port = header->source,
		.to_port = header->dest,
		.udp = udp,
		.syn = !udp && header->syn,
		.push = !udp && header->psh,
	};
	return true;
}

/*
 * A locally sent packet keeps skb->sk across veths and bridges. A packet from a tap has the tap's
 * socket, which has the same destructor as a UDP socket's packets.
 */
static bool has_local_socket(const struct sk_buff *skb)
{
	return skb->sk && (skb->destructor != sock_wfree || laws_any_sk_is_udp(skb->sk));
}

/*
 * Routing clears skb->sk, and NAT may change the addresses and one port. A datagram's id is weak,
 * because the reply to it can get the same buffer, so the other port must match too.
 */
static bool is_routed_copy(const struct packet *p, const struct packet *sent)
{
	return p->id && p->id == sent->id &&
	       (!p->udp || p->from_port == sent->from_port || p->to_port == sent->to_port);
}

/*
 * A device's IPv6 addresses are a plain list, which can have tens of thousands of entries. A flow to
 * an address beyond this many is recognised from its reply instead.
 */
#define MAX_IPV6_ADDRESSES 64

/*
 * Looks for an IPv4 address on any device of the namespace, and for an IPv6 address on @dev. Call
 * under rcu_read_lock(), as the tracepoint is.
 */
static bool has_arrived(const struct net_device *dev, const struct laws_headers *headers)
{
#if IS_ENABLED(CONFIG_IPV6)
	const struct inet6_dev *v6 = __in6_dev_get(dev);
	const struct inet6_ifaddr *address;
	unsigned int seen = 0;

	if (v6 && headers->ipv6)
		list_for_each_entry_rcu(address, &v6->addr_list, if_list) {
			if (ipv6_addr_hash(&address->addr) == headers->destination)
				return true;
			if (++seen == MAX_IPV6_ADDRESSES)
				break;
		}
#endif
	if (headers->ipv6)
		return false;
	dev = __ip_dev_find(dev_net(dev), (__force __be32)headers->destination, false);
	/* Load balancers keep the addresses of services that run elsewhere on a dummy device. */
	return dev && !(dev->flags & IFF_NOARP && dev->type == ARPHRD_ETHER);
}

/*
 * A mark can outlive its connection, and NAT can still send a packet away after it seemed to have
 * arrived. Otherwise a TCP mark stays, because is_routed_copy() misses packets that come in bursts.
 */
static void forget(const struct packet *p)
{
	if (!laws_flow_is_local(p->flow))
		return;
	if (p->udp || p->syn || laws_flow_is_marked(in_advance(p->flow))) {
		laws_flow_unmark(p->flow);
		laws_flow_unmark(in_advance(p->flow));
	}
}

/*
 * Marks the flow of a packet that has a local socket, and returns whether the packet is the flow's
 * first. An old connection is often first seen by a delayed ACK. Those come in bursts, which
 * is_routed_copy() cannot follow, so the first packet that pushes data then counts as first too.
 */
static bool mark_sender(const struct packet *p)
{
	u64 awaits_data = p->flow ^ GOLDEN_RATIO_32;

	if (laws_flow_mark(p->flow)) {
		if (!p->udp && !p->syn && !p->push)
			laws_flow_mark(awaits_data);
		return true;
	}
	if (!p->push || !laws_flow_is_marked(awaits_data))
		return false;
	laws_flow_unmark(awaits_data);
	return true;
}

static enum laws_locality on_virtual_device(const struct sk_buff *skb,
					    const struct laws_headers *headers,
					    const struct packet *p)
{
	struct origin *from = origin_of(p);
	const struct packet *sent = &from->packet;

	if (has_local_socket(skb)) {
		bool first = mark_sender(p) || (from->first && !from->arrived &&
						p->flow == sent->flow && p->id == sent->id);

		*from = (struct origin){ *p, first };
	} else if (is_routed_copy(p, sent)) {
		laws_flow_mark(p->flow);
	} else {
		forget(p);
		if (p->udp)
			laws_port_set_local(p->to_port, false);
		return laws_flow_is_local(p->flow) && laws_flow_is_local(p->reply) ? LAWS_LOCAL :
										     LAWS_REMOTE;
	}

	if (from->first && has_arrived(skb->dev, headers)) {
		from->arrived = true;
		/* These two flows differ if NAT has changed the packet on its way. */
		laws_flow_mark(p->reply);
		laws_flow_mark(sent->reply);
		laws_flow_mark(in_advance(sent->reply));
		if (p->udp)
			laws_port_set_local(p->to_port, true);
		return LAWS_FOUND_LOCAL;
	}
	if (!laws_flow_is_local(p->reply))
		return LAWS_REMOTE;
	if (p->udp)
		laws_port_set_local(p->to_port, true);
	return LAWS_LOCAL;
}

/* A socket whose packets NAT redirects to loopback still has the route to the address it asked for. */
static void mark_redirected(const struct nf_conn *connection, bool ipv6, bool udp)
{
	const struct nf_conntrack_tuple *asked = &connection->tuplehash[IP_CT_DIR_ORIGINAL].tuple;

	laws_flow_mark(key_of(
		udp, ipv6 ? ipv6_addr_hash(&asked->dst.u3.in6) : (__force u32)asked->dst.u3.ip,
		asked->dst.u.all, asked->src.u.all));
}

static void on_loopback(const struct sk_buff *skb, const struct laws_headers *headers,
			const struct packet *p)
{
	const struct nf_conn *redirection = laws_redirection(skb);

	if (redirection)
		mark_redirected(redirection, headers->ipv6, p->udp);
	if (p->udp)
		laws_port_set_local(p->to_port, true);
	/* These sockets can tell by their addresses or their routes. */
	if (headers->loopback_addresses || (!p->udp && headers->source == headers->destination))
		return;
	laws_flow_mark(p->flow);
	laws_flow_mark(p->reply);
}

enum laws_locality laws_packet_locality(const struct sk_buff *skb,
					const struct laws_headers *headers, bool udp)
{
	bool loopback = skb->dev->flags & IFF_LOOPBACK;
	enum laws_locality locality = LAWS_LOCAL;
	struct packet p;

	if (!read_packet(skb, headers, udp, &p))
		return loopback ? LAWS_LOCAL : LAWS_REMOTE;
	if (!loopback && skb->dev->dev.parent) {
		origin_of(&p)->packet.id = 0;
		laws_port_set_local(p.to_port, false);
		return LAWS_REMOTE;
	}
	if (loopback)
		on_loopback(skb, headers, &p);
	else
		locality = on_virtual_device(skb, headers, &p);
	if (unlikely(this_cpu_read(laws_cpu.unsettled)))
		laws_settle_send();
	return locality;
}
