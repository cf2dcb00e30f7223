// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <sys/param.h>

#include "collect/socket_class.h"

/* The longest minimum round trip to a nearby peer. A public address needs the stronger proof. */
#define NEARBY_PRIVATE_US 5000
#define NEARBY_PUBLIC_US 500

#define LIMITING_LOSS 0.005

/* If both of a socket's ports are listed, the earlier row wins. */
static const struct service {
	uint16_t port;
	enum protocol protocol;
} services[] = {
	/* No client chooses one of these ports for itself. */
	{ 22, PROTOCOL_SSH },
	{ 80, PROTOCOL_HTTP },
	{ 443, PROTOCOL_HTTPS },
	{ 445, PROTOCOL_SMB },
	{ 465, PROTOCOL_OTHER_TLS },
	{ 636, PROTOCOL_OTHER_TLS },
	/* An NFS client uses a port from 665 to 1023. */
	{ 2049, PROTOCOL_NFS },
	{ 853, PROTOCOL_OTHER_TLS },
	{ 988, PROTOCOL_LUSTRE },
	{ 993, PROTOCOL_OTHER_TLS },
	{ 995, PROTOCOL_OTHER_TLS },
	{ 3260, PROTOCOL_ISCSI },
	{ 3306, PROTOCOL_MYSQL },
	{ 4420, PROTOCOL_NVME },
	{ 5432, PROTOCOL_POSTGRESQL },
	{ 6379, PROTOCOL_REDIS },
	{ 6443, PROTOCOL_HTTPS },
	{ 8080, PROTOCOL_HTTP },
	{ 8443, PROTOCOL_HTTPS },
	{ 9092, PROTOCOL_KAFKA },
	{ 11211, PROTOCOL_MEMCACHED },
};

#define IPV4(a, b, c) ((uint32_t)(a) << 24 | (b) << 16 | (c) << 8)

/* The networks that the Internet does not route, from RFCs 1918, 6598, 3927, 5737, 2544 and 1112. */
static const struct network {
	uint32_t address;
	unsigned int bits;
} private_networks[] = {
	{ IPV4(10, 0, 0), 8 },	    { IPV4(172, 16, 0), 12 },  { IPV4(192, 168, 0), 16 },
	{ IPV4(100, 64, 0), 10 },   { IPV4(169, 254, 0), 16 }, { IPV4(192, 0, 2), 24 },
	{ IPV4(198, 51, 100), 24 }, { IPV4(203, 0, 113), 24 }, { IPV4(198, 18, 0), 15 },
	{ IPV4(240, 0, 0), 4 },
};

/* Returns the peer's IPv4 address, which an IPv6 socket may have too, or else 0. */
static uint32_t ipv4_peer(const struct tcp_socket *socket)
{
	const uint32_t *peer = socket->id.idiag_dst;

	if (socket->family == AF_INET)
		return ntohl(peer[0]);
	return !peer[0] && !peer[1] && ntohl(peer[2]) == 0xffff ? ntohl(peer[3]) : 0;
}

bool socket_is_local(const struct tcp_socket *socket)
{
	const struct inet_diag_sockid *id = &socket->id;

	return ipv4_peer(socket) >> 24 == IN_LOOPBACKNET ||
	       !memcmp(id->idiag_dst, id->idiag_src, sizeof(id->idiag_dst)) ||
	       !memcmp(id->idiag_dst, &in6addr_loopback, sizeof(id->idiag_dst));
}

static bool has_private_peer(const struct tcp_socket *socket)
{
	uint32_t ipv4 = ipv4_peer(socket), ipv6 = ntohl(socket->id.idiag_dst[0]);

	if (ipv4)
		return FIND(n, private_networks, ARRAY_SIZE(private_networks),
			    !((ipv4 ^ n->address) >> (32 - n->bits)));
	/* Unique local addresses, fc00::/7, and link-local ones, fe80::/10. */
	return ipv6 >> 25 == 0xfc >> 1 || ipv6 >> 22 == 0xfe80 >> 6;
}

static enum protocol find_protocol(const struct tcp_socket *socket)
{
	uint16_t own = ntohs(socket->id.idiag_sport), peer = ntohs(socket->id.idiag_dport);
	const struct service *service = FIND(s, services, ARRAY_SIZE(services),
					     s->port == own || s->port == peer);

	return service ? service->protocol : PROTOCOL_OTHER;
}

static bool has_rdma_transport(enum protocol protocol)
{
	return protocol == PROTOCOL_NVME || protocol == PROTOCOL_NFS ||
	       protocol == PROTOCOL_ISCSI || protocol == PROTOCOL_SMB ||
	       protocol == PROTOCOL_LUSTRE;
}

/* A socket that is mostly idle is limited by its application, whatever slows its bursts. */
static bool is_peer_limited(const struct socket_activity *a)
{
	return a->rwnd_limited_us > MAX(a->busy_us / 2, a->elapsed_us / 4);
}

static bool is_loss_limited(const struct socket_activity *a)
{
	return a->loss >= LIMITING_LOSS && a->had_unsent_data && a->busy_us > a->elapsed_us / 2 &&
	       !is_peer_limited(a);
}

struct peer_counts socket_classify(const struct tcp_socket *s, const struct socket_activity *a)
{
	enum protocol protocol = find_protocol(s);
	bool nearby = s->min_rtt_us <= (has_private_peer(s) ? NEARBY_PRIVATE_US : NEARBY_PUBLIC_US);
	bool ktls = s->ktls_tx != KTLS_OFF || s->ktls_rx != KTLS_OFF;
	uint64_t bytes = a->bytes;
	struct peer_counts counts = {
		.bytes = bytes,
		.nearby = bytes * nearby,
		.rdma_ready = bytes * (nearby && has_rdma_transport(protocol)),
		.tls = bytes *
		       (ktls || protocol == PROTOCOL_HTTPS || protocol == PROTOCOL_OTHER_TLS),
		.ktls_visible = bytes * s->ktls_visible,
		.ktls_tx = bytes * (s->ktls_tx != KTLS_OFF),
		.ktls_rx = bytes * (s->ktls_rx != KTLS_OFF),
		.ktls_13 = bytes * (ktls && s->ktls_13),
		.ktls_hw_tx = bytes * (s->ktls_tx == KTLS_HARDWARE),
		.ktls_hw_rx = bytes * (s->ktls_rx == KTLS_HARDWARE),
		.peer_limited = bytes * is_peer_limited(a),
		.loss_limited = bytes * is_loss_limited(a),
		.segments = bytes * SEGMENT_UNITS / MAX(s->mss, 1),
	};

	counts.protocol[protocol] = bytes;
	return counts;
}
