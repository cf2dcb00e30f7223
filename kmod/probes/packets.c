// SPDX-License-Identifier: GPL-2.0-only
/*
 * Classifies receive work by the packets that NAPI polls pass up the stack.
 *
 * Loopback shares the backlog NAPI with RPS and veth, so only a packet can show whether the work is
 * TCP and whether it is local. The clock is read only when a packet is of a different class from
 * the one before it.
 */
#include <linux/netdevice.h>
#include <linux/skbuff.h>
#include <linux/udp.h>
#include <trace/events/napi.h>
#include <trace/events/net.h>

#include "core/span.h"
#include "owners/owners.h"
#include "probes/local_flows.h"
#include "probes/local_packets.h"
#include "probes/packets.h"
#include "probes/xdp.h"

#define SPIN_SLOT LAWS_SLOT(LAWS_STATE_SPIN, 0)

DEFINE_PER_CPU(bool, laws_nic_poll_pending);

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

/* The time since the last transition was for the same packet, on the devices before this one. */
static void relabel_as_local(enum laws_level level, unsigned int slot)
{
	unsigned long flags;

	local_irq_save(flags);
	laws_set_slot(__this_cpu_read(laws_cpu.context), level, slot);
	local_irq_restore(flags);
}

static noinline void classify_packet(const struct sk_buff *skb)
{
	bool loopback = skb->dev->flags & IFF_LOOPBACK;
	enum laws_locality locality = loopback ? LAWS_LOCAL : LAWS_REMOTE;
	u64 context = laws_context();
	enum laws_level level = laws_current_level(context);
	unsigned int slot, current_slot = laws_slot_at(context, level);
	struct laws_headers headers;
	u8 protocol = laws_parse_ip(skb, &headers);
	bool tcp = protocol == IPPROTO_TCP, udp = protocol == IPPROTO_UDP;

	if (udp || (tcp && !skb->dev->dev.parent))
		locality = laws_packet_locality(skb, &headers, udp);
	slot = LAWS_SLOT(tcp ? LAWS_STATE_NET_RX : LAWS_STATE_NOT_TCP, locality != LAWS_REMOTE);
	if (current_slot == LAWS_SLOT_NAPI)
		classify_napi(level, slot);
	else if (locality == LAWS_FOUND_LOCAL && current_slot == slot - 1)
		relabel_as_local(level, slot);
	else if (current_slot != slot && (is_receiving(current_slot) || current_slot == SPIN_SLOT ||
					  after_soft_roce(level, current_slot)))
		laws_enter_irqsave(level, slot, &laws_costs.event);
	if (laws_owners_watched() && !(tcp && loopback))
		laws_owner_rx_packet(skb, protocol);
	laws_xdp_count_packet(skb);
	laws_charge_hit(&laws_costs.event);
}

static __always_inline void classify_first_local(enum laws_state state)
{
	classify_napi(LAWS_LEVEL_SOFTIRQ, LAWS_SLOT(state, 1));
	laws_charge_hit(&laws_costs.event);
}

/*
 * The fast paths are for IPv4 from an address to itself as a softirq's first packet, where the hook
 * is the largest share of the work.
 */
static void notrace on_packet(void *data, struct sk_buff *skb)
{
	const struct iphdr *ip = (const struct iphdr *)skb->data;
	const struct udphdr *udp = (const struct udphdr *)(ip + 1);
	bool fast = laws_context() >> (LAWS_LEVEL_SOFTIRQ * 8) == LAWS_SLOT_NAPI &&
		    skb->dev->flags & IFF_LOOPBACK && skb->protocol == htons(ETH_P_IP) &&
		    skb_headlen(skb) >= sizeof(*ip) + sizeof(*udp) && ip->saddr == ip->daddr &&
		    !laws_redirection(skb);

	laws_count_host(LAWS_C_RX_PACKETS, 1);
	if (fast && ip->protocol == IPPROTO_TCP) {
		classify_first_local(LAWS_STATE_NET_RX);
	} else if (fast && ip->protocol == IPPROTO_UDP && ipv4_is_loopback(ip->saddr) &&
		   ip->version == 4 && ip->ihl == sizeof(*ip) / 4 &&
		   !(ip->frag_off & htons(IP_OFFSET))) {
		classify_first_local(LAWS_STATE_NOT_TCP);
		if (laws_owners_watched())
			laws_owner_loopback_datagram();
		laws_port_set_local(udp->dest, true);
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
	if (napi->dev && laws_has_xdp(napi->dev)) {
		if (current_slot == LAWS_SLOT_NAPI || is_receiving(current_slot))
			laws_xdp_end_poll(current_slot, work);
		else if (current_slot == SPIN_SLOT && work)
			laws_xdp_end_poll(slot, work);
	}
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

/*
 * Only netpoll polls with a budget of 0. It receives nothing, and may have interrupted another hook,
 * so it must not change the context.
 */
static void notrace on_poll_end(void *data, struct napi_struct *napi, int work, int budget)
{
	laws_charge_hit(&laws_costs.event);
	if ((napi->dev || this_cpu_read(laws_nic_poll_pending)) && budget)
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
