// SPDX-License-Identifier: GPL-2.0-only
/*
 * exchange pingpong|bulk REQUESTS [INSTRUCTIONS]
 *
 * Two processes on loopback: 64 bytes there and back, or 64 KiB one way. For each request the
 * sender runs a loop of about INSTRUCTIONS, and it prints their exact total.
 */
#include <sys/wait.h>

#include "workload.h"

static char buffer[65536];

static void put(int fd, long size)
{
	if (CHECK(send(fd, buffer, size, 0)) != size)
		errx(1, "short send");
}

static void get(int fd, long size)
{
	if (CHECK(recv(fd, buffer, size, MSG_WAITALL)) != size)
		errx(1, "short receive");
}

int main(int argc, char **argv)
{
	int pingpong = argc > 1 && !strcmp(argv[1], "pingpong");
	long requests = number_arg(argc, argv, 2, 1000), work = number_arg(argc, argv, 3, 0);
	long size = pingpong ? 64 : sizeof(buffer), bytes = requests * size * (1 + pingpong);
	struct listener listener = listen_on_loopback(AF_INET, 0);
	struct laps laps = { requests / LAPS };
	int fds[2], on = 1, status;
	long instructions = 0;
	long long begun;
	pid_t server;

	connect_pair(&listener, fds);
	for (int i = 0; i < 2; i++)
		CHECK(setsockopt(fds[i], IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));

	server = CHECK(fork());
	begun = now_ns();
	for (long i = 0; i < requests; i++) {
		if (server) {
			mark_request(&laps, i);
			instructions += run_instructions(work);
			put(fds[0], size);
			if (pingpong)
				get(fds[0], size);
		} else {
			get(fds[1], size);
			if (pingpong)
				put(fds[1], size);
		}
	}
	if (!server)
		return 0;
	mark_request(&laps, requests);
	CHECK(waitpid(server, &status, 0));
	printf("tx=%ld\nrx=%ld\nelapsed_ns=%lld\ninstructions=%ld\n", bytes, bytes,
	       now_ns() - begun, instructions);
	print_typical(&laps);
	return status != 0;
}
