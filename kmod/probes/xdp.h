/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Estimates how much of a NAPI poll went to frames that a native XDP program dropped, returned or
 * redirected. No tracepoint fires for a dropped frame. They are the frames that polls report and
 * that never reach the stack.
 */
#ifndef LAWS_XDP_H
#define LAWS_XDP_H

#include <linux/netdevice.h>

/* Recent counts of frames on this CPU, for the devices that have a program. */
struct laws_xdp {
	u32 polled, passed;
};

DECLARE_PER_CPU(struct laws_xdp, laws_xdp);

static __always_inline bool laws_has_own_xdp(const struct net_device *dev)
{
	return READ_ONCE(dev->xdp_state[XDP_MODE_DRV].prog) ||
	       READ_ONCE(dev->xdp_state[XDP_MODE_DRV].link);
}

bool laws_master_has_xdp(struct net_device *dev);

/* A bond or a synthetic NIC passes its program on to its ports, which keep no record of it. */
static __always_inline bool laws_has_xdp(struct net_device *dev)
{
	return unlikely(laws_has_own_xdp(dev) ||
			(dev->flags & IFF_SLAVE && laws_master_has_xdp(dev)));
}

static __always_inline void laws_xdp_count_packet(const struct sk_buff *skb)
{
	if (unlikely(this_cpu_read(laws_xdp.polled)) && laws_has_xdp(skb->dev))
		this_cpu_add(laws_xdp.passed, skb_shinfo(skb)->gso_segs ?: 1);
}

/* Charges the time since the last transition to XDP and to @slot. Call with interrupts off. */
void laws_xdp_end_poll(unsigned int slot, unsigned int frames);

#endif /* LAWS_XDP_H */
