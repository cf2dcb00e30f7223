// SPDX-License-Identifier: GPL-2.0-only
/*
 * transfer WAY [4|6|mptcp]
 *
 * Moves bytes over loopback in one of the ways that a program can, and prints how many TCP bytes
 * its calls sent and consumed.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

#include "workload.h"

#define TOTAL 3000017L /* not a multiple of any buffer's size */

static char out[TOTAL], in[TOTAL];
static long tx, rx;
static struct listener listener;

static void send_plain(int fd)
{
	for (long size = 1; tx < TOTAL; size = size * 3 % 70001)
		tx += CHECK(write(fd, out, size < TOTAL - tx ? size : TOTAL - tx));
}

static void send_vectors(int fd)
{
	struct iovec parts[] = { { out, 13 }, { out, 9000 } };
	struct mmsghdr messages[] = { { { .msg_iov = parts, .msg_iovlen = 2 } },
				      { { .msg_iov = parts, .msg_iovlen = 1 } } };

	for (int i = 0; i < 100; i++) {
		tx += CHECK(writev(fd, parts, 2));
		for (int sent = CHECK(sendmmsg(fd, messages, 2, 0)); sent--;)
			tx += messages[sent].msg_len;
	}
}

static void send_file(int fd)
{
	int file = CHECK(memfd_create("payload", 0));

	CHECK(ftruncate(file, TOTAL));
	for (off_t offset = 0; offset < TOTAL;)
		tx += CHECK(sendfile(fd, file, &offset, TOTAL));
}

/* Offers far more than fits, until calls have both come up short and failed. */
static void send_nonblocking(int fd)
{
	int small = 4096, failures = 0;

	CHECK(setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &small, sizeof(small)));
	while (failures < 20) {
		long sent = send(fd, out, TOTAL, MSG_DONTWAIT);

		if (sent < 0 && errno != EAGAIN)
			err(1, "send");
		failures += sent < 0;
		tx += sent < 0 ? 0 : sent;
	}
}

static void send_slowly(int fd)
{
	for (int i = 0; i < 6; i++) {
		usleep(500000);
		tx += CHECK(write(fd, out, 1000));
	}
}

static long receive_plain(int fd)
{
	return read(fd, in, 50000);
}

static long receive_all(int fd)
{
	return recv(fd, in, TOTAL, MSG_WAITALL);
}

static long receive_after_peek(int fd)
{
	CHECK(recv(fd, in, 50000, MSG_PEEK));
	recv(fd, in, 50000, MSG_ERRQUEUE);
	return read(fd, in, 20000);
}

static long receive_by_splice(int fd)
{
	int ends[2];
	long moved;

	CHECK(pipe(ends));
	moved = splice(fd, NULL, ends[1], NULL, 50000, 0);
	close(ends[0]);
	close(ends[1]);
	return moved;
}

static long receive_by_spinning(int fd)
{
	long got;

	while ((got = recv(fd, in, TOTAL, MSG_DONTWAIT)) < 0 && errno == EAGAIN)
		;
	return got;
}

static void send_now_and_then(int fd)
{
	for (int i = 0; i < 20; i++) {
		usleep(50000);
		tx += CHECK(write(fd, out, 10000));
	}
}

static const struct way {
	const char *name;
	void (*send)(int fd);
	long (*receive)(int fd);
} ways[] = {
	{ "plain", send_plain, receive_plain },
	{ "vectors", send_vectors, receive_plain },
	{ "sendfile", send_file, receive_plain },
	{ "splice", send_plain, receive_by_splice },
	{ "peek", send_plain, receive_after_peek },
	{ "nonblocking", send_nonblocking, receive_plain },
	{ "slow", send_slowly, receive_all },
	{ "spin", send_now_and_then, receive_by_spinning },
}, *way;

static void *receiver(void *fd)
{
	for (long got; (got = CHECK(way->receive(*(int *)fd))) > 0;)
		rx += got;
	return NULL;
}

static void transfer(void)
{
	pthread_t thread;
	int fds[2];

	connect_pair(&listener, fds);
	thread = start_thread(receiver, &fds[1]);
	way->send(fds[0]);
	CHECK(shutdown(fds[0], SHUT_WR));
	pthread_join(thread, NULL);
}

static void make_connections(void)
{
	for (int i = 0; i < 500; i++) {
		int fds[2];

		connect_pair(&listener, fds);
		tx += CHECK(write(fds[0], out, 100));
		rx += CHECK(read(fds[1], in, 100));
		close(fds[0]);
		close(fds[1]);
	}
}

static void use_other_sockets(void)
{
	struct nlmsghdr request = { NLMSG_HDRLEN, NLMSG_NOOP, NLM_F_REQUEST | NLM_F_ACK };
	int udp = CHECK(socket(listener.family, SOCK_DGRAM, 0)), pair[2];
	int netlink = CHECK(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE));

	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	CHECK(bind(udp, (struct sockaddr *)&listener.address, listener.length));
	CHECK(connect(udp, (struct sockaddr *)&listener.address, listener.length));
	for (int i = 0; i < 200; i++) {
		int routes[][2] = { { udp, udp }, { pair[0], pair[1] } };

		for (int j = 0; j < 2; j++) {
			CHECK(write(routes[j][0], out, 1000));
			CHECK(read(routes[j][1], in, 1000));
		}
		CHECK(write(netlink, &request, sizeof(request)));
		CHECK(read(netlink, in, 1000));
	}
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "", *kind = argc > 2 ? argv[2] : "4";

	listener = listen_on_loopback(strcmp(kind, "6") ? AF_INET : AF_INET6,
				      strcmp(kind, "mptcp") ? 0 : IPPROTO_MPTCP);
	for (size_t i = 0; i < sizeof(ways) / sizeof(ways[0]); i++)
		if (!strcmp(name, ways[i].name))
			way = &ways[i];

	if (way)
		transfer();
	else if (!strcmp(name, "connections"))
		make_connections();
	else if (!strcmp(name, "others"))
		use_other_sockets();
	else
		errx(2, "no such way: %s", name);
	printf("tx=%ld\nrx=%ld\n", tx, rx);
	return 0;
}
