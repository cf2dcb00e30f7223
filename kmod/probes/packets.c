// SPDX-License-Identifier: GPL-2.0-only
/*
 * Classifies receive work by the packets that NAPI polls pass up the stack.
 *
 * Loopback shares the backlog NAPI with RPS and veth, so only a packet can show whether the work is
 * TCP and whether it is local. The clock is read only when a packet is of a different class from
 * the one before it.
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

#define SPIN_SLOT LAWS_SLOT(LAWS_STATE_SPIN, 0)

DEFINE_PER_CPU(bool, laws_nic_poll_pending);

/*
 * The sequence and acknowledgement numbers of the latest packet on this CPU that came from a local
 * socket.
 */
static DEFINE_PER_CPU(u64, last_local_seq_ack);

struct headers {
	u32 source, destination; /* the addresses, folded to 32 bits for laws_flow() */
	unsigned int tcp_offset;
};

/*
 * Returns true, with @headers filled in, for a TCP packet. skb->data must point past the link-layer
 * header.
 */
static bool parse_ip_header(const struct sk_buff *skb, struct headers *headers)
{
	__be16 protocol = skb->protocol;
	unsigned int offset = 0;
	union {
		struct vlan_hdr vlan;
		struct iphdr v4;
		struct ipv6hdr v6;
	} copy, *header;

	for (; eth_type_vlan(protocol) && offset < 2 * VLAN_HLEN; offset += VLAN_HLEN) {
		header = skb_header_pointer(skb, offset, sizeof(copy.vlan), &copy);
		protocol = header ? header->vlan.h_vlan_encapsulated_proto : 0;
	}
	if (protocol == htons(ETH_P_IP)) {
		header = skb_header_pointer(skb, offset, sizeof(copy.v4), &copy);
		if (!header || header->v4.protocol != IPPROTO_TCP)
			return false;
		*headers = (struct headers){ (__force u32)header->v4.saddr,
					     (__force u32)header->v4.daddr,
					     offset + header->v4.ihl * 4 };
		return true;
	}
	if (protocol == htons(ETH_P_IPV6)) {
		header = skb_header_pointer(skb, offset, sizeof(copy.v6), &copy);
		if (!header)
			return false;
		*headers = (struct headers){ ipv6_addr_hash(&header->v6.saddr),
					     ipv6_addr_hash(&header->v6.daddr),
					     offset + sizeof(copy.v6) };
		/* BIG TCP sets payload_len to 0 and puts the length in a hop-by-hop option. */
		if (header->v6.nexthdr == NEXTHDR_HOP && !header->v6.payload_len) {
			headers->tcp_offset += 8;
			return true;
		}
		return header->v6.nexthdr == IPPROTO_TCP;
	}
	return false;
}

/*
 * A locally sent packet keeps skb->sk across veths and bridges. A packet from a tap has the tap's
 * socket, which its destructor gives away. Routing clears skb->sk and may rewrite the addresses, so
 * a routed packet is recognised by its sequence numbers.
 */
static bool is_from_this_host(const struct sk_buff *skb, const struct tcphdr *tcp)
{
	u64 seq_ack = (__force u64)tcp->seq << 32 | (__force u32)tcp->ack_seq;

	if (!skb->sk || skb->destructor == sock_wfree)
		return seq_ack && seq_ack == this_cpu_read(last_local_seq_ack);
	this_cpu_write(last_local_seq_ack, seq_ack);
	return true;
}

/* For a TCP packet on a virtual device, returns whether both ends are sockets on this host. */
static bool is_local_packet(const struct sk_buff *skb, const struct headers *headers)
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

/*
 * Replaces LAWS_SLOT_NAPI at @level with @slot. Interrupts may stay on, because an interrupt leaves
 * the context as it found it.
 */
static __always_inline void classify_napi(enum laws_level level, unsigned int slot)
{
	this_cpu_add(laws_cpu.context, (u64)(slot - LAWS_SLOT_NAPI) << (level * 8));
}

static bool is_receiving(unsigned int slot)
{
	return LAWS_SLOT_STATE(slot) == LAWS_STATE_NET_RX ||
	       LAWS_SLOT_STATE(slot) == LAWS_STATE_NOT_TCP;
}

/* A Soft-RoCE packet changes NAPI's span to rdma_soft, which lasts until the next packet. */
static bool after_soft_roce(enum laws_level level, unsigned int slot)
{
	return slot == LAWS_SLOT(LAWS_STATE_RDMA_SOFT, 0) &&
	       (level == LAWS_LEVEL_SOFTIRQ || level == LAWS_LEVEL_TASK);
}

static noinline void classify_packet(const struct sk_buff *skb)
{
	bool local = skb->dev->flags & IFF_LOOPBACK;
	u64 context = laws_context();
	enum laws_level level = laws_current_level(context);
	unsigned int slot, current_slot = laws_slot_at(context, level);
	struct headers headers;
	bool tcp = parse_ip_header(skb, &headers);

	if (tcp && !local && !skb->dev->dev.parent)
		local = is_local_packet(skb, &headers);
	slot = LAWS_SLOT(tcp ? LAWS_STATE_NET_RX : LAWS_STATE_NOT_TCP, local);
	if (current_slot == LAWS_SLOT_NAPI)
		classify_napi(level, slot);
	else if (current_slot != slot && (is_receiving(current_slot) || current_slot == SPIN_SLOT ||
					  after_soft_roce(level, current_slot)))
		laws_enter_irqsave(level, slot, &laws_costs.event);
	if (laws_owners_watched() && !(tcp && skb->dev->flags & IFF_LOOPBACK))
		laws_owner_rx_packet(skb, tcp);
	laws_charge_hit(&laws_costs.event);
}

/*
 * The fast path is for IPv4 TCP over loopback as a softirq's first packet, where the hook is the
 * largest share of the work.
 */
static void on_packet(void *data, struct sk_buff *skb)
{
	unsigned int slot = LAWS_SLOT(LAWS_STATE_NET_RX, 1);

	laws_count_host(LAWS_C_RX_PACKETS, 1);
	if (laws_context() >> (LAWS_LEVEL_SOFTIRQ * 8) == LAWS_SLOT_NAPI &&
	    skb->dev->flags & IFF_LOOPBACK && skb->protocol == htons(ETH_P_IP) &&
	    skb_headlen(skb) >= sizeof(struct iphdr) &&
	    ((const struct iphdr *)skb->data)->protocol == IPPROTO_TCP) {
		struct laws_counts __percpu *account = laws_account();

		classify_napi(LAWS_LEVEL_SOFTIRQ, slot);
		this_cpu_add(account->slot[slot].hook_cost, laws_costs.event.hit);
	} else {
		classify_packet(skb);
	}
}

/*
 * One softirq can run several polls, and a NIC's poll may deliver its first packet late or not at
 * all. Make a transition at the end of each poll, so that a NIC's time is not charged to
 * neighbouring local traffic.
 */
static noinline void end_poll(const struct napi_struct *napi, int work, int budget)
{
	unsigned int current_slot, slot = LAWS_SLOT(LAWS_STATE_NET_RX, 0);
	enum laws_level level;
	unsigned long flags;
	u64 context;

	local_irq_save(flags);
	context = __this_cpu_read(laws_cpu.context);
	level = laws_current_level(context);
	current_slot = laws_slot_at(context, level);
	if (current_slot == SPIN_SLOT)
		laws_charge(work ? slot : SPIN_SLOT, laws_clock_delta(), laws_costs.clock);
	/*
	 * Only busy polling receives at these levels. It has handled its packets and now spins
	 * again.
	 */
	else if (is_receiving(current_slot) &&
		 (level == LAWS_LEVEL_WORK || level == LAWS_LEVEL_CALL))
		laws_enter(level, SPIN_SLOT, &laws_costs.event);
	else if (napi->dev && current_slot == LAWS_SLOT_NAPI)
		laws_set_slot(context, level, slot);
	else if (is_receiving(current_slot) && LAWS_SLOT_IS_LOCAL(current_slot))
		laws_enter(level, slot, &laws_costs.event);
	if (napi->dev)
		__this_cpu_write(laws_nic_poll_pending, work >= budget);
	if (laws_owners_watched())
		laws_owner_end_poll();
	local_irq_restore(flags);
}

static void on_poll_end(void *data, struct napi_struct *napi, int work, int budget)
{
	laws_charge_hit(&laws_costs.event);
	if (napi->dev || this_cpu_read(laws_nic_poll_pending))
		end_poll(napi, work, budget);
}

/* __napi_busy_loop() is static, so the compiler may change its arguments. Do not read them. */
static int on_busy_loop(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return laws_span_open(instance, LAWS_STATE_SPIN);
}

struct laws_hook laws_packet_hooks[] = {
	LAWS_TRACEPOINT(netif_receive_skb, on_packet, LAWS_REQUIRED),
	LAWS_TRACEPOINT(napi_poll, on_poll_end, 0),
#ifdef CONFIG_NET_RX_BUSY_POLL
	LAWS_KRETPROBE(__napi_busy_loop, on_busy_loop, laws_span_close, LAWS_SOME_KERNELS,
		       .module = ""),
	LAWS_KRETPROBE(napi_busy_loop, on_busy_loop, laws_span_close, LAWS_FALLBACK | LAWS_EXPECTED,
		       .module = ""),
#endif
	{},
};
