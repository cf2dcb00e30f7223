/* SPDX-License-Identifier: GPL-2.0-only */
/* The numbers that stand for devices in accounts, and for objects in the owner map. */
#ifndef LAWS_KEYS_H
#define LAWS_KEYS_H

#include <linux/netdevice.h>
#include <net/dst.h>
#include <net/sock.h>

#include "owners/owner_map.h"
#include "owners/rows.h"

static __always_inline u32 laws_device_id(const struct net_device *dev)
{
	if (dev->flags & IFF_LOOPBACK)
		return LOOPBACK_IFINDEX;
	return net_eq(dev_net(dev), &init_net) ? dev->ifindex : LAWS_DEVICE_OTHER_NETNS;
}

/* Call with interrupts off, which keeps RCU from freeing the route and its device. */
static __always_inline u32 laws_route_device_id(const struct sock *sk)
{
	const struct dst_entry *dst = rcu_dereference_raw(sk->sk_dst_cache);
	const struct net_device *dev = dst ? READ_ONCE(dst->dev) : NULL;

	return dev ? laws_device_id(dev) : 0;
}

static __always_inline u64 laws_port_key(const struct sock *sk)
{
	return (u64)(unsigned long)sock_net(sk) << 16 | sk->sk_num;
}

/* The key includes the ifindex, so that a new device at the same address gets a different key. */
static __always_inline u64 laws_tap_key(const struct net_device *dev)
{
	return (u64)(unsigned long)dev << 16 ^ dev->ifindex;
}

/* The owner map holds the row of the device on which a socket last got a datagram under this key. */
static __always_inline u64 laws_rx_device_key(const struct sock *sk)
{
	return (unsigned long)sk + 1;
}

/* Returns that device, or 0 if it is unknown. */
static __always_inline u32 laws_rx_device_id(const struct sock *sk)
{
	const struct laws_row *row =
		laws_row_from_ref(laws_owner_map_lookup(laws_rx_device_key(sk)));

	if (row && row->key.kind == LAWS_ROW_DEVICE)
		return row->key.object;
	return row && row->key.kind == LAWS_ROW_NAMESPACES ? LAWS_DEVICE_OTHER_NETNS : 0;
}

#endif /* LAWS_KEYS_H */
