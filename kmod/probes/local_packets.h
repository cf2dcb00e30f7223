/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_LOCAL_PACKETS_H
#define LAWS_LOCAL_PACKETS_H

#include <net/netfilter/nf_conntrack.h>

#include "probes/headers.h"

enum laws_locality {
	LAWS_REMOTE,
	LAWS_LOCAL,
	LAWS_FOUND_LOCAL, /* local, although it did not look so on the devices that it came through */
};

/* Classifies a TCP or UDP packet that is entering the stack, and marks its flow if it is local. */
enum laws_locality laws_packet_locality(const struct sk_buff *skb,
					const struct laws_headers *headers, bool udp);

/* Returns the packet's tracked connection if NAT has changed its destination, or else NULL. */
static __always_inline const struct nf_conn *laws_redirection(const struct sk_buff *skb)
{
	const struct nf_conn *connection = (struct nf_conn *)skb_nfct(skb);

	return connection && READ_ONCE(connection->status) & IPS_DST_NAT ? connection : NULL;
}

#endif /* LAWS_LOCAL_PACKETS_H */
