/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the headers of a packet that is entering the stack. They have not been validated. */
#ifndef LAWS_HEADERS_H
#define LAWS_HEADERS_H

#include <linux/if_vlan.h>
#include <linux/ip.h>
#include <linux/skbuff.h>
#include <net/ip.h>
#include <net/ipv6.h>

struct laws_headers {
	u32 source, destination; /* the addresses, folded to 32 bits for laws_flow() */
	bool ipv6;
	bool loopback_addresses;       /* both are */
	unsigned int transport_offset; /* 0 for a fragment that has no transport header */
};

static __always_inline u8 laws_parse_ipv4(const struct iphdr *ip, unsigned int offset,
					  struct laws_headers *headers)
{
	*headers =
		(struct laws_headers){ (__force u32)ip->saddr, (__force u32)ip->daddr, false,
				       ipv4_is_loopback(ip->saddr) && ipv4_is_loopback(ip->daddr),
				       ip->frag_off & htons(IP_OFFSET) ? 0 : offset + ip->ihl * 4 };
	return ip->protocol;
}

static __always_inline u8 laws_parse_ipv6(const struct sk_buff *skb, const struct ipv6hdr *ip,
					  unsigned int offset, struct laws_headers *headers)
{
	struct frag_hdr copy, *fragment;

	offset += sizeof(*ip);
	*headers = (struct laws_headers){
		ipv6_addr_hash(&ip->saddr), ipv6_addr_hash(&ip->daddr), true,
		ipv6_addr_loopback(&ip->saddr) && ipv6_addr_loopback(&ip->daddr), offset
	};
	/* BIG TCP sets payload_len to 0 and puts the length in a hop-by-hop option. */
	if (ip->nexthdr == NEXTHDR_HOP && !ip->payload_len) {
		headers->transport_offset += 8;
		return IPPROTO_TCP;
	}
	if (ip->nexthdr != NEXTHDR_FRAGMENT)
		return ip->nexthdr;
	fragment = skb_header_pointer(skb, offset, sizeof(copy), &copy);
	if (!fragment)
		return 0;
	headers->transport_offset = fragment->frag_off & htons(IP6_OFFSET) ? 0 :
									     offset + sizeof(copy);
	return fragment->nexthdr;
}

/*
 * Returns the transport protocol and fills in @headers, or returns 0. skb->data must point past the
 * link-layer header.
 */
static __always_inline u8 laws_parse_ip(const struct sk_buff *skb, struct laws_headers *headers)
{
	__be16 protocol = skb->protocol;
	unsigned int offset = 0;
	union {
		struct vlan_hdr vlan;
		struct iphdr v4;
		struct ipv6hdr v6;
	} copy, *header;

	for (; eth_type_vlan(protocol) && offset < 2 * VLAN_HLEN; offset += VLAN_HLEN) {
		header = skb_header_pointer(skb, offset, sizeof(copy.vlan), &copy);
		protocol = header ? header->vlan.h_vlan_encapsulated_proto : 0;
	}
	if (protocol == htons(ETH_P_IP)) {
		header = skb_header_pointer(skb, offset, sizeof(copy.v4), &copy);
		return header ? laws_parse_ipv4(&header->v4, offset, headers) : 0;
	}
	if (protocol == htons(ETH_P_IPV6)) {
		header = skb_header_pointer(skb, offset, sizeof(copy.v6), &copy);
		return header ? laws_parse_ipv6(skb, &header->v6, offset, headers) : 0;
	}
	return 0;
}

#endif /* LAWS_HEADERS_H */
