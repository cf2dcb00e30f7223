/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_LOCAL_FLOWS_H
#define LAWS_LOCAL_FLOWS_H

#include <linux/compiler.h>
#include <linux/types.h>

/* One direction of a TCP connection. An IPv6 address is folded to 32 bits. */
static __always_inline u64 laws_flow(u32 source, __be16 from_port, __be16 to_port)
{
	return (u64)source << 32 | (__force u32)from_port << 16 | (__force u32)to_port;
}

/* These work in any context. */
void laws_flow_mark(u64 flow);
void laws_flow_unmark(u64 flow);
bool laws_flow_is_marked(u64 flow);

extern bool laws_flows_seen;

/* Whether the flow comes from a socket on this host, by some way other than loopback. */
static __always_inline bool laws_flow_is_local(u64 flow)
{
	return READ_ONCE(laws_flows_seen) && laws_flow_is_marked(flow);
}

#endif /* LAWS_LOCAL_FLOWS_H */
