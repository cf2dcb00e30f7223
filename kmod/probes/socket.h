/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Helpers that classify a socket. Hooks do not hold the socket lock, so these follow none of its
 * pointers.
 */
#ifndef LAWS_SOCKET_H
#define LAWS_SOCKET_H

#include <linux/in.h>
#include <linux/netdev_features.h>
#include <net/ipv6.h>
#include <net/sock.h>

#include "core/ledger.h"
#include "probes/local_flows.h"

/* @sk must be NULL or an IPv4 or IPv6 socket, as it always is in the inet layer. */
static __always_inline bool laws_sk_is_tcp(const struct sock *sk)
{
	return likely(sk) && sk->sk_type == SOCK_STREAM &&
	       (sk->sk_protocol == IPPROTO_TCP || sk->sk_protocol == IPPROTO_MPTCP);
}

static __always_inline bool laws_any_sk_is_tcp(const struct sock *sk)
{
	return laws_sk_is_tcp(sk) && (sk->sk_family == AF_INET || sk->sk_family == AF_INET6);
}

static __always_inline bool laws_sk_is_udp(const struct sock *sk)
{
	return likely(sk) && sk->sk_protocol == IPPROTO_UDP && sk->sk_type == SOCK_DGRAM;
}

static __always_inline bool laws_any_sk_is_udp(const struct sock *sk)
{
	return laws_sk_is_udp(sk) && (sk->sk_family == AF_INET || sk->sk_family == AF_INET6);
}

/*
 * Decides from the addresses whether a socket is local. This is for sockets without a cached route:
 * connecting, listening, MPTCP and UDP sockets.
 */
static __always_inline bool laws_sk_has_own_address(const struct sock *sk)
{
#if IS_ENABLED(CONFIG_IPV6)
	if (sk->sk_family == AF_INET6 && !ipv6_addr_v4mapped(&sk->sk_v6_daddr))
		return ipv6_addr_loopback(&sk->sk_v6_daddr) ||
		       ipv6_addr_loopback(&sk->sk_v6_rcv_saddr) ||
		       (!ipv6_addr_any(&sk->sk_v6_daddr) &&
			ipv6_addr_equal(&sk->sk_v6_daddr, &sk->sk_v6_rcv_saddr));
#endif
	return ipv4_is_loopback(sk->sk_daddr) || ipv4_is_loopback(sk->sk_rcv_saddr) ||
	       (sk->sk_daddr && sk->sk_daddr == sk->sk_rcv_saddr);
}

/* Returns the key of the flow from the peer to this socket. */
static __always_inline u64 laws_sk_rx_flow(const struct sock *sk)
{
#if IS_ENABLED(CONFIG_IPV6)
	if (sk->sk_family == AF_INET6 && !ipv6_addr_v4mapped(&sk->sk_v6_daddr))
		return laws_flow(ipv6_addr_hash(&sk->sk_v6_daddr), sk->sk_dport, htons(sk->sk_num));
#endif
	return laws_flow((__force u32)sk->sk_daddr, sk->sk_dport, htons(sk->sk_num));
}

/* Returns whether a TCP socket's peer is on this host. */
static __always_inline bool laws_sk_is_local(const struct sock *sk)
{
	if (likely(sk->sk_route_caps & NETIF_F_LOOPBACK))
		return true;
	return (!sk->sk_route_caps && laws_sk_has_own_address(sk)) ||
	       laws_flow_is_local(laws_sk_rx_flow(sk));
}

static __always_inline struct socket *laws_socket_arg(struct pt_regs *regs, unsigned int n)
{
	return (struct socket *)regs_get_kernel_argument(regs, n);
}

#endif /* LAWS_SOCKET_H */
