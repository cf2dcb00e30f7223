// SPDX-License-Identifier: GPL-2.0-only
/* Separates native XDP's time from TCP's; see xdp.h. */
#include <linux/math64.h>

#include "core/ledger.h"
#include "probes/xdp.h"

/*
 * GRO can hold a frame until after its poll has ended, so one poll's counts say little. The share
 * is taken over about this many frames.
 */
#define RECENT_FRAMES 2048

DEFINE_PER_CPU(struct laws_xdp, laws_xdp);

/* NAPI runs with softirqs off, which keeps RCU from freeing the master. */
bool laws_master_has_xdp(struct net_device *dev)
{
	const struct net_device *master = netdev_master_upper_dev_get_rcu(dev);

	return master && laws_has_own_xdp(master);
}

void laws_xdp_end_poll(unsigned int slot, unsigned int frames)
{
	struct laws_slot *not_tcp =
		this_cpu_ptr(&laws_cpu.counts.slot[LAWS_SLOT(LAWS_STATE_NOT_TCP, 0)]);
	struct laws_xdp *xdp = this_cpu_ptr(&laws_xdp);
	u64 time = laws_clock_delta(), xdp_time = 0;

	xdp->polled += frames;
	if (xdp->polled > xdp->passed)
		xdp_time = div_u64(time * (xdp->polled - xdp->passed), xdp->polled);
	if (xdp->polled > RECENT_FRAMES) {
		xdp->polled /= 2;
		xdp->passed = min(xdp->passed / 2, 2 * xdp->polled);
	}
	/* While owners are watched, these counts are those of the unowned row. */
	not_tcp->time += xdp_time;
	laws_charge(slot, time - xdp_time, laws_costs.event.outside);
}
