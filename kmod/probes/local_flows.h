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

/* These work in any context. */
void laws_flow_mark(u64 flow);
void laws_flow_unmark(u64 flow);
bool laws_flow_is_marked(u64 flow);

/* False until the first flow is marked, so that a host without such flows skips the lookup. */
extern bool laws_flows_seen;

/* Returns whether @flow comes from a socket on this host over a device other than loopback. */
static __always_inline bool laws_flow_is_local(u64 flow)
{
	return READ_ONCE(laws_flows_seen) && laws_flow_is_marked(flow);
}

#endif /* LAWS_LOCAL_FLOWS_H */
