/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_LOCAL_FLOWS_H
#define LAWS_LOCAL_FLOWS_H

#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/interrupt.h>
#include <linux/kernel.h>
#include <linux/types.h>

#include "uapi/laws.h"

/*
 * Returns the key for one direction of a TCP connection. The caller folds an IPv6 address to 32
 * bits.
 */
static __always_inline u64 laws_flow(u32 source, __be16 from_port, __be16 to_port)
{
	return (u64)source << 32 | (__force u32)from_port << 16 | (__force u32)to_port;
}

/* Returns the key for UDP with the same address and ports. */
static __always_inline u64 laws_udp_flow(u64 flow)
{
	return ~flow;
}

/* These work in any context. The first returns whether the mark is new. */
bool laws_flow_mark(u64 flow);
void laws_flow_unmark(u64 flow);
bool laws_flow_is_marked(u64 flow);

/* This is false until the first mark, so that a host without such traffic skips the lookup. */
extern bool laws_flows_seen;

/* Returns whether @flow comes from a socket on this host, although no route says so. */
static __always_inline bool laws_flow_is_local(u64 flow)
{
	return READ_ONCE(laws_flows_seen) && laws_flow_is_marked(flow);
}

/* A bit for each UDP port, in network byte order. */
extern DECLARE_BITMAP(laws_local_ports, U16_MAX + 1);

/*
 * Returns whether the latest datagram for a UDP port came from this host. That is all that is known
 * about a receive call which does not ask for the source.
 */
static __always_inline bool laws_port_is_local(__be16 port)
{
	return test_bit((__force u16)port, laws_local_ports);
}

void laws_port_change(__be16 port, bool local);

static __always_inline void laws_port_set_local(__be16 port, bool local)
{
	if (unlikely(laws_port_is_local(port) != local))
		laws_port_change(port, local);
}

/*
 * A send can return before its packet has shown that the flow is local, if the softirq is left to
 * ksoftirqd. The first function remembers such a send, and needs interrupts off. The second adds
 * its bytes to @local_counter if @flow has been marked since.
 */
void laws_send_is_unsettled(u64 flow, enum laws_counter local_counter, u32 bytes);
void laws_settle_send(void);

static __always_inline bool laws_packets_are_waiting(void)
{
	return unlikely(local_softirq_pending() & BIT(NET_RX_SOFTIRQ));
}

#endif /* LAWS_LOCAL_FLOWS_H */
