// SPDX-License-Identifier: GPL-2.0-only
/*
 * exchange pingpong|udp|bulk|connections REQUESTS [INSTRUCTIONS]
 *
 * Two processes on loopback: 64 bytes there and back over TCP or connected UDP sockets, or 64 KiB
 * one way. For each request the sender runs a loop of about INSTRUCTIONS, and it prints their exact total.
 * With "connections", one process opens and closes a connection for each 64 bytes.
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

static void connect_tcp(int fds[2])
{
	struct listener listener = listen_on_loopback(AF_INET, 0);
	int on = 1;

	connect_pair(&listener, fds);
	for (int i = 0; i < 2; i++)
		CHECK(setsockopt(fds[i], IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));
}

static void connect_udp(int fds[2])
{
	struct sockaddr_in at[2];

	for (int i = 0; i < 2; i++) {
		at[i] = (struct sockaddr_in){ AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
		fds[i] = CHECK(socket(AF_INET, SOCK_DGRAM, 0));
		CHECK(bind(fds[i], (struct sockaddr *)&at[i], sizeof(at[i])));
		CHECK(getsockname(fds[i], (struct sockaddr *)&at[i],
				  &(socklen_t){ sizeof(at[i]) }));
	}
	for (int i = 0; i < 2; i++)
		CHECK(connect(fds[i], (struct sockaddr *)&at[!i], sizeof(at[i])));
}

static int use_short_connections(long requests)
{
	struct listener listener = listen_on_loopback(AF_INET, 0);
	struct laps laps = { requests / LAPS };
	int fds[2];

	for (long i = 0; i < requests; i++) {
		mark_request(&laps, i);
		connect_pair(&listener, fds);
		put(fds[0], 64);
		get(fds[1], 64);
		close(fds[1]);
		close(fds[0]);
	}
	mark_request(&laps, requests);
	printf("tx=%ld\nrx=%ld\n", 64 * requests, 64 * requests);
	print_typical(&laps);
	return 0;
}

int main(int argc, char **argv)
{
	int udp = argc > 1 && !strcmp(argv[1], "udp");
	int pingpong = udp || (argc > 1 && !strcmp(argv[1], "pingpong"));
	long requests = number_arg(argc, argv, 2, 1000), work = number_arg(argc, argv, 3, 0);
	long size = pingpong ? 64 : sizeof(buffer), bytes = requests * size * (1 + pingpong);
	struct laps laps = { requests / LAPS };
	int fds[2], status;
	long instructions = 0;
	long long begun;
	pid_t server;

	if (argc > 1 && !strcmp(argv[1], "connections"))
		return use_short_connections(requests);
	(udp ? connect_udp : connect_tcp)(fds);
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
