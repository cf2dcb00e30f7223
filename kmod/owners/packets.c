// SPDX-License-Identifier: GPL-2.0-only
/*
 * Attributes packets, and the softirq time that they take, to owners.
 *
 * Softirq time does not belong to the interrupted task: it goes to the owner of the socket for which
 * the softirq last received or sent a packet. Time before the first such packet, such as a driver's
 * poll, goes to the shared account, which user space divides by packet counts.
 */
#include <net/rtnetlink.h>
#include <trace/events/net.h>
#include <trace/events/tcp.h>

#include "core/calibrate.h"
#include "core/span.h"
#include "owners/keys.h"
#include "owners/owner_map.h"
#include "owners/owners.h"

static bool is_tap(const struct net_device *dev)
{
	return dev->rtnl_link_ops && !strcmp(dev->rtnl_link_ops->kind, "tun");
}

/*
 * Returns whether the CPU is doing deferred work, which does not belong to the current task. Call
 * this, and every helper that switches accounts, with interrupts off.
 */
static __always_inline bool is_deferred(void)
{
	return laws_open_slot(LAWS_LEVEL_SOFTIRQ) ||
	       __this_cpu_read(laws_owner.account) == laws_shared_account;
}

static __always_inline unsigned int current_slot(void)
{
	return laws_current_slot(laws_context());
}

static noinline void charge_elapsed(void)
{
	laws_charge(current_slot(), laws_clock_delta(), laws_costs.clock);
}

/*
 * Charges the elapsed time to the old account and switches to @account. No driver work precedes a
 * local packet, so in that case the time so far in the shared account goes to @account instead.
 */
static __always_inline void switch_account(struct laws_counts *account, bool local)
{
	if (account != laws_account() && (!local || laws_account() != laws_shared_account))
		charge_elapsed();
	laws_set_account(account);
}

static __always_inline void switch_to_row(struct laws_row *row, u32 device, bool local)
{
	switch_account(row ? laws_account_get(row, device, __this_cpu_read(laws_owner.account)) :
			     laws_shared_account,
		       local);
}

static __always_inline bool is_local(unsigned int slot)
{
	return LAWS_SLOT_IS_LOCAL(slot) && slot != LAWS_SLOT_NAPI;
}

static void switch_to_unowned(const struct net_device *dev)
{
	__this_cpu_write(laws_owner.sk, NULL);
	switch_to_row(laws_fixed_row(LAWS_ROW_UNOWNED), laws_device_id(dev),
		      is_local(current_slot()));
}

static __always_inline void count_packets(unsigned int slot, unsigned int packets)
{
	struct laws_counts *to = laws_account();

	to->counter[is_local(slot) ? LAWS_C_LOCAL_PACKETS : LAWS_C_PACKETS] += packets;
	to->slot[slot].hook_cost += laws_costs.owner_packet;
}

/* The datagrams that reached no socket were for another host, or were dropped. */
static noinline void count_stray_datagrams(void)
{
	struct laws_owner *owner = this_cpu_ptr(&laws_owner);
	struct laws_counts *account = laws_account_get(laws_fixed_row(LAWS_ROW_UNOWNED),
						       owner->datagram_device, owner->account);

	account->counter[owner->datagrams_are_local ? LAWS_C_LOCAL_PACKETS : LAWS_C_PACKETS] +=
		owner->datagrams;
	owner->datagrams = 0;
}

/* A NIC's poll passes up a whole batch before any of it is delivered. */
static __always_inline void expect_datagram(u32 device, bool local,
					    enum laws_datagram_source source)
{
	if (__this_cpu_read(laws_owner.datagrams) &&
	    (source != LAWS_FROM_THIS_POLL ||
	     source != __this_cpu_read(laws_owner.datagram_source) ||
	     device != __this_cpu_read(laws_owner.datagram_device)))
		count_stray_datagrams();
	__this_cpu_inc(laws_owner.datagrams);
	__this_cpu_write(laws_owner.datagram_device, device);
	__this_cpu_write(laws_owner.datagrams_are_local, local);
	__this_cpu_write(laws_owner.datagram_source, source);
}

/*
 * What a NIC received enters the stack again on each bridge, tunnel and veth that it passes, often
 * in a later poll. So while a NIC's datagrams are expected, a virtual device's packet is one of them.
 */
static __always_inline bool continues_datagram(const struct net_device *dev)
{
	return !dev->dev.parent && __this_cpu_read(laws_owner.datagrams) &&
	       __this_cpu_read(laws_owner.datagram_source) != LAWS_FROM_VIRTUAL;
}

/* For a packet that came in expected datagrams, but is counted by a TCP socket or a tap. */
static void deliver_datagrams(const struct sk_buff *skb)
{
	u32 datagrams = __this_cpu_read(laws_owner.datagrams);

	__this_cpu_write(laws_owner.datagrams,
			 datagrams - min_t(u32, datagrams, skb_shinfo(skb)->gso_segs ?: 1));
}

static void receive_datagram(const struct net_device *dev)
{
	if (!continues_datagram(dev)) {
		switch_to_unowned(dev);
		expect_datagram(laws_device_id(dev), is_local(current_slot()),
				dev->dev.parent ? LAWS_FROM_THIS_POLL : LAWS_FROM_VIRTUAL);
	} else if (__this_cpu_read(laws_owner.sk)) {
		switch_to_unowned(dev);
	}
}

void laws_owner_loopback_datagram(void)
{
	unsigned long flags;

	local_irq_save(flags);
	expect_datagram(LOOPBACK_IFINDEX, true, LAWS_FROM_VIRTUAL);
	local_irq_restore(flags);
}

/*
 * Returns whether the poll has queued packets for a veth or a tunnel. The kernel changes this list
 * only on its own CPU with interrupts off, and does not free a NAPI instance that is on it.
 */
static bool virtual_poll_follows(void)
{
	const struct napi_struct *next = list_first_entry_or_null(
		&this_cpu_ptr(&softnet_data)->poll_list, struct napi_struct, poll_list);

	return next && (!next->dev || next->dev->rtnl_link_ops);
}

/* The time since the datagrams entered the stack stays unowned, unless they are on their way. */
static noinline void end_poll_with_datagrams(void)
{
	if (__this_cpu_read(laws_owner.datagram_source) == LAWS_FROM_VIRTUAL) {
		count_stray_datagrams();
	} else if (__this_cpu_read(laws_owner.datagram_source) == LAWS_FROM_THIS_POLL) {
		__this_cpu_write(laws_owner.datagram_source, LAWS_FROM_EARLIER_POLL);
		if (!__this_cpu_read(laws_owner.sk) && virtual_poll_follows())
			laws_set_account(laws_shared_account);
	}
}

void laws_owner_end_poll(void)
{
	if (!is_deferred())
		return;
	if (__this_cpu_read(laws_owner.datagrams))
		end_poll_with_datagrams();
	__this_cpu_write(laws_owner.sk, NULL);
	switch_account(laws_shared_account, false);
}

static noinline u32 lookup_port_owner(const struct sock *sk)
{
	return laws_owner_map_lookup(laws_port_key(sk));
}

static __always_inline void attribute_to_socket(const struct sock *sk, unsigned int packets)
{
	unsigned long flags;
	unsigned int slot;

	local_irq_save(flags);
	slot = current_slot();
	if (is_deferred() && sk != __this_cpu_read(laws_owner.sk)) {
		u32 ref = laws_owner_map_lookup((unsigned long)sk) ?: lookup_port_owner(sk);

		__this_cpu_write(laws_owner.sk, sk);
		switch_to_row(laws_row_from_ref(ref), laws_route_device_id(sk), is_local(slot));
	}
	count_packets(slot, packets);
	local_irq_restore(flags);
}

/*
 * A new connection gets its route between two state changes, so forget the cached socket and look
 * it up again.
 */
void laws_owner_socket_event(const struct sock *sk)
{
	this_cpu_write(laws_owner.sk, NULL);
	attribute_to_socket(sk, 0);
}

static void on_tcp_probe(void *data, LAWS_SEGMENT_ARGS)
{
	attribute_to_socket(sk, skb_shinfo(skb)->gso_segs ?: 1);
}

/*
 * UDP is queueing a datagram to a socket. Until now the datagram had no owner, so the time since it
 * entered the stack goes to the socket's owner too.
 */
static __always_inline void attribute_datagram(const struct sock *sk, const struct sk_buff *skb)
{
	unsigned int slot = current_slot();
	bool expected = __this_cpu_read(laws_owner.datagrams);
	u32 device = skb->dev ? laws_device_id(skb->dev) : 0;

	__this_cpu_sub(laws_owner.datagrams, expected);
	if (sk != __this_cpu_read(laws_owner.sk) && is_deferred()) {
		struct laws_row *row = laws_row_from_ref(laws_owner_map_lookup((unsigned long)sk));
		struct laws_counts *account =
			row ? laws_account_get(row, device, __this_cpu_read(laws_owner.account)) :
			      laws_shared_account;

		if (expected && !__this_cpu_read(laws_owner.sk))
			laws_set_account(account);
		else
			switch_account(account, is_local(slot));
		__this_cpu_write(laws_owner.sk, sk);
		/* Only a socket that has an owner is sure to be cleared from the map. */
		if (row && device && !rcu_access_pointer(sk->sk_dst_cache) &&
		    device != laws_rx_device_id(sk))
			laws_owner_map_update(laws_rx_device_key(sk),
					      READ_ONCE(laws_netdev_row(device)->ref));
	}
	count_packets(slot, skb_shinfo(skb)->gso_segs ?: 1);
}

/* This hook stays attached on standby, and the next watch may not have owners. */
static __always_inline void traced_datagram(struct ftrace_regs *regs)
{
	if (laws_owners_watched())
		attribute_datagram((struct sock *)laws_ftrace_argument(regs, 0),
				   (struct sk_buff *)laws_ftrace_argument(regs, 1));
	else
		laws_charge_ftrace_hit();
}

static LAWS_FTRACE_CALLBACK(on_datagram, traced_datagram(regs));

/* skb->sk may be a request or time-wait socket, or of any protocol, so use it only as a key. */
static void attribute_to_sender(const struct sk_buff *skb, u32 device)
{
	__this_cpu_write(laws_owner.skb, skb);
	if (skb->sk == __this_cpu_read(laws_owner.sk))
		return;
	__this_cpu_write(laws_owner.sk, skb->sk);
	switch_to_row(laws_row_from_ref(laws_owner_map_lookup((unsigned long)skb->sk)), device,
		      is_local(current_slot()));
}

void laws_owner_rx_packet(const struct sk_buff *skb, u8 protocol)
{
	unsigned long flags;

	local_irq_save(flags);
	if (laws_current_state() == LAWS_STATE_NET_VIRT && is_tap(skb->dev)) {
		laws_owner_claim(laws_tap_key(skb->dev));
		laws_count_owner(LAWS_C_VIRT_TX_BYTES, skb->len + skb->dev->hard_header_len);
	} else if (is_deferred() && protocol == IPPROTO_UDP && !skb->sk) {
		receive_datagram(skb->dev);
	} else if (is_deferred() && protocol != IPPROTO_TCP && protocol != IPPROTO_UDP) {
		switch_to_unowned(skb->dev);
		count_packets(current_slot(), 1);
	} else if (is_deferred() && skb->sk) {
		attribute_to_sender(skb, LAWS_DEVICE_OTHER_NETNS);
	}
	if (protocol != IPPROTO_UDP && continues_datagram(skb->dev) &&
	    __this_cpu_read(laws_owner.datagram_source) == LAWS_FROM_EARLIER_POLL)
		deliver_datagrams(skb);
	if (skb->dev->dev.parent)
		__this_cpu_write(laws_owner.skb, NULL);
	local_irq_restore(flags);
}

/* The tap's owner is credited with the bytes, even if another task sends them. */
static void attribute_to_tap(const struct sk_buff *skb, struct laws_row *row)
{
	struct laws_counts *account;

	account = laws_account_get(row, laws_device_id(skb->dev),
				   __this_cpu_read(laws_owner.account));
	account->counter[LAWS_C_VIRT_RX_BYTES] += skb->len;
	if (is_deferred()) {
		__this_cpu_write(laws_owner.sk, NULL);
		switch_account(account, false);
		if (continues_datagram(skb->dev))
			deliver_datagrams(skb);
	}
}

/*
 * A task's device normally comes from its socket's route. If there is no route, take it from the
 * first packet that the task sends.
 */
static void update_task_device(const struct sk_buff *skb)
{
	if (__this_cpu_read(laws_owner.row) &&
	    (!laws_task_device() || (!laws_in_call() && skb != __this_cpu_read(laws_owner.skb))))
		laws_owner_set_device(laws_device_id(skb->dev));
	__this_cpu_write(laws_owner.skb, skb);
}

static noinline void attribute_tx_packet(const struct sk_buff *skb)
{
	const struct net_device *dev = skb->dev;
	struct laws_row *tap_owner;
	unsigned long flags;

	local_irq_save(flags);
	if (!is_deferred())
		update_task_device(skb);
	/* Loopback packets are counted when they are received. */
	if (dev->flags & IFF_LOOPBACK)
		goto out;

	tap_owner = dev->dev.parent ? NULL :
				      laws_row_from_ref(laws_owner_map_lookup(laws_tap_key(dev)));
	if (tap_owner) {
		attribute_to_tap(skb, tap_owner);
	} else if (is_deferred() && skb->sk) {
		attribute_to_sender(skb, laws_device_id(dev));
	} else if (is_deferred() && skb != __this_cpu_read(laws_owner.skb)) {
		/*
		 * A packet without a socket is being forwarded, unless it is the container's packet
		 * that was just attributed and then lost its socket in routing. Beyond a virtual
		 * device it is counted by the socket or the NIC that it reaches.
		 */
		if (!dev->dev.parent)
			goto out;
		switch_to_unowned(dev);
	}
	count_packets(current_slot(), 1);
out:
	local_irq_restore(flags);
}

static void on_dev_queue(void *data, struct sk_buff *skb)
{
	if (skb->dev->flags & IFF_LOOPBACK && this_cpu_read(laws_owner.device))
		laws_charge_hit(&laws_costs.event);
	else
		attribute_tx_packet(skb);
}

struct laws_hook laws_owner_packet_hooks[] = {
	LAWS_TRACEPOINT(tcp_probe, on_tcp_probe, LAWS_EXPECTED, .module = ""),
	{ .name = "__udp_enqueue_schedule_skb",
	  .module = "",
	  .kind = LAWS_HOOK_FTRACE,
	  .flags = LAWS_EXPECTED,
	  .ops = LAWS_FTRACE_OPS_WITH_ARGUMENTS(on_datagram) },
	LAWS_TRACEPOINT(net_dev_queue, on_dev_queue, LAWS_EXPECTED, .module = ""),
	{},
};

void laws_bench_owner_packet(struct socket *sock)
{
	u64 context = laws_context();

	laws_set_slot(context, LAWS_LEVEL_SOFTIRQ, LAWS_SLOT(LAWS_STATE_NET_RX, 1));
	laws_owner_set_shared();
	laws_as_tracepoint(laws_opaque(laws_owner_socket_event)(sock->sk));
	laws_owner_restore_task();
	__this_cpu_write(laws_cpu.context, context);
}
