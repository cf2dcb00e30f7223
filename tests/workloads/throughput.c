// SPDX-License-Identifier: GPL-2.0-only
/*
 * throughput SECONDS [DATAGRAM_BYTES]
 *
 * Prints the payload bytes a second of this namespace's open TCP sockets, from their own counts, and the
 * share of the time that CPU 0 was busy. With DATAGRAM_BYTES it counts UDP datagrams of that size
 * instead. A slow load is measured for longer, until the bytes in flight are a small part of the total.
 */
#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>

/* The C library's struct tcp_info lacks the byte counts, and clashes with the kernel's. */
#define _NETINET_TCP_H
#include "workload.h"

#define ENOUGH_BYTES 16e6
#define MAX_ROUNDS 12
#define ESTABLISHED 1

struct reading {
	double seconds, idle, bytes;
};

/* Queued bytes have had only part of their work done, so they count half. */
static double socket_bytes(const struct nlmsghdr *message)
{
	const struct inet_diag_msg *s = NLMSG_DATA(message);
	int left = (int)(message->nlmsg_len - NLMSG_LENGTH(sizeof(*s)));
	struct tcp_info info = {};

	for (const struct rtattr *a = (const void *)(s + 1); RTA_OK(a, left); a = RTA_NEXT(a, left))
		if (a->rta_type == INET_DIAG_INFO)
			memcpy(&info, RTA_DATA(a),
			       RTA_PAYLOAD(a) < sizeof(info) ? RTA_PAYLOAD(a) : sizeof(info));
	return (double)(info.tcpi_bytes_acked + info.tcpi_bytes_received) +
	       ((double)s->idiag_wqueue - s->idiag_rqueue) / 2;
}

static double tcp_bytes(int family)
{
	static struct nlmsghdr reply[2048];
	struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 body;
	} request = { { sizeof(request), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP },
		      { family, IPPROTO_TCP, 1 << (INET_DIAG_INFO - 1), 0, 1 << ESTABLISHED } };
	int fd = CHECK(socket(AF_NETLINK, SOCK_RAW, NETLINK_SOCK_DIAG));
	double sum = 0;

	CHECK(send(fd, &request, sizeof(request), 0));
	for (;;) {
		unsigned int left = CHECK(recv(fd, reply, sizeof(reply), 0));

		for (struct nlmsghdr *m = reply; NLMSG_OK(m, left); m = NLMSG_NEXT(m, left)) {
			if (m->nlmsg_type == NLMSG_ERROR)
				errx(1, "the kernel cannot list TCP sockets; load tcp_diag");
			if (m->nlmsg_type == NLMSG_DONE) {
				close(fd);
				return sum;
			}
			sum += socket_bytes(m);
		}
	}
}

/* Adds up the two numbers that @format finds, in the first @lines lines that match it. */
static double scan(const char *path, const char *format, int lines)
{
	FILE *file = fopen(path, "re");
	double sum = 0;
	char line[512];

	if (!file)
		err(1, "%s", path);
	while (lines && fgets(line, sizeof(line), file)) {
		double first, second = 0;

#pragma GCC diagnostic ignored "-Wformat-nonliteral"
		if (sscanf(line, format, &first, &second) > 0) {
			sum += first + second;
			lines--;
		}
	}
	fclose(file);
	return sum;
}

/* Newer kernels give the idle time only in clock ticks. */
static double idle_seconds(void)
{
	double ns = scan("/proc/timer_list", " .idle_sleeptime : %lf", 1) +
		    scan("/proc/timer_list", " .iowait_sleeptime: %lf", 1);

	return ns > 0 ? ns / 1e9 : scan("/proc/stat", "cpu0 %*f %*f %*f %lf %lf", 1) / 100;
}

static struct reading take_reading(long datagram_bytes)
{
	struct reading r = { .idle = idle_seconds() };

	if (datagram_bytes)
		r.bytes = (double)datagram_bytes *
			  scan("/proc/net/snmp", "Udp: %lf %*f %*f %lf", 1);
	else
		r.bytes = tcp_bytes(AF_INET) + tcp_bytes(AF_INET6);
	r.seconds = (double)now_ns() / 1e9;
	return r;
}

int main(int argc, char **argv)
{
	long datagram_bytes = number_arg(argc, argv, 2, 0);
	double seconds = argc > 1 ? strtod(argv[1], NULL) : 0;
	struct reading first, last;

	if (!(seconds > 0))
		errx(2, "usage: throughput SECONDS [DATAGRAM_BYTES]");
	last = first = take_reading(datagram_bytes);
	for (int i = 0; i < MAX_ROUNDS && last.bytes - first.bytes < ENOUGH_BYTES; i++) {
		usleep((useconds_t)(seconds * 1e6));
		last = take_reading(datagram_bytes);
	}
	seconds = last.seconds - first.seconds;
	printf("%.0f %.3f\n", (last.bytes - first.bytes) / seconds,
	       1 - (last.idle - first.idle) / seconds);
	return 0;
}
