// SPDX-License-Identifier: GPL-2.0-only
/*
 * fork-storm PROCESSES
 *
 * Short-lived processes that each send over TCP and then end in a different way: they exit, exec,
 * exec from a second thread, or are killed while asleep in a receive. It prints the bytes moved.
 */
#include <signal.h>
#include <stdbool.h>
#include <sys/wait.h>

#include "workload.h"

#define AT_ONCE 8
#define MESSAGE 100

enum ending {
	EXITS,
	EXECS,
	THREAD_EXECS,
	IS_KILLED,
	NR_ENDINGS
};

static char message[MESSAGE];

static void *exec_self(void *unused)
{
	execl("/proc/self/exe", "fork-storm", "0", "quiet", NULL);
	err(1, "exec");
}

static void live(int fd, enum ending ending)
{
	CHECK(write(fd, message, MESSAGE));
	if (ending == EXITS)
		_exit(0);
	if (ending == EXECS)
		exec_self(NULL);
	if (ending == THREAD_EXECS)
		start_thread(exec_self, NULL);
	CHECK(read(fd, message, 1));
	errx(1, "a receive returned, although nothing was sent");
}

int main(int argc, char **argv)
{
	long processes = number_arg(argc, argv, 1, 0), done = 0, bytes = 0;
	struct listener listener;

	if (argc > 2)
		return 0;
	listener = listen_on_loopback(AF_INET, 0);
	for (; done < processes; done += AT_ONCE) {
		int fds[AT_ONCE][2], status;
		pid_t children[AT_ONCE];

		for (int i = 0; i < AT_ONCE; i++) {
			connect_pair(&listener, fds[i]);
			children[i] = CHECK(fork());
			if (!children[i])
				live(fds[i][0], i % NR_ENDINGS);
			close(fds[i][0]);
		}
		for (int i = 0; i < AT_ONCE; i++) {
			bool killed = i % NR_ENDINGS == IS_KILLED;

			bytes += CHECK(recv(fds[i][1], message, MESSAGE, MSG_WAITALL));
			if (killed)
				CHECK(kill(children[i], SIGKILL));
			CHECK(waitpid(children[i], &status, 0));
			if (status != (killed ? SIGKILL : 0))
				errx(1, "a process ended with status %#x", status);
			close(fds[i][1]);
		}
	}
	printf("processes=%ld\ntx=%ld\nrx=%ld\n", done, bytes, bytes);
	return 0;
}
