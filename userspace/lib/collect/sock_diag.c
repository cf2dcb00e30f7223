// SPDX-License-Identifier: GPL-2.0-only
/* libnl cannot be used here: it includes the C library's struct tcp_info, which is out of date. */
#include "collect/sock_diag.h"

#include <linux/rtnetlink.h>
#include <linux/tcp.h>
#include <linux/tls.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "snapshot/counts.h"

/* ESTABLISHED, FIN_WAIT1, FIN_WAIT2, CLOSE_WAIT, LAST_ACK and CLOSING, by the kernel's numbers. */
#define CONNECTED_STATES (1 << 1 | 1 << 4 | 1 << 5 | 1 << 8 | 1 << 9 | 1 << 11)

struct attributes {
	const struct rtattr *first;
	int length;
};

/* Returns an attribute's payload, which may be a nested list. It is empty if there is none. */
static struct attributes find_attribute(struct attributes list, int type)
{
	for (const struct rtattr *at = list.first; RTA_OK(at, list.length);
	     at = RTA_NEXT(at, list.length))
		if ((at->rta_type & NLA_TYPE_MASK) == type)
			return (struct attributes){ RTA_DATA(at), (int)RTA_PAYLOAD(at) };
	return (struct attributes){};
}

/* Copies at most @size bytes of an attribute's payload, and returns their number. */
static size_t copy_attribute(void *to, size_t size, struct attributes list, int type)
{
	struct attributes found = find_attribute(list, type);

	size = MIN(size, (size_t)found.length);
	if (size)
		memcpy(to, found.first, size);
	return size;
}

static enum ktls_mode ktls_mode(struct attributes tls, int direction)
{
	uint16_t conf = 0;

	copy_attribute(&conf, sizeof(conf), tls, direction);
	if (conf == TLS_CONF_HW || conf == TLS_CONF_HW_RECORD)
		return KTLS_HARDWARE;
	return conf == TLS_CONF_SW ? KTLS_SOFTWARE : KTLS_OFF;
}

static void decode_ktls(struct attributes all, struct tcp_socket *socket)
{
	struct attributes ulp = find_attribute(all, INET_DIAG_ULP_INFO);
	struct attributes tls = find_attribute(ulp, INET_ULP_INFO_TLS);
	uint16_t version = 0;

	copy_attribute(&version, sizeof(version), tls, TLS_INFO_VERSION);
	socket->ktls_13 = version == TLS_1_3_VERSION;
	socket->ktls_tx = ktls_mode(tls, TLS_INFO_TXCONF);
	socket->ktls_rx = ktls_mode(tls, TLS_INFO_RXCONF);
	/* The kernel gives the mark only with CAP_NET_ADMIN, which is also enough to see kTLS. */
	socket->ktls_visible = find_attribute(all, INET_DIAG_MARK).length;
}

bool sock_diag_decode(const struct nlmsghdr *message, struct tcp_socket *socket)
{
	const struct inet_diag_msg *head = NLMSG_DATA(message);
	struct tcp_info info = {};
	struct attributes all;

	if (message->nlmsg_type < NLMSG_MIN_TYPE || message->nlmsg_len < NLMSG_SPACE(sizeof(*head)))
		return false;
	all = (struct attributes){ (const void *)(head + 1),
				   (int)NLMSG_PAYLOAD(message, sizeof(*head)) };
	if (copy_attribute(&info, sizeof(info), all, INET_DIAG_INFO) <
	    offsetof(struct tcp_info, tcpi_dsack_dups))
		return false;

	*socket = (struct tcp_socket){
		.cookie = head->id.idiag_cookie[0] | (uint64_t)head->id.idiag_cookie[1] << 32,
		.id = head->id,
		.family = head->idiag_family,
		.has_unsent_data = info.tcpi_notsent_bytes,
		.mss = info.tcpi_snd_mss,
		.min_rtt_us = info.tcpi_min_rtt,
		.rtt_us = info.tcpi_rtt,
		.idle_ms = MIN(info.tcpi_last_data_sent, info.tcpi_last_data_recv),
		.counters = { .acked = info.tcpi_bytes_acked,
			      .received = info.tcpi_bytes_received,
			      .written = info.tcpi_bytes_acked + head->idiag_wqueue,
			      .read = delta(head->idiag_rqueue, info.tcpi_bytes_received),
			      .sent = info.tcpi_bytes_sent,
			      .retransmitted = info.tcpi_bytes_retrans,
			      .busy_us = info.tcpi_busy_time,
			      .rwnd_limited_us = info.tcpi_rwnd_limited },
	};
	copy_attribute(&socket->cgroup, sizeof(socket->cgroup), all, INET_DIAG_CGROUP_ID);
	decode_ktls(all, socket);
	return true;
}

void sock_diag_close(struct sock_diag *diag)
{
	if (diag->open)
		close(diag->fd);
	diag->open = false;
	diag->offset = diag->length = 0;
}

/* Unlike SOCK_DIAG_BY_FAMILY, this request covers both families in one walk of the hash table. */
static bool send_request(struct sock_diag *diag, uint16_t flags, struct inet_diag_req body)
{
	struct {
		struct nlmsghdr header;
		struct inet_diag_req body;
	} request = { { sizeof(request), TCPDIAG_GETSOCK, NLM_F_REQUEST | flags }, body };

	request.body.idiag_ext = 1 << (INET_DIAG_INFO - 1);
	request.body.idiag_states = CONNECTED_STATES;
	if (!diag->open)
		diag->fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	diag->open = diag->fd >= 0;
	return diag->open && send(diag->fd, &request, sizeof(request), 0) == sizeof(request);
}

/* The kernel queues its reply during the previous call, so there is never a reason to wait. */
static struct nlmsghdr *next_message(struct sock_diag *diag)
{
	struct nlmsghdr *message;

	if (diag->offset >= diag->length) {
		diag->offset = 0;
		diag->length = (int)recv(diag->fd, diag->buffer, sizeof(diag->buffer),
					 MSG_DONTWAIT);
	}
	message = (struct nlmsghdr *)(diag->buffer + diag->offset);
	if (diag->length <= 0 || !NLMSG_OK(message, (size_t)(diag->length - diag->offset)))
		return NULL;
	diag->offset += (int)NLMSG_ALIGN(message->nlmsg_len);
	return message;
}

void sock_diag_dump(struct sock_diag *diag)
{
	sock_diag_close(diag);
	diag->complete = false;
	if (!send_request(diag, NLM_F_DUMP, (struct inet_diag_req){}))
		sock_diag_close(diag);
}

bool sock_diag_next(struct sock_diag *diag, struct tcp_socket *socket)
{
	while (diag->open) {
		struct nlmsghdr *message = next_message(diag);

		if (message && sock_diag_decode(message, socket))
			return true;
		if (message && message->nlmsg_type >= NLMSG_MIN_TYPE)
			continue;
		diag->complete = message && message->nlmsg_type == NLMSG_DONE &&
				 message->nlmsg_len >= NLMSG_LENGTH(sizeof(int)) &&
				 !*(int *)NLMSG_DATA(message);
		sock_diag_close(diag);
	}
	return false;
}

bool sock_diag_refresh(struct sock_diag *diag, struct tcp_socket *socket)
{
	struct inet_diag_req request = { .idiag_family = socket->family, .id = socket->id };
	struct nlmsghdr *reply = send_request(diag, 0, request) ? next_message(diag) : NULL;

	return reply && sock_diag_decode(reply, socket);
}
