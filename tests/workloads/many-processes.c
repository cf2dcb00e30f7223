// SPDX-License-Identifier: GPL-2.0-only
/*
 * many-processes serial|parallel|idle COUNT [CGROUP]
 *
 * Starts COUNT processes that each send themselves a message over TCP.
 *
 *   serial    one after another
 *   parallel  all at once, and each sends several times
 *   idle      like parallel, but they then stay alive until standard input ends
 *
 * With CGROUP, each process has its own cgroup under that directory, which is removed when it exits.
 */
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "workload.h"

#define MESSAGE 100
#define ROUNDS 5

static const char *parent;
static int fds[2], ready[2], go[2];

static const char *cgroup_of(long number, const char *file)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%ld%s", parent, number, file);
	return path;
}

static void talk(void)
{
	char message[MESSAGE] = "";

	if (send(fds[0], message, MESSAGE, 0) != MESSAGE ||
	    recv(fds[1], message, MESSAGE, MSG_WAITALL) != MESSAGE)
		err(1, "a message was cut short");
}

static int join_and_talk(void *number)
{
	if (parent) {
		int procs;

		CHECK(mkdir(cgroup_of(*(long *)number, ""), 0755));
		procs = CHECK(open(cgroup_of(*(long *)number, "/cgroup.procs"), O_WRONLY));
		CHECK(write(procs, "0", 1));
		close(procs);
	}
	talk();
	return 0;
}

static void reap(void)
{
	int status;

	if (wait(&status) < 0 || status)
		errx(1, "a process failed");
}

/* They share our memory, which makes them several times as quick to emulate. */
static void run_serial(long count)
{
	static char stack[65536] __attribute__((aligned(16)));

	for (long i = 0; i < count; i++) {
		CHECK(clone(join_and_talk, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD,
			    &i));
		reap();
		if (parent)
			CHECK(rmdir(cgroup_of(i, "")));
	}
}

static void last(long number)
{
	char byte = 0;

	close(go[1]);
	join_and_talk(&number);
	CHECK(write(ready[1], &byte, 1));
	CHECK(read(go[0], &byte, 1));
	for (int round = 1; round < ROUNDS; round++) {
		talk();
		usleep(1000);
	}
	_exit(0);
}

static void run_parallel(long count, int waits)
{
	char byte;

	CHECK(pipe(ready));
	CHECK(pipe(go));
	for (long i = 0; i < count; i++) {
		if (!CHECK(fork()))
			last(i);
		CHECK(read(ready[0], &byte, 1));
	}
	if (waits && puts("ready") >= 0 && !fflush(stdout))
		while (getchar() >= 0)
			;
	close(go[1]);
	for (long i = 0; i < count; i++)
		reap();
	for (long i = 0; parent && i < count; i++)
		CHECK(rmdir(cgroup_of(i, "")));
}

int main(int argc, char **argv)
{
	struct listener listener = listen_on_loopback(AF_INET, 0);
	long count = number_arg(argc, argv, 2, 0), bytes = count * MESSAGE;
	int brief = count && !strcmp(argv[1], "serial"), on = 1;

	if (!count)
		errx(2, "usage: many-processes serial|parallel|idle COUNT [CGROUP]");
	parent = argc > 3 ? argv[3] : NULL;
	connect_pair(&listener, fds);
	CHECK(setsockopt(fds[0], IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));
	if (brief)
		run_serial(count);
	else
		run_parallel(count, !strcmp(argv[1], "idle"));
	bytes *= brief ? 1 : ROUNDS;
	printf("tx=%ld\nrx=%ld\n", bytes, bytes);
	return 0;
}
