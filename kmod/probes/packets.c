// SPDX-License-Identifier: GPL-2.0-only
/*
 * NAPI's polls and the packets that they hand up. Loopback shares its NAPI with RPS and veth, so
 * only a packet can say whether the work is TCP's and whether it is local. The clock is read only
 * when one kind of packet follows another.
 */
#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/netdevice.h>
#include <linux/skbuff.h>
#include <linux/tcp.h>
#include <net/ipv6.h>
#include <trace/events/napi.h>
#include <trace/events/net.h>

#include "core/span.h"
#include "owners/owners.h"
#include "probes/local_flows.h"
#include "probes/packets.h"

#define SPIN LAWS_SLOT(LAWS_STATE_SPIN, 0)

DEFINE_PER_CPU(bool, laws_nic_waiting);

/* The sequence numbers of the latest packet here that a local socket sent. */
static DEFINE_PER_CPU(u64, last_local);

struct headers {
	u32 source, destination; /* as laws_flow() takes them */
	unsigned int tcp_offset;
};

/* Returns whether it is TCP. The data starts after the link's own header. */
static bool read_ip(const struct sk_buff *skb, struct headers *headers)
{
	__be16 protocol = skb->protocol;
	unsigned int offset = 0;
	union {
		struct vlan_hdr vlan;
		struct iphdr v4;
		struct ipv6hdr v6;
	} copy, *at;

	for (; eth_type_vlan(protocol) && offset < 2 * VLAN_HLEN; offset += VLAN_HLEN) {
		at = skb_header_pointer(skb, offset, sizeof(copy.vlan), &copy);
		protocol = at ? at->vlan.h_vlan_encapsulated_proto : 0;
	}
	if (protocol == htons(ETH_P_IP)) {
		at = skb_header_pointer(skb, offset, sizeof(copy.v4), &copy);
		if (!at || at->v4.protocol != IPPROTO_TCP)
			return false;
		*headers = (struct headers){ (__force u32)at->v4.saddr, (__force u32)at->v4.daddr,
					     offset + at->v4.ihl * 4 };
		return true;
	}
	if (protocol == htons(ETH_P_IPV6)) {
		at = skb_header_pointer(skb, offset, sizeof(copy.v6), &copy);
		if (!at)
			return false;
		*headers = (struct headers){ ipv6_addr_hash(&at->v6.saddr),
					     ipv6_addr_hash(&at->v6.daddr),
					     offset + sizeof(copy.v6) };
		/* BIG TCP puts its length in an option, and leaves the header's own at 0. */
		if (at->v6.nexthdr == NEXTHDR_HOP && !at->v6.payload_len) {
			headers->tcp_offset += 8;
			return true;
		}
		return at->v6.nexthdr == IPPROTO_TCP;
	}
	return false;
}

/*
 * A packet keeps its socket across veths and bridges; one from a tap has the tap's, which frees
 * it differently. Routing drops the socket and may change the addresses, but the packet is then
 * known by its sequence numbers.
 */
static bool is_from_this_host(const struct sk_buff *skb, const struct tcphdr *tcp)
{
	u64 numbers = (__force u64)tcp->seq << 32 | (__force u32)tcp->ack_seq;

	if (!skb->sk || skb->destructor == sock_wfree)
		return numbers && numbers == this_cpu_read(last_local);
	this_cpu_write(last_local, numbers);
	return true;
}

/* For a TCP packet on a virtual device: whether both of its ends are sockets on this host. */
static bool stays_on_host(const struct sk_buff *skb, const struct headers *headers)
{
	struct tcphdr copy,
		*tcp = skb_header_pointer(skb, headers->tcp_offset, sizeof(copy), &copy);
	u64 flow;

	if (!tcp)
		return false;
	flow = laws_flow(headers->source, tcp->source, tcp->dest);
	if (is_from_this_host(skb, tcp))
		laws_flow_mark(flow);
	else if (tcp->syn)
		laws_flow_unmark(flow);
	return laws_flow_is_local(laws_flow(headers->destination, tcp->dest, tcp->source)) &&
	       laws_flow_is_local(flow);
}

/* Replaces LAWS_SLOT_NAPI. An interrupt leaves the context as it found it, so none need wait. */
static __always_inline void name_napi(enum laws_level level, unsigned int slot)
{
	this_cpu_add(laws_cpu.context, (u64)(slot - LAWS_SLOT_NAPI) << (level * 8));
}

static bool is_receiving(unsigned int slot)
{
	return LAWS_SLOT_STATE(slot) == LAWS_STATE_NET_RX ||
	       LAWS_SLOT_STATE(slot) == LAWS_STATE_NOT_TCP;
}

/* A Soft-RoCE packet takes over NAPI's span, until the next packet. */
static bool after_soft_roce(enum laws_level level, unsigned int slot)
{
	return slot == LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0) &&
	       (level == LAWS_LEVEL_SOFTIRQ || level == LAWS_LEVEL_TASK);
}

static noinline void sort_packet(const struct sk_buff *skb)
{
	bool local = skb->dev->flags & IFF_LOOPBACK;
	u64 context = laws_context();
	enum laws_level level = laws_innermost(context);
	unsigned int slot, was = laws_slot_at(context, level);
	struct headers headers;
	bool tcp = read_ip(skb, &headers);

	if (tcp && !local && !skb->dev->dev.parent)
		local = stays_on_host(skb, &headers);
	slot = LAWS_SLOT(tcp ? LAWS_STATE_NET_RX : LAWS_STATE_NOT_TCP, local);
	if (was == LAWS_SLOT_NAPI)
		name_napi(level, slot);
	else if (was != slot && (is_receiving(was) || was == SPIN || after_soft_roce(level, was)))
		laws_begin(level, slot, &laws_costs.event);
	if (laws_owners_watched() && !(tcp && skb->dev->flags & IFF_LOOPBACK))
		laws_sight_arrival(skb, tcp);
	laws_pass(&laws_costs.event);
}

/* Loopback's TCP, in a softirq of its own, is the case in which a hook weighs most. */
static void on_packet(void *data, struct sk_buff *skb)
{
	unsigned int slot = LAWS_SLOT(LAWS_STATE_NET_RX, 1);

	laws_count(LAWS_C_RX_PACKETS, 1);
	if (laws_context() >> (LAWS_LEVEL_SOFTIRQ * 8) == LAWS_SLOT_NAPI &&
	    skb->dev->flags & IFF_LOOPBACK && skb->protocol == htons(ETH_P_IP) &&
	    skb_headlen(skb) >= sizeof(struct iphdr) &&
	    ((const struct iphdr *)skb->data)->protocol == IPPROTO_TCP) {
		struct laws_counts __percpu *account = laws_account();

		name_napi(LAWS_LEVEL_SOFTIRQ, slot);
		this_cpu_add(account->slot[slot].self, laws_costs.event.pass);
	} else {
		sort_packet(skb);
	}
}

/*
 * One softirq can run several polls, and a NIC's may show its first packet late or never. This
 * keeps a NIC's from being taken for the local work beside it.
 */
static noinline void end_poll(const struct napi_struct *napi, int work, int budget)
{
	unsigned int was, slot = LAWS_SLOT(LAWS_STATE_NET_RX, 0);
	enum laws_level level;
	unsigned long flags;
	u64 context;

	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	level = laws_innermost(context);
	was = laws_slot_at(context, level);
	if (was == SPIN)
		laws_charge(work ? slot : SPIN, laws_lap(), laws_costs.clock);
	/* Only a busy poll receives at these levels. Its packets are done, and it spins again. */
	else if (is_receiving(was) && (level == LAWS_LEVEL_JOB || level == LAWS_LEVEL_CALL))
		laws_enter(level, SPIN, &laws_costs.event);
	else if (napi->dev && was == LAWS_SLOT_NAPI)
		laws_label(context, level, slot);
	else if (is_receiving(was) && LAWS_SLOT_IS_LOCAL(was))
		laws_enter(level, slot, &laws_costs.event);
	if (napi->dev)
		__this_cpu_write(laws_nic_waiting, work >= budget);
	if (laws_owners_watched())
		laws_sight_nothing();
	local_irq_restore(flags);
}

static void on_poll_end(void *data, struct napi_struct *napi, int work, int budget)
{
	laws_pass(&laws_costs.event);
	if (napi->dev || this_cpu_read(laws_nic_waiting))
		end_poll(napi, work, budget);
}

/* The compiler may rewrite the static one's arguments, so none is read. */
static int on_busy_loop(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return span_open(instance, LAWS_STATE_SPIN);
}

struct laws_hook laws_packet_hooks[] = {
	LAWS_TRACEPOINT(netif_receive_skb, on_packet, LAWS_REQUIRED),
	LAWS_TRACEPOINT(napi_poll, on_poll_end, 0),
#ifdef CONFIG_NET_RX_BUSY_POLL
	LAWS_KRETPROBE(__napi_busy_loop, on_busy_loop, span_close, LAWS_SOME_KERNELS, .module = ""),
	LAWS_KRETPROBE(napi_busy_loop, on_busy_loop, span_close, LAWS_INSTEAD | LAWS_LOADED,
		       .module = ""),
#endif
	{},
};
