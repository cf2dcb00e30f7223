// SPDX-License-Identifier: GPL-2.0-only
/*
 * udp-transfer METHOD
 *
 * Moves datagrams over loopback in one of the ways that a program can, and prints how many bytes its
 * calls sent and consumed. It uses IPv4, IPv6 and IPv4 on IPv6 sockets, each connected and
 * unconnected. An unconnected receiver is bound to every address, so nothing about its socket says
 * that its peer is local.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/udp.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "ring.h"
#include "workload.h"

static char buffer[65536];
static struct sockaddr_in6 to, from;
static socklen_t length = sizeof(to);
static int sender, receiver, connected;
static long tx, rx;

static struct msghdr message(struct iovec *part, int sending)
{
	if (sending && connected)
		return (struct msghdr){ .msg_iov = part, .msg_iovlen = 1 };
	return (struct msghdr){ sending ? &to : &from, length, part, 1 };
}

static void put(size_t size, int flags)
{
	struct iovec part = { buffer, size };
	struct msghdr m = message(&part, 1);

	tx += CHECK(sendmsg(sender, &m, flags));
}

static long get(size_t size, int flags)
{
	struct iovec part = { buffer, size };
	struct msghdr m = message(&part, 0);

	return CHECK(recvmsg(receiver, &m, flags));
}

static void set_option(int fd, int level, int name, int value)
{
	CHECK(setsockopt(fd, level, name, &value, sizeof(value)));
}

static void plain(void)
{
	put(1201, 0);
	rx += get(2000, 0);
	put(60001, 0);
	rx += CHECK(read(receiver, buffer, sizeof(buffer)));
}

static void batches(void)
{
	struct iovec part = { buffer, 333 };
	struct mmsghdr messages[7];

	for (int sending = 1; sending >= 0; sending--) {
		for (int i = 0; i < 7; i++)
			messages[i].msg_hdr = message(&part, sending);
		for (int count = sending ? CHECK(sendmmsg(sender, messages, 7, 0)) :
					   CHECK(recvmmsg(receiver, messages, 7, 0, NULL));
		     count--;)
			*(sending ? &tx : &rx) += messages[count].msg_len;
	}
}

static void segments(void)
{
	set_option(sender, SOL_UDP, UDP_SEGMENT, 1200);
	put(12001, 0);
	while (rx < tx)
		rx += get(sizeof(buffer), 0);
}

static void gro(void)
{
	set_option(receiver, SOL_UDP, UDP_GRO, 1);
	set_option(sender, SOL_UDP, UDP_SEGMENT, 1200);
	put(12001, 0);
	if (get(sizeof(buffer), 0) != 12001)
		errx(1, "the datagrams did not arrive together");
	rx += 12001;
}

static void peek(void)
{
	put(700, 0);
	get(1000, MSG_PEEK);
	get(0, MSG_PEEK | MSG_TRUNC);
	rx += get(1000, 0);
}

/* The first call returns what fitted, and the second the datagram's whole length. */
static void truncated(void)
{
	put(700, 0);
	rx += get(100, 0);
	put(700, 0);
	rx += get(100, MSG_TRUNC);
}

/* The error queue returns a copy of the datagram that found the port closed. */
static void errors(void)
{
	if (receiver >= 0)
		close(receiver);
	receiver = -1;
	set_option(sender, SOL_IP, IP_RECVERR, 1);
	if (to.sin6_family == AF_INET6)
		set_option(sender, SOL_IPV6, IPV6_RECVERR, 1);
	put(100, 0);
	/* The kernel limits the rate of ICMP errors, except on loopback. */
	while (recv(sender, buffer, 100, MSG_ERRQUEUE) != 100)
		usleep(1000);
}

/* Only the first call names the destination. */
static void corked(void)
{
	put(100, MSG_MORE);
	tx += CHECK(send(sender, buffer, 200, MSG_MORE));
	tx += CHECK(send(sender, buffer, 300, 0));
	rx += get(1000, 0);
	set_option(sender, SOL_UDP, UDP_CORK, 1);
	put(400, 0);
	put(500, 0);
	set_option(sender, SOL_UDP, UDP_CORK, 0);
	rx += get(1000, 0);
}

static void file(void)
{
	int fd = CHECK(memfd_create("payload", 0));

	CHECK(ftruncate(fd, 9001));
	put(10, MSG_MORE);
	tx += CHECK(sendfile(sender, fd, NULL, 9001));
	close(fd);
	rx += get(sizeof(buffer), 0);
}

static void uring(void)
{
	static struct io_uring ring;
	struct iovec part = { buffer, 901 };
	struct msghdr out = message(&part, 1), in = message(&part, 0);

	if (!ring.ring_fd)
		CHECK(io_uring_queue_init(4, &ring, 0));
	tx += CHECK(ON_RING(&ring, io_uring_prep_sendmsg, sender, &out, 0));
	rx += CHECK(ON_RING(&ring, io_uring_prep_recvmsg, receiver, &in, 0));
	put(77, 0);
	rx += CHECK(ON_RING(&ring, io_uring_prep_recv, receiver, buffer, 1000, 0));
}

static void open_sockets(const char *address)
{
	int domain = strchr(address, ':') ? AF_INET6 : AF_INET;

	sender = CHECK(socket(domain, SOCK_DGRAM, 0));
	receiver = CHECK(socket(domain, SOCK_DGRAM, 0));
	to = (struct sockaddr_in6){ domain };
	length = sizeof(to);
	CHECK(bind(receiver, (struct sockaddr *)&to, length));
	CHECK(getsockname(receiver, (struct sockaddr *)&to, &length));
	inet_pton(domain, address,
		  domain == AF_INET ? (void *)&((struct sockaddr_in *)&to)->sin_addr :
				      &to.sin6_addr);
	if (!connected)
		return;
	CHECK(connect(sender, (struct sockaddr *)&to, length));
	CHECK(getsockname(sender, (struct sockaddr *)&from, &length));
	CHECK(connect(receiver, (struct sockaddr *)&from, length));
}

static void run_on_all_sockets(void (*method)(void))
{
	static const char *const addresses[] = { "127.0.0.1", "::1", "::ffff:127.0.0.1" };

	for (int i = 0; i < 6; i++) {
		connected = i % 2;
		open_sockets(addresses[i / 2]);
		for (int round = 0; round < 10; round++)
			method();
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} methods[] = { { "plain", plain },   { "batches", batches }, { "segments", segments },
			{ "gro", gro },	      { "peek", peek },	      { "truncated", truncated },
			{ "errors", errors }, { "corked", corked },   { "file", file },
			{ "uring", uring } };

	alarm(60);
	for (size_t i = 0; argc == 2 && i < sizeof(methods) / sizeof(*methods); i++) {
		if (strcmp(argv[1], methods[i].name) != 0)
			continue;
		run_on_all_sockets(methods[i].run);
		printf("tx=%ld\nrx=%ld\n", tx, rx);
		return 0;
	}
	errx(2, "usage: udp-transfer METHOD");
}
