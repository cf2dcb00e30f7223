// SPDX-License-Identifier: GPL-2.0-only
/*
 * blocked-threads RECEIVERS ACCEPTORS [stop]
 *
 * Blocks threads in recv() and accept(), then gives each receiver two messages and each acceptor
 * a connection. With "stop" it stops once they are all blocked, until it reads a line.
 */
#include <sys/resource.h>

#include "workload.h"

#define MESSAGE 100

static struct listener listener;
static _Atomic long rx, accepted, arrived;

static void *receiver(void *fd)
{
	char message[MESSAGE];

	arrived++;
	for (int i = 0; i < 2; i++)
		rx += CHECK(recv(*(int *)fd, message, MESSAGE, MSG_WAITALL));
	return NULL;
}

static void *acceptor(void *unused)
{
	arrived++;
	close(CHECK(accept(listener.fd, NULL, NULL)));
	accepted++;
	return NULL;
}

/* Threads that are runnable anywhere in the system, this one included. */
static long runnable(void)
{
	FILE *file = fopen("/proc/loadavg", "r");
	char count[16] = "";

	if (!file || fscanf(file, "%*s %*s %*s %15[0-9]", count) != 1)
		errx(1, "cannot read /proc/loadavg");
	fclose(file);
	return strtol(count, NULL, 10);
}

int main(int argc, char **argv)
{
	long receivers = number_arg(argc, argv, 1, 0), acceptors = number_arg(argc, argv, 2, 0);
	pthread_t *threads = calloc(receivers + acceptors + 1, sizeof(*threads));
	int(*fds)[2] = calloc(receivers + 1, sizeof(*fds));
	static const char message[2 * MESSAGE];
	long tx = 0;

	CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 65536, 65536 }));
	listener = listen_on_loopback(AF_INET, 0);
	for (long i = 0; i < receivers; i++) {
		connect_pair(&listener, fds[i]);
		threads[i] = start_thread(receiver, &fds[i][1]);
	}
	for (long i = 0; i < acceptors; i++)
		threads[receivers + i] = start_thread(acceptor, NULL);
	while (arrived < receivers + acceptors || runnable() > 1)
		usleep(20000);

	if (argc > 3 && (puts("blocked") < 0 || fflush(stdout) || getchar() < 0))
		errx(1, "standard input ended before the line to continue");

	for (long i = 0; i < receivers; i++)
		tx += CHECK(write(fds[i][0], message, sizeof(message)));
	for (long i = 0; i < acceptors; i++)
		close(connect_to(&listener));
	for (long i = 0; i < receivers + acceptors; i++)
		pthread_join(threads[i], NULL);
	printf("tx=%ld\nrx=%ld\naccepted=%ld\n", tx, (long)rx, (long)accepted);
	free(threads);
	free(fds);
	return 0;
}
