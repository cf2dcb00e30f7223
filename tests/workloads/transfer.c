// SPDX-License-Identifier: GPL-2.0-only
/*
 * transfer METHOD [4|6|mptcp|tls]
 *
 * Moves bytes over loopback in one of the ways that a program can, and prints how many TCP bytes
 * its calls sent and consumed.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/tls.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

#include "ring.h"
#include "workload.h"

#define TOTAL 3000017L /* not a multiple of any buffer's size */

static char out[TOTAL] __attribute__((aligned(4096))), in[TOTAL];
static long tx, rx, mapped;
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

static void send_by_splice(int fd)
{
	int ends[2];

	CHECK(pipe(ends));
	for (int i = 0; i < 50; i++) {
		long left = CHECK(write(ends[1], out, 60001));

		for (long sent; left; left -= sent)
			tx += sent = CHECK(splice(ends[0], NULL, fd, NULL, left, 0));
	}
}

/* Each send leaves a notice on the error queue, and reading that moves no payload. */
static void send_without_copy(int fd)
{
	char control[256];
	int on = 1;

	CHECK(setsockopt(fd, SOL_SOCKET, SO_ZEROCOPY, &on, sizeof(on)));
	for (int i = 0; i < 50; i++) {
		tx += CHECK(send(fd, out, 60001, MSG_ZEROCOPY));
		if (recvmsg(fd,
			    &(struct msghdr){ .msg_control = control,
					      .msg_controllen = sizeof(control) },
			    MSG_ERRQUEUE) < 0 &&
		    errno != EAGAIN)
			err(1, "recvmsg");
	}
}

static void send_by_ring(int fd)
{
	struct io_uring ring;

	CHECK(io_uring_queue_init(4, &ring, 0));
	for (int i = 0; i < 20; i++) {
		tx += CHECK(ON_RING(&ring, io_uring_prep_send, fd, out, 60001, 0));
		tx += CHECK(ON_RING(&ring, io_uring_prep_write, fd, out, 301, 0));
		tx += CHECK(ON_RING(&ring, io_uring_prep_send_zc, fd, out, 30001, 0, 0));
	}
}

static long receive_by_ring(int fd)
{
	static struct io_uring ring;

	if (!ring.ring_fd)
		CHECK(io_uring_queue_init(4, &ring, 0));
	return ON_RING(&ring, io_uring_prep_recv, fd, in, 50000, 0);
}

/* Whole pages are mapped, some of the rest is copied in the same call, and read() takes what is left. */
static long receive_by_mapping(int fd)
{
	static void *window;
	/* The start of the kernel's struct tcp_zerocopy_receive, which is longer than libc's. */
	struct {
		uint64_t address;
		uint32_t length, skip, queued, error;
		uint64_t copy_to;
		int32_t copied;
		uint32_t flags;
	} request = { .length = 1 << 20, .copy_to = (uintptr_t)in, .copied = 5000 };
	socklen_t size = sizeof(request);

	if (CHECK(recv(fd, in, 1, MSG_PEEK)) == 0)
		return 0;
	window = window ?: mmap(NULL, request.length, PROT_READ, MAP_SHARED, fd, 0);
	request.address = (uintptr_t)window;
	CHECK(getsockopt(fd, IPPROTO_TCP, TCP_ZEROCOPY_RECEIVE, &request, &size));
	mapped += request.length;
	return request.length + request.copied +
	       (request.skip ? CHECK(read(fd, in, request.skip)) : 0);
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
	{ "pipe", send_by_splice, receive_by_splice },
	{ "uring", send_by_ring, receive_by_ring },
	{ "zerocopy", send_without_copy, receive_plain },
	{ "mapped", send_without_copy, receive_by_mapping },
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

/* The key is all zeros: only the path matters. */
static void start_tls(int fd, int direction)
{
	struct tls12_crypto_info_aes_gcm_128 key = { { TLS_1_2_VERSION, TLS_CIPHER_AES_GCM_128 } };

	CHECK(setsockopt(fd, IPPROTO_TCP, TCP_ULP, "tls", sizeof("tls")));
	CHECK(setsockopt(fd, SOL_TLS, direction, &key, sizeof(key)));
}

static void transfer(int tls)
{
	pthread_t thread;
	int fds[2];

	connect_pair(&listener, fds);
	if (tls) {
		start_tls(fds[0], TLS_TX);
		start_tls(fds[1], TLS_RX);
	}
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
		transfer(!strcmp(kind, "tls"));
	else if (!strcmp(name, "connections"))
		make_connections();
	else if (!strcmp(name, "others"))
		use_other_sockets();
	else
		errx(2, "unknown method: %s", name);
	printf("tx=%ld\nrx=%ld\nmapped=%ld\n", tx, rx, mapped);
	return 0;
}
