// SPDX-License-Identifier: GPL-2.0-only
/*
 * stream receive PORT
 * stream acknowledge PORT
 * stream send ADDRESS PORT SIZE WRITES INSTRUCTIONS [PERIOD_US...]
 *
 * Streams data over one connection. The sender runs a loop of about INSTRUCTIONS before each write of
 * SIZE bytes. If periods are given, it paces its writes at each period in turn, and each phase lasts
 * as long as WRITES writes take at the first period.
 *
 * Linux delays ACKs while a reader is behind, so their number depends on when the receiver gets a CPU.
 * "acknowledge" is a receiver that asks for megabytes at a time, and so is never behind.
 */
#include <arpa/inet.h>
#include <limits.h>
#include <poll.h>
#include <stdbool.h>

#include "workload.h"

static char buffer[1 << 20];

static void receive(struct sockaddr_in at, bool steadily)
{
	int fd = CHECK(socket(AF_INET, SOCK_STREAM, 0)), on = 1;

	CHECK(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	CHECK(bind(fd, (struct sockaddr *)&at, sizeof(at)));
	CHECK(listen(fd, 1));
	alarm(600);
	fd = CHECK(accept(fd, NULL, NULL));
	if (steadily)
		CHECK(setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &(int){ 2 << 20 }, sizeof(int)));
	while (steadily && CHECK(poll(&(struct pollfd){ fd, POLLIN }, 1, -1)) &&
	       CHECK(recv(fd, NULL, INT_MAX, MSG_TRUNC | MSG_DONTWAIT)))
		;
	while (CHECK(read(fd, buffer, sizeof(buffer))))
		;
}

/* The kernel's own count for the first CPU, which unlike /proc/stat is in nanoseconds. */
static long long idle_ns(void)
{
	FILE *timers = fopen("/proc/timer_list", "re");
	long long ns = -1;
	char line[256];

	while (timers && ns < 0 && fgets(line, sizeof(line), timers))
		if (strstr(line, ".idle_sleeptime"))
			ns = strtoll(strchr(line, ':') + 1, NULL, 10);
	if (timers)
		fclose(timers);
	return ns;
}

/* Each loop's length is random, but makes up for the earlier ones, so a short run has the right mean. */
static void work_for(long mean)
{
	static long excess;

	excess += run_instructions(mean - excess / 16) - mean;
}

static long give(int fd, long size, long writes, long work, long period_ns)
{
	long long due = now_ns();
	long sent = 0;

	for (long i = 0; i < writes; i++) {
		work_for(work);
		sent += CHECK(write(fd, buffer, size));
		due += period_ns;
		if (period_ns)
			clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
					&(struct timespec){ due / 1000000000, due % 1000000000 },
					NULL);
	}
	return sent;
}

int main(int argc, char **argv)
{
	long size = number_arg(argc, argv, 4, 0), writes = number_arg(argc, argv, 5, 0),
	     work = number_arg(argc, argv, 6, 0), sent = 0;
	struct sockaddr_in to = { AF_INET, htons(number_arg(argc, argv, argc == 3 ? 2 : 3, 0)) };
	long long begun, elapsed, idle;
	int fd = -1;

	if (argc == 3) {
		receive(to, !strcmp(argv[1], "acknowledge"));
		return 0;
	}
	if (size < 1 || size > (long)sizeof(buffer) || !inet_aton(argv[2], &to.sin_addr))
		errx(2,
		     "usage: stream receive|acknowledge PORT, or stream send ADDRESS PORT SIZE WRITES INSTRUCTIONS [PERIOD_US...]");

	/* The receiver may still be starting. */
	alarm(600);
	do {
		if (fd >= 0 && !close(fd))
			usleep(10000);
		fd = CHECK(socket(AF_INET, SOCK_STREAM, 0));
	} while (connect(fd, (struct sockaddr *)&to, sizeof(to)));

	idle = idle_ns();
	begun = now_ns();
	if (argc <= 7)
		sent = give(fd, size, writes, work, 0);
	for (int i = 7; i < argc; i++) {
		long period = number_arg(argc, argv, i, 1);

		sent += give(fd, size, writes * number_arg(argc, argv, 7, 1) / period, work,
			     1000 * period);
	}
	CHECK(shutdown(fd, SHUT_WR));
	CHECK(read(fd, buffer, 1));
	elapsed = now_ns() - begun;
	printf("tx=%ld\nelapsed_ns=%lld\n", sent, elapsed);
	if (idle >= 0)
		printf("busy_ns=%lld\n", elapsed - (idle_ns() - idle));
	return 0;
}
