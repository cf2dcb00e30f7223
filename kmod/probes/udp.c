// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides whether the peer of a UDP call is on this host.
 *
 * A send names its peer at the start, and a receive at the end. Between the two hooks,
 * laws_open_call.peer holds the destination of a send, or the buffer that a receive will put the
 * source in. It is 0 if the call has neither, and is not used for a send that began as local.
 */
#include <linux/uaccess.h>
#include <net/inet_sock.h>

#include "probes/udp.h"

/* A peer is a flow's key without the socket's own port, or this for any loopback address. */
#define LOOPBACK_PEER U64_MAX

static u64 ipv4_peer(__be32 address, __be16 port)
{
	return ipv4_is_loopback(address) ? LOOPBACK_PEER : laws_flow((__force u32)address, port, 0);
}

static u64 ipv6_peer(const struct in6_addr *address, __be16 port)
{
	if (ipv6_addr_v4mapped(address))
		return ipv4_peer(address->s6_addr32[3], port);
	return ipv6_addr_loopback(address) ? LOOPBACK_PEER :
					     laws_flow(ipv6_addr_hash(address), port, 0);
}

static u64 named_peer(const void *name, int length)
{
	const struct sockaddr_in6 *v6 = name;
	const struct sockaddr_in *v4 = name;

	if (length >= SIN6_LEN_RFC2133 && v6->sin6_family == AF_INET6)
		return ipv6_peer(&v6->sin6_addr, v6->sin6_port);
	if (length >= (int)sizeof(*v4) && v4->sin_family == AF_INET)
		return ipv4_peer(v4->sin_addr.s_addr, v4->sin_port);
	return 0;
}

/* Only the first call for a corked datagram needs to name the destination. */
static u64 destination_of(const struct sock *sk, const struct msghdr *msg)
{
	const struct flowi *corked = &((const struct inet_sock *)sk)->cork.fl;
	int family = READ_ONCE(((const struct udp_sock *)sk)->pending);

	if (family == AF_INET)
		return ipv4_peer(corked->u.ip4.daddr, corked->u.ip4.fl4_dport);
	if (family == AF_INET6)
		return ipv6_peer(&corked->u.ip6.daddr, corked->u.ip6.fl6_dport);
	return msg && msg->msg_name ? named_peer(msg->msg_name, msg->msg_namelen) : 0;
}

/* If an exit was missed, @name may be left over from an earlier call, so reading it can fail. */
static u64 source_in(const struct sock *sk, const void *name)
{
	struct sockaddr_in6 copy __aligned(sizeof(long));
	int length = sk->sk_family == AF_INET ? sizeof(struct sockaddr_in) : SIN6_LEN_RFC2133;

	return copy_from_kernel_nofault(&copy, name, length) ? 0 : named_peer(&copy, length);
}

static u64 flow_from(u64 peer, const struct sock *sk)
{
	return laws_udp_flow(peer | laws_flow(0, 0, htons(sk->sk_num)));
}

static bool is_local(u64 peer, const struct sock *sk)
{
	if (peer)
		return peer == LOOPBACK_PEER || laws_flow_is_local(flow_from(peer, sk));
	if (laws_udp_is_connected(sk))
		return laws_sk_has_own_address(sk) ||
		       laws_flow_is_local(laws_udp_flow(laws_sk_rx_flow(sk)));
	return laws_port_is_local(laws_sk_port(sk));
}

bool laws_udp_begin(const struct sock *sk, const struct msghdr *msg, bool tx)
{
	u64 peer = tx ? destination_of(sk, msg) : 0;

	if (tx)
		__this_cpu_write(laws_open_call.peer, peer);
	return is_local(peer, sk);
}

bool laws_udp_end(const struct sock *sk, bool tx, int moved)
{
	enum laws_state state = tx ? LAWS_STATE_UDP_SEND : LAWS_STATE_UDP_RECV;
	unsigned int open = laws_open_slot(LAWS_LEVEL_CALL);
	u64 peer = __this_cpu_read(laws_open_call.peer);
	bool local;

	if (LAWS_SLOT_STATE(open) != state)
		peer = 0;
	else if (moved <= 0 || (tx && LAWS_SLOT_IS_LOCAL(open)))
		return LAWS_SLOT_IS_LOCAL(open);
	else if (peer && !tx)
		peer = source_in(sk, (const void *)(unsigned long)peer);
	local = is_local(peer, sk);
	laws_call_set_local(state, local);
	if (!local && tx && moved > 0 && laws_packets_are_waiting())
		laws_send_is_unsettled(peer ? flow_from(peer, sk) :
					      laws_udp_flow(laws_sk_rx_flow(sk)),
				       LAWS_C_UDP_TX_LOCAL_BYTES, moved);
	return local;
}
