// SPDX-License-Identifier: GPL-2.0-only
/*
 * socket-load receive PORT [pause_us=N] [tls=12|13]
 * socket-load send ADDRESS PORT SECONDS [connections=N] [size=N] [pause_us=N] [writes=N]
 *		[instructions=N] [mss=N] [tls=12|13]
 * socket-load relay PORT ADDRESS
 * socket-load hold SOCKETS
 *
 * Makes TCP connections of a known kind. The sender writes to its connections in turn, replaces
 * each after so many writes, and prints its bytes. Both ends can pause after each call. The relay
 * passes connections on to the same port at another address. "hold" opens idle sockets on loopback.
 * All but the sender print "ready", and run until they are killed or for half an hour.
 */
#include <linux/tls.h>
#include <netdb.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "workload.h"

#define PAIRS_PER_PROCESS 2000

static char buffer[1 << 16], **arguments;

static long option(const char *name, long otherwise)
{
	for (char **at = arguments; *at; at++)
		if (!strncmp(*at, name, strlen(name)))
			return strtol(*at + strlen(name), NULL, 10);
	return otherwise;
}

static void announce(void)
{
	puts("ready");
	fflush(stdout);
}

static void start_tls(int fd, int direction)
{
	struct tls12_crypto_info_aes_gcm_128 key = { { option("tls=", 0) == 13 ? TLS_1_3_VERSION :
										 TLS_1_2_VERSION,
						       TLS_CIPHER_AES_GCM_128 } };

	if (!option("tls=", 0))
		return;
	CHECK(setsockopt(fd, IPPROTO_TCP, TCP_ULP, "tls", sizeof("tls")));
	CHECK(setsockopt(fd, SOL_TLS, direction, &key, sizeof(key)));
}

/* The listener takes IPv4 connections too. */
static int listen_at(const char *port)
{
	struct sockaddr_in6 at = { AF_INET6, htons(strtol(port, NULL, 10)) };
	int fd = CHECK(socket(AF_INET6, SOCK_STREAM, 0)), on = 1;

	CHECK(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	CHECK(bind(fd, (struct sockaddr *)&at, sizeof(at)));
	CHECK(listen(fd, 4096));
	announce();
	return fd;
}

static int connect_at(const char *address, const char *port)
{
	struct addrinfo hints = { AI_NUMERICHOST, .ai_socktype = SOCK_STREAM }, *to;
	int fd, mss = (int)option("mss=", 0);

	if (getaddrinfo(address, port, &hints, &to))
		errx(2, "%s is not a numeric address", address);
	fd = CHECK(socket(to->ai_family, SOCK_STREAM, 0));
	CHECK(setsockopt(fd, IPPROTO_TCP, TCP_MAXSEG, &mss, sizeof(mss)));
	CHECK(connect(fd, to->ai_addr, to->ai_addrlen));
	freeaddrinfo(to);
	start_tls(fd, TLS_TX);
	return fd;
}

static void watch(int epoll, int fd)
{
	CHECK(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN, { .fd = fd } }));
}

static void receive(const char *port)
{
	int listener = listen_at(port), epoll = CHECK(epoll_create1(0));
	long pause_us = option("pause_us=", 0);

	watch(epoll, listener);
	for (struct epoll_event event; CHECK(epoll_wait(epoll, &event, 1, -1));) {
		int fd = event.data.fd;

		if (fd == listener) {
			fd = CHECK(accept(listener, NULL, NULL));
			start_tls(fd, TLS_RX);
			watch(epoll, fd);
		} else if (read(fd, buffer, sizeof(buffer)) <= 0) {
			close(fd);
		} else if (pause_us) {
			usleep(pause_us);
		}
	}
}

static void send_to(const char *address, const char *port, double seconds)
{
	long count = option("connections=", 1), size = option("size=", sizeof(buffer));
	long pause_us = option("pause_us=", 0), writes = option("writes=", 0), sent = 0;
	long instructions = option("instructions=", 0);
	int *fds = calloc(count, sizeof(*fds));
	long long end;

	for (long i = 0; i < count; i++)
		fds[i] = connect_at(address, port);
	end = now_ns() + (long long)(seconds * 1e9);
	for (long i = 0; now_ns() < end; i++) {
		int *fd = &fds[i % count];

		run_instructions(instructions);
		sent += CHECK(write(*fd, buffer, size));
		if (writes && (i / count + 1) % writes == 0 && !close(*fd))
			*fd = connect_at(address, port);
		if (pause_us)
			usleep(pause_us);
	}
	printf("tx=%ld\n", sent);
	free(fds);
}

static void start_child(void)
{
	CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL));
}

static void copy_in_child(int from, int to)
{
	int on = 1;

	if (CHECK(fork()))
		return;
	start_child();
	CHECK(setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));
	for (long size; (size = read(from, buffer, sizeof(buffer))) > 0;)
		CHECK(write(to, buffer, size));
	shutdown(to, SHUT_WR);
	exit(0);
}

static void relay(const char *port, const char *address)
{
	for (int listener = listen_at(port);;) {
		int near = CHECK(accept(listener, NULL, NULL)), far = connect_at(address, port);

		copy_in_child(near, far);
		copy_in_child(far, near);
		close(near);
		close(far);
	}
}

/* Several processes share the sockets, because each may have only so many files open. */
static void hold(long sockets)
{
	int done[2];

	CHECK(pipe(done));
	for (long pairs = sockets / 2; pairs > 0; pairs -= PAIRS_PER_PROCESS) {
		struct listener listener;
		int fds[2];

		if (CHECK(fork())) {
			CHECK(read(done[0], buffer, 1));
			continue;
		}
		start_child();
		listener = listen_on_loopback(AF_INET, 0);
		for (long i = 0; i < pairs && i < PAIRS_PER_PROCESS; i++) {
			connect_pair(&listener, fds);
			/* A reset leaves no TIME_WAIT socket behind. */
			CHECK(setsockopt(fds[0], SOL_SOCKET, SO_LINGER, &(struct linger){ 1 },
					 sizeof(struct linger)));
		}
		CHECK(write(done[1], "", 1));
		pause();
	}
	announce();
	pause();
}

int main(int argc, char **argv)
{
	struct rlimit files;

	arguments = argv;
	alarm(1800);
	CHECK(getrlimit(RLIMIT_NOFILE, &files));
	files.rlim_cur = files.rlim_max;
	CHECK(setrlimit(RLIMIT_NOFILE, &files));

	if (argc >= 3 && !strcmp(argv[1], "receive"))
		receive(argv[2]);
	else if (argc >= 5 && !strcmp(argv[1], "send"))
		send_to(argv[2], argv[3], strtod(argv[4], NULL));
	else if (argc == 4 && !strcmp(argv[1], "relay"))
		relay(argv[2], argv[3]);
	else if (argc == 3 && !strcmp(argv[1], "hold"))
		hold(number_arg(argc, argv, 2, 0));
	else
		errx(2, "usage: socket-load receive|send|relay|hold ARGUMENT...");
	return 0;
}
