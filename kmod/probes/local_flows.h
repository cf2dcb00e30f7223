/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_LOCAL_FLOWS_H
#define LAWS_LOCAL_FLOWS_H

#include <linux/compiler.h>
#include <linux/types.h>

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
void laws_port_mark(__be16 port);

/* Each is false until its first mark, so that a host without such traffic skips the lookup. */
extern bool laws_flows_seen, laws_ports_seen;

/* Returns whether @flow comes from a socket on this host, although no route says so. */
static __always_inline bool laws_flow_is_local(u64 flow)
{
	return READ_ONCE(laws_flows_seen) && laws_flow_is_marked(flow);
}

static __always_inline u64 laws_port_key(__be16 port)
{
	return laws_udp_flow(laws_flow(0, 0, port));
}

/*
 * Returns whether the latest datagram for a UDP port came from this host. That is all that is known
 * about a receive call which does not ask for the source.
 */
static __always_inline bool laws_port_is_local(__be16 port)
{
	return READ_ONCE(laws_ports_seen) && laws_flow_is_marked(laws_port_key(port));
}

#endif /* LAWS_LOCAL_FLOWS_H */
