// SPDX-License-Identifier: GPL-2.0-only
/*
 * datagrams send ADDRESS PORT SIZE CALLS INSTRUCTIONS [SEGMENTS]
 * datagrams ask ADDRESS PORT SIZE CALLS INSTRUCTIONS
 * datagrams receive|echo PORT [INSTRUCTIONS]
 *
 * Moves UDP datagrams of SIZE bytes over IPv4 or IPv6, and runs a loop of about INSTRUCTIONS for each.
 * "send" needs no receiver. With SEGMENTS it sends that many datagrams in each call, with UDP_SEGMENT.
 * "ask" waits for each datagram to come back from "echo". The sockets are unconnected, as a server's
 * are, unless CONNECT is set in the environment. With NAMELESS set, "receive" uses read().
 *
 * A sender ends with an empty datagram. A receiver stops at the last of SENDERS of those (by default
 * 1), or after 2 s of silence. Each prints its bytes, datagrams, instructions and elapsed time.
 */
#include <netdb.h>
#include <netinet/udp.h>

#include "workload.h"

static char buffer[65536];
static long tx, rx, datagrams, instructions;

static void set_timeout(int fd, long seconds)
{
	CHECK(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ seconds },
			 sizeof(struct timeval)));
}

static long long serve(long port, long work, int echo)
{
	struct sockaddr_in6 from, at = { AF_INET6, htons(port) };
	int fd = CHECK(socket(AF_INET6, SOCK_DGRAM, 0)), room = 1 << 24;
	long senders = strtol(getenv("SENDERS") ?: "1", NULL, 10);
	struct sockaddr *name = getenv("NAMELESS") ? NULL : (struct sockaddr *)&from;
	long long begun = 0, ended = 0;

	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)))
		CHECK(setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &room, sizeof(room)));
	CHECK(bind(fd, (struct sockaddr *)&at, sizeof(at)));
	while (senders) {
		socklen_t length = sizeof(from);
		long size = recvfrom(fd, buffer, sizeof(buffer), 0, name, name ? &length : NULL);

		if (size < 0)
			break;
		ended = now_ns();
		if (!begun) {
			begun = ended;
			set_timeout(fd, 2);
		}
		senders -= !size;
		if (!size)
			continue;
		rx += size;
		datagrams++;
		instructions += run_instructions(work);
		if (echo)
			tx += CHECK(sendto(fd, buffer, size, 0, name, length));
	}
	return ended - begun;
}

static long long send_to(const struct addrinfo *to, int size, long calls, long work, long segments,
			 int ask)
{
	const struct sockaddr *name = getenv("CONNECT") ? NULL : to->ai_addr;
	int fd = CHECK(socket(to->ai_family, SOCK_DGRAM, 0));
	socklen_t length = name ? to->ai_addrlen : 0;
	struct laps laps = { calls / LAPS };
	long long begun = now_ns(), elapsed;
	struct sockaddr_in6 from;

	if (!name)
		CHECK(connect(fd, to->ai_addr, to->ai_addrlen));
	if (segments > 1)
		CHECK(setsockopt(fd, SOL_UDP, UDP_SEGMENT, &size, sizeof(size)));
	set_timeout(fd, 20);
	for (long i = 0; i < calls; i++) {
		mark_request(&laps, i);
		instructions += run_instructions(work * segments);
		tx += CHECK(sendto(fd, buffer, size * segments, 0, name, length));
		datagrams += segments;
		if (ask)
			rx += CHECK(recvfrom(fd, buffer, size, 0, (struct sockaddr *)&from,
					     &(socklen_t){ sizeof(from) }));
	}
	mark_request(&laps, calls);
	elapsed = now_ns() - begun;
	CHECK(sendto(fd, buffer, 0, 0, name, length));
	print_typical(&laps);
	return elapsed;
}

int main(int argc, char **argv)
{
	const struct addrinfo hints = { AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM };
	long size = number_arg(argc, argv, 4, 0), segments = number_arg(argc, argv, 7, 1);
	const char *mode = argc > 2 ? argv[1] : "";
	struct addrinfo *to;
	long long elapsed;

	alarm(600);
	if (!strcmp(mode, "receive") || !strcmp(mode, "echo"))
		elapsed = serve(number_arg(argc, argv, 2, 0), number_arg(argc, argv, 3, 0),
				*mode == 'e');
	else if (argc > 6 && size > 0 && segments > 0 && size * segments <= (long)sizeof(buffer) &&
		 !getaddrinfo(argv[2], argv[3], &hints, &to))
		elapsed = send_to(to, (int)size, number_arg(argc, argv, 5, 0),
				  number_arg(argc, argv, 6, 0), segments, !strcmp(mode, "ask"));
	else
		errx(2,
		     "usage: datagrams send|ask ADDRESS PORT SIZE CALLS INSTRUCTIONS [SEGMENTS], or datagrams receive|echo PORT [INSTRUCTIONS]");
	printf("tx=%ld\nrx=%ld\ndatagrams=%ld\ninstructions=%ld\nelapsed_ns=%lld\n", tx, rx,
	       datagrams, instructions, elapsed);
	return 0;
}
