// SPDX-License-Identifier: GPL-2.0-only
/*
 * A task's time is its process's. Softirq time is not the interrupted task's: it goes to the owner
 * of the socket that the softirq last showed, by receiving or sending for it. What comes before
 * the first such sighting, a driver's poll for one, is shared; readers divide it by packets.
 */
#include <linux/cgroup.h>
#include <linux/netdevice.h>
#include <linux/sched/signal.h>
#include <net/dst.h>
#include <net/rtnetlink.h>
#include <net/sock.h>
#include <trace/events/cgroup.h>
#include <trace/events/net.h>
#include <trace/events/task.h>
#include <trace/events/tcp.h>

#include "core/calibrate.h"
#include "core/span.h"
#include "owners/owner_map.h"
#include "owners/owners.h"
#include "owners/rows.h"

DEFINE_STATIC_KEY_FALSE(laws_owners_key);
DEFINE_PER_CPU(struct laws_owner, laws_owner);

void laws_own_task(struct task_struct *task, u32 device)
{
	struct laws_owner *owner = this_cpu_ptr(&laws_owner);
	u64 context = __this_cpu_read(laws_cpu.context);
	unsigned int state = LAWS_SLOT_STATE(laws_slot_at(context, LAWS_LEVEL_TASK));

	owner->device = device;
	owner->sk = NULL;
	if (likely(state == LAWS_STATE_APP || state == LAWS_STATE_KERNEL) && task->pid) {
		owner->row = laws_task_row(task);
		owner->account = laws_account_for(owner->row, device, NULL);
	} else {
		owner->row = NULL;
		owner->account = task->pid ? laws_shared_account : laws_unowned_account;
	}
	if (unlikely(laws_slot_at(context, LAWS_LEVEL_SOFTIRQ)))
		laws_own_nothing();
	else
		laws_own_as_before();
}

void laws_own_again(void)
{
	laws_own_task(current, laws_task_device());
}

static __always_inline u32 device_of(const struct net_device *dev)
{
	if (dev->flags & IFF_LOOPBACK)
		return LOOPBACK_IFINDEX;
	return net_eq(dev_net(dev), &init_net) ? dev->ifindex : LAWS_DEVICE_ELSEWHERE;
}

/* With interrupts off, RCU keeps the route and its device. */
static __always_inline u32 route_of(const struct sock *sk)
{
	const struct dst_entry *dst = rcu_dereference_raw(sk->sk_dst_cache);
	const struct net_device *dev = dst ? READ_ONCE(dst->dev) : NULL;

	return dev ? device_of(dev) : 0;
}

static __always_inline u64 port_of(const struct sock *sk)
{
	return (u64)(unsigned long)sock_net(sk) << 16 | sk->sk_num;
}

/* With its index, so that the next device at this address is another. */
static __always_inline u64 tap_of(const struct net_device *dev)
{
	return (u64)(unsigned long)dev << 16 ^ dev->ifindex;
}

static bool is_tap(const struct net_device *dev)
{
	return dev->rtnl_link_ops && !strcmp(dev->rtnl_link_ops->kind, "tun");
}

static void use_device(u32 device)
{
	struct laws_owner *owner = this_cpu_ptr(&laws_owner);

	owner->device = device;
	owner->account = laws_account_for(owner->row, device, NULL);
	laws_own_as_before();
}

static noinline void change_claim_or_device(const struct sock *sk, u32 device)
{
	if (laws_slot_at(laws_context(), LAWS_LEVEL_SOFTIRQ))
		return;
	/* Nothing says when an MPTCP socket is destroyed, and packets show only its subflows. */
	if (sk->sk_protocol == IPPROTO_TCP)
		laws_claim((unsigned long)sk, READ_ONCE(__this_cpu_read(laws_owner.row)->ref));
	use_device(device);
}

void laws_own_socket(const struct sock *sk)
{
	const struct laws_row *row = __this_cpu_read(laws_owner.row);
	u32 device = route_of(sk);

	if (likely(row) && (device != laws_task_device() ||
			    laws_claimant((unsigned long)sk) != READ_ONCE(row->ref)))
		change_claim_or_device(sk, device);
}

static void claim_for_task(u64 thing)
{
	const struct laws_row *row;
	unsigned long flags;

	local_irq_save(flags);
	row = __this_cpu_read(laws_owner.row);
	if (row)
		laws_claim(thing, READ_ONCE(row->ref));
	local_irq_restore(flags);
}

/* For connections that have yet to be accepted, and for MPTCP's subflows. */
void laws_own_port(const struct sock *listener)
{
	claim_for_task(port_of(listener));
}

void laws_disown_port(const struct sock *listener)
{
	laws_claim(port_of(listener), 0);
}

/* Whether the CPU is doing work that is not its task's own. Interrupts are off from here on. */
static __always_inline bool is_deferred(void)
{
	return laws_slot_at(laws_context(), LAWS_LEVEL_SOFTIRQ) ||
	       __this_cpu_read(laws_owner.account) == laws_shared_account;
}

static __always_inline unsigned int slot_now(void)
{
	return laws_current_slot(laws_context());
}

static noinline void end_turn(void)
{
	laws_charge(slot_now(), laws_lap(), laws_costs.clock);
}

/* A local packet has no driver's work before it: all of the softirq so far was for it. */
static __always_inline void turn_to(struct laws_counts __percpu *account, bool local)
{
	if (account != laws_account() && (!local || laws_account() != laws_shared_account))
		end_turn();
	laws_use_account(account);
}

static __always_inline void turn_to_row(struct laws_row *row, u32 device, bool local)
{
	turn_to(row ? laws_account_for(row, device, __this_cpu_read(laws_owner.account)) :
		      laws_shared_account,
		local);
}

static __always_inline bool is_local(unsigned int slot)
{
	return LAWS_SLOT_IS_LOCAL(slot) && slot != LAWS_SLOT_NAPI;
}

static void turn_to_nobody(const struct net_device *dev)
{
	__this_cpu_write(laws_owner.sk, NULL);
	turn_to_row(laws_fixed_row(LAWS_ROW_UNOWNED), device_of(dev), is_local(slot_now()));
}

static __always_inline void count_packets(unsigned int slot, unsigned int packets)
{
	struct laws_counts __percpu *to = laws_account();

	__this_cpu_add(to->counter[is_local(slot) ? LAWS_C_LOCAL_PACKETS : LAWS_C_PACKETS],
		       packets);
	__this_cpu_add(to->slot[slot].self, laws_costs.own_packet);
}

void laws_sight_nothing(void)
{
	if (!is_deferred())
		return;
	__this_cpu_write(laws_owner.sk, NULL);
	turn_to(laws_shared_account, false);
}

static noinline u32 claimant_of_port(const struct sock *sk)
{
	return laws_claimant(port_of(sk));
}

static __always_inline void sight_socket(const struct sock *sk, unsigned int packets)
{
	unsigned long flags;
	unsigned int slot;

	local_irq_save(flags);
	slot = slot_now();
	if (is_deferred() && sk != __this_cpu_read(laws_owner.sk)) {
		u32 ref = laws_claimant((unsigned long)sk) ?: claimant_of_port(sk);

		__this_cpu_write(laws_owner.sk, sk);
		turn_to_row(laws_row_of(ref), route_of(sk), is_local(slot));
	}
	count_packets(slot, packets);
	local_irq_restore(flags);
}

/* A new connection gets its route between one change of state and the next, so look afresh. */
void laws_sight_socket(const struct sock *sk)
{
	this_cpu_write(laws_owner.sk, NULL);
	sight_socket(sk, 0);
}

static void on_segment(void *data, LAWS_SEGMENT_ARGS)
{
	sight_socket(sk, skb_shinfo(skb)->gso_segs ?: 1);
}

/* A packet's socket may be a stub, or of any protocol, so it is only looked up. */
static void sight_sender(const struct sk_buff *skb, u32 device)
{
	__this_cpu_write(laws_owner.skb, skb);
	if (skb->sk == __this_cpu_read(laws_owner.sk))
		return;
	__this_cpu_write(laws_owner.sk, skb->sk);
	turn_to_row(laws_row_of(laws_claimant((unsigned long)skb->sk)), device,
		    is_local(slot_now()));
}

void laws_sight_arrival(const struct sk_buff *skb, bool tcp)
{
	unsigned long flags;

	local_irq_save(flags);
	if (laws_state_now() == LAWS_STATE_NET_VIRT && is_tap(skb->dev)) {
		claim_for_task(tap_of(skb->dev));
		laws_credit(LAWS_C_VIRT_TX_BYTES, skb->len + skb->dev->hard_header_len);
	} else if (is_deferred() && !tcp) {
		turn_to_nobody(skb->dev);
		count_packets(slot_now(), 1);
	} else if (is_deferred() && skb->sk) {
		sight_sender(skb, LAWS_DEVICE_ELSEWHERE);
	}
	if (skb->dev->dev.parent)
		__this_cpu_write(laws_owner.skb, NULL);
	local_irq_restore(flags);
}

/* A tap's owner gets the bytes, even when another task sends them. */
static void sight_tap(const struct sk_buff *skb, struct laws_row *row)
{
	struct laws_counts __percpu *account;

	account = laws_account_for(row, device_of(skb->dev), __this_cpu_read(laws_owner.account));
	__this_cpu_add(account->counter[LAWS_C_VIRT_RX_BYTES], skb->len);
	if (is_deferred()) {
		__this_cpu_write(laws_owner.sk, NULL);
		turn_to(account, false);
	}
}

/* Only a socket that has a route says which device a task is using. Else its first packet does. */
static void follow_task(const struct sk_buff *skb)
{
	if (__this_cpu_read(laws_owner.row) &&
	    (!laws_task_device() || (!laws_in_call() && skb != __this_cpu_read(laws_owner.skb))))
		use_device(device_of(skb->dev));
	__this_cpu_write(laws_owner.skb, skb);
}

static noinline void sight_departure(const struct sk_buff *skb)
{
	const struct net_device *dev = skb->dev;
	struct laws_row *tap_owner;
	unsigned long flags;

	local_irq_save(flags);
	if (!is_deferred())
		follow_task(skb);
	/* Loopback's packets count when they arrive. */
	if (dev->flags & IFF_LOOPBACK)
		goto out;

	tap_owner = dev->dev.parent ? NULL : laws_row_of(laws_claimant(tap_of(dev)));
	if (tap_owner)
		sight_tap(skb, tap_owner);
	else if (is_deferred() && skb->sk)
		sight_sender(skb, device_of(dev));
	/* It is forwarded, unless it is a container's that lost its socket to routing just now. */
	else if (is_deferred() && dev->dev.parent && skb != __this_cpu_read(laws_owner.skb))
		turn_to_nobody(dev);
	count_packets(slot_now(), 1);
out:
	local_irq_restore(flags);
}

static void on_queue(void *data, struct sk_buff *skb)
{
	if (skb->dev->flags & IFF_LOOPBACK && this_cpu_read(laws_owner.device))
		laws_pass(&laws_costs.event);
	else
		sight_departure(skb);
}

static void on_socket_end(void *data, struct sock *sk)
{
	laws_claim((unsigned long)sk, 0);
	laws_pass(&laws_costs.event);
}

static void on_rename(void *data, struct task_struct *task, const char *name)
{
	struct laws_row *row;
	unsigned long flags;

	local_irq_save(flags);
	row = thread_group_leader(task) ? laws_task_row(task) : NULL;
	if (row && row->key.kind == LAWS_ROW_PROCESS && row->key.pid == task->pid)
		laws_process_rename(row, name);
	local_irq_restore(flags);
}

static void on_cgroup_move(void *data, struct cgroup *to, const char *path,
			   struct task_struct *task, bool whole_process)
{
	unsigned long flags;

	local_irq_save(flags);
	laws_charge(laws_current_slot(laws_context()), laws_lap(), 0);
	laws_own_again();
	local_irq_restore(flags);
}

static void on_cgroup_end(void *data, struct cgroup *cgroup, const char *path)
{
	unsigned long flags;

	local_irq_save(flags);
	if (cgroup->root == &cgrp_dfl_root)
		laws_cgroup_removed(cgroup);
	local_irq_restore(flags);
}

#define HOOK(event, fn) LAWS_TRACEPOINT(event, fn, LAWS_LOADED, .module = "")

struct laws_hook laws_owner_hooks[] = {
	HOOK(tcp_probe, on_segment),
	HOOK(net_dev_queue, on_queue),
	HOOK(tcp_destroy_sock, on_socket_end),
	HOOK(task_rename, on_rename),
	HOOK(cgroup_attach_task, on_cgroup_move),
	HOOK(cgroup_rmdir, on_cgroup_end),
	{},
};

void laws_drill_own_socket(struct socket *sock)
{
	laws_opaque(laws_own_socket)(sock->sk);
}

void laws_drill_own_packet(struct socket *sock)
{
	u64 context = laws_context();

	laws_label(context, LAWS_LEVEL_SOFTIRQ, LAWS_SLOT(LAWS_STATE_NET_RX, 1));
	laws_own_nothing();
	laws_as_tracepoint(laws_opaque(laws_sight_socket)(sock->sk));
	laws_own_as_before();
	__this_cpu_write(laws_cpu.context, context);
}

int laws_owners_start(void)
{
	unsigned int nr;
	int err;

	if (!laws_rows) {
		err = laws_rows_alloc() ?: laws_accounts_alloc() ?: laws_claims_alloc();
		if (err) {
			laws_owners_free();
			return err;
		}
	}
	for_each_possible_cpu(nr)
		per_cpu(laws_owner, nr) = (struct laws_owner){ .account = laws_unowned_account };
	static_branch_enable(&laws_owners_key);
	return laws_calibrate_owners();
}

void laws_owners_stop(void)
{
	static_branch_disable(&laws_owners_key);
}

void laws_owners_free(void)
{
	laws_claims_free();
	laws_accounts_free();
	laws_rows_free();
}
