// SPDX-License-Identifier: GPL-2.0-only
/*
 * relay PROCESSES ROUNDS [CGROUP]
 *
 * A chain of processes on loopback. In each round, 64 bytes go over TCP to the end of the chain and
 * back. Each connection carries a ping-pong, and a process runs again only after all the others
 * have, which is the worst case for any cache of processes. One request is one such ping-pong.
 *
 * With CGROUP, each process but the first has its own cgroup under that directory.
 */
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "workload.h"

#define MESSAGE 64

static char message[MESSAGE];

static void put(int fd)
{
	if (CHECK(send(fd, message, MESSAGE, 0)) != MESSAGE)
		errx(1, "short send");
}

/* Returns 0 once the other end has closed. */
static long get(int fd)
{
	return CHECK(recv(fd, message, MESSAGE, MSG_WAITALL));
}

static void join_cgroup(const char *parent, long number)
{
	char path[PATH_MAX];
	int procs;

	snprintf(path, sizeof(path), "%s/%ld", parent, number);
	mkdir(path, 0755);
	CHECK(chdir(path));
	procs = CHECK(open("cgroup.procs", O_WRONLY));
	CHECK(write(procs, "0", 1));
	close(procs);
}

/* The last process has no @next. */
static void relay(int previous, int next)
{
	while (get(previous)) {
		if (next >= 0) {
			put(next);
			get(next);
		}
		put(previous);
	}
	_exit(0);
}

/* Starts the chain from its end, and returns the socket that leads to the rest of it. */
static int start_chain(long count, const char *cgroup)
{
	struct listener listener = listen_on_loopback(AF_INET, 0);
	int fds[2], next = -1, on = 1;

	while (count--) {
		connect_pair(&listener, fds);
		for (int i = 0; i < 2; i++)
			CHECK(setsockopt(fds[i], IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));
		if (!CHECK(fork())) {
			close(fds[0]);
			if (cgroup)
				join_cgroup(cgroup, count);
			relay(fds[1], next);
		}
		close(fds[1]);
		if (next >= 0)
			close(next);
		next = fds[0];
	}
	return next;
}

int main(int argc, char **argv)
{
	long hops = number_arg(argc, argv, 1, 0) - 1, rounds = number_arg(argc, argv, 2, 0);
	struct laps laps = { rounds / LAPS * hops };
	int next, status;

	if (hops < 1 || rounds < 1)
		errx(2, "usage: relay PROCESSES ROUNDS [CGROUP]");
	next = start_chain(hops, argc > 3 ? argv[3] : NULL);
	for (long i = 0; i < rounds; i++) {
		mark_request(&laps, i * hops);
		put(next);
		if (get(next) != MESSAGE)
			errx(1, "short receive");
	}
	mark_request(&laps, rounds * hops);
	close(next);
	while (wait(&status) >= 0)
		if (status)
			errx(1, "a process failed");
	printf("tx=%1$ld\nrx=%1$ld\n", hops * rounds * 2 * MESSAGE);
	print_typical(&laps);
	return 0;
}
