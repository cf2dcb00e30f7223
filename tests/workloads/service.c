// SPDX-License-Identifier: GPL-2.0-only
/*
 * service server ADDRESS PORT SIZE
 * service client ADDRESS PORT SIZE REQUESTS
 *
 * One connection, on which each request of 64 bytes gets an answer of SIZE. Both ends print what
 * they sent and received.
 */
#include <netdb.h>

#include "workload.h"

#define REQUEST 64
#define CONNECT_TIMEOUT_S 30 /* for the other end to appear */

static char buffer[1 << 20];

/* The server may still be starting. */
static int call(const struct addrinfo *to)
{
	for (;;) {
		int fd = CHECK(socket(to->ai_family, SOCK_STREAM, 0));

		if (!connect(fd, to->ai_addr, to->ai_addrlen))
			return fd;
		close(fd);
		usleep(50000);
	}
}

static int answer(const struct addrinfo *at)
{
	int fd = CHECK(socket(at->ai_family, SOCK_STREAM, 0)), on = 1;

	CHECK(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	CHECK(bind(fd, at->ai_addr, at->ai_addrlen));
	CHECK(listen(fd, 1));
	return CHECK(accept(fd, NULL, NULL));
}

int main(int argc, char **argv)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
				  .ai_socktype = SOCK_STREAM },
			*at;
	long size = number_arg(argc, argv, 4, 0), requests = number_arg(argc, argv, 5, 0);
	long tx = 0, rx = 0;
	int fd, on = 1;

	if (size < 1 || size > (long)sizeof(buffer) || getaddrinfo(argv[2], argv[3], &hints, &at))
		errx(2, "usage: service server|client ADDRESS PORT SIZE [REQUESTS]");
	alarm(CONNECT_TIMEOUT_S);
	fd = strcmp(argv[1], "client") ? answer(at) : call(at);
	alarm(0);
	CHECK(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));

	for (long i = 0; i < requests; i++) {
		tx += CHECK(send(fd, buffer, REQUEST, 0));
		rx += CHECK(recv(fd, buffer, size, MSG_WAITALL));
	}
	for (long got; !requests && (got = CHECK(recv(fd, buffer, REQUEST, MSG_WAITALL)));) {
		rx += got;
		tx += CHECK(send(fd, buffer, size, 0));
	}
	printf("tx=%ld\nrx=%ld\n", tx, rx);
	return 0;
}
