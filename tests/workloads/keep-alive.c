// SPDX-License-Identifier: GPL-2.0-only
/*
 * keep-alive serve PORT CONNECTIONS
 * keep-alive ask ADDRESS PORT CONNECTIONS
 *
 * Holds many TCP connections open. For each line of its input, the client sends one request on each
 * connection and waits for the reply. It prints its counts once it is connected and after each round.
 */
#include <arpa/inet.h>
#include <poll.h>

#include "workload.h"

#define MAX_CONNECTIONS 1000
#define SIZE 1000

static struct pollfd fds[MAX_CONNECTIONS];
static char buffer[SIZE];

static void serve(struct sockaddr_in at, long count)
{
	int listener = CHECK(socket(AF_INET, SOCK_STREAM, 0)), on = 1;

	CHECK(setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	CHECK(bind(listener, (struct sockaddr *)&at, sizeof(at)));
	CHECK(listen(listener, MAX_CONNECTIONS));
	for (long i = 0; i < count; i++)
		fds[i].fd = CHECK(accept(listener, NULL, NULL));
	/* The client uses its connections in order. */
	for (long i = 0;; i = (i + 1) % count) {
		fds[i].events = POLLIN;
		CHECK(poll(&fds[i], 1, -1));
		if (!CHECK(recv(fds[i].fd, buffer, SIZE, MSG_WAITALL)))
			return;
		CHECK(write(fds[i].fd, buffer, SIZE));
	}
}

static void ask(struct sockaddr_in to, long count)
{
	long bytes = 0;
	char line[16];

	for (long i = 0; i < count; i++) {
		fds[i].fd = CHECK(socket(AF_INET, SOCK_STREAM, 0));
		CHECK(connect(fds[i].fd, (struct sockaddr *)&to, sizeof(to)));
	}
	for (;;) {
		printf("tx=%1$ld\nrx=%1$ld\n", bytes);
		fflush(stdout);
		if (!fgets(line, sizeof(line), stdin))
			return;
		bytes = 0;
		for (long i = 0; i < count; i++) {
			bytes += CHECK(write(fds[i].fd, buffer, SIZE));
			CHECK(recv(fds[i].fd, buffer, SIZE, MSG_WAITALL));
		}
	}
}

int main(int argc, char **argv)
{
	long count = argc > 3 ? number_arg(argc, argv, argc - 1, 0) : 0;
	struct sockaddr_in at = { AF_INET };

	if (count < 1 || count > MAX_CONNECTIONS ||
	    (argc == 5 && !inet_aton(argv[2], &at.sin_addr)))
		errx(2,
		     "usage: keep-alive serve PORT CONNECTIONS, or keep-alive ask ADDRESS PORT CONNECTIONS");
	alarm(600);
	at.sin_port = htons(number_arg(argc, argv, argc - 2, 0));
	(argc == 5 ? ask : serve)(at, count);
	return 0;
}
