// SPDX-License-Identifier: GPL-2.0-only
/*
 * request-load steady | bursts | idlers CONNECTIONS REQUESTS_PER_S
 *
 * Runs 64-byte ping-pong on loopback until it is killed. Each connection has a thread that blocks in
 * recv(); the emulator switches between threads much faster than between processes.
 *
 *   steady  one request after another
 *   bursts  bursts of up to 40 ms, each with a different amount of application work, and pauses of
 *           up to 120 ms
 *   idlers  many connections that are mostly idle; each request goes to a random one
 *
 * On SIGUSR1 it prints its counts of requests and loop instructions, and the host's total task time.
 * It also prints them at its first request, to show that it is ready for signals.
 *
 * After SIGUSR2, it replaces each request with blocks of no-ops while no client watches. With
 * --icount they keep the CPU equally busy, but take the emulator almost no time. For that,
 * KLAWSD_SCHEDSTAT must name the schedstat file of the module's thread.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>

#include "netlink_client.h"

#define MESSAGE 64
#define MAX_WORK 8000 /* instructions a request */
#define TURN_US 20000
#define REQUEST_BLOCKS 62
#define BLOCK 500 /* instructions */

static volatile sig_atomic_t asked = 1, hurried;
static long requests, instructions, blocks, turns, planned;

static void on_signal(int signal)
{
	*(signal == SIGUSR1 ? &asked : &hurried) = 1;
}

static long draw(long below)
{
	static unsigned long seed = 7;

	seed = seed * 2862933555777941757UL + 3037000493UL;
	return (long)(seed >> 33) % below;
}

static void *echo(void *fd)
{
	char message[MESSAGE];

	while (CHECK(recv(*(int *)fd, message, MESSAGE, MSG_WAITALL)))
		CHECK(send(*(int *)fd, message, MESSAGE, 0));
	return NULL;
}

/* The seventh number of a CPU's line. The scheduler adds to it at each task switch. */
static long long time_in_tasks(void)
{
	FILE *file = fopen("/proc/schedstat", "r");
	char line[512], number[24];
	long long sum = 0;

	if (!file)
		err(1, "/proc/schedstat");
	while (fgets(line, sizeof(line), file))
		if (sscanf(line, "cpu%*s %*s %*s %*s %*s %*s %*s %23s", number) == 1)
			sum += strtoll(number, NULL, 10);
	fclose(file);
	return sum;
}

static long watches;

static void keep_watches(struct client *client, char *attributes, long size)
{
	for_each_attribute(attr, attributes, size)
		if (type_of(attr) == LAWS_A_WATCHES)
			watches = (long)number_of(attr);
}

/* Asking the module is slow, so do it only when its thread has run, which its schedstat shows. */
static void update_watches(void)
{
	static struct client client;
	static char last[64];
	static int file;
	char now[sizeof(last)] = "";

	if (!file) {
		file = CHECK(open(getenv("KLAWSD_SCHEDSTAT") ?: "", O_RDONLY));
		client = must_open_client();
		client.on_reply = keep_watches;
	}
	CHECK(pread(file, now, sizeof(now), 0));
	if (memcmp(now, last, sizeof(now)) != 0 && ask(&client, LAWS_CMD_GET_INFO, 0, NULL, 0))
		errx(1, "the module does not answer");
	memcpy(last, now, sizeof(now));
}

/* Attaching takes much longer than 32 requests, so the ping-pong is back before a window opens. */
static int is_probed(void)
{
	static int left, lingering;

	if (left--)
		return watches || lingering;
	/* Hooks fire for a little longer while they are being detached. */
	lingering = watches > 0;
	update_watches();
	left = watches || lingering ? 1024 : 32;
	return watches || lingering;
}

static void pretend(long work)
{
	for (long left = REQUEST_BLOCKS + work / BLOCK; left; left--, blocks++)
		__asm__ volatile(".rept %c0; nop; .endr" : : "i"(BLOCK));
}

static void request(int fd, long work)
{
	char message[MESSAGE] = "";

	turns++;
	planned += work;
	if (hurried && !is_probed()) {
		pretend(work);
	} else {
		instructions += run_instructions(work);
		CHECK(send(fd, message, MESSAGE, 0));
		CHECK(recv(fd, message, MESSAGE, MSG_WAITALL));
		requests++;
	}
	if (!asked)
		return;
	asked = 0;
	printf("turns=%ld\nplanned=%ld\n", turns, planned);
	printf("blocks=%ld\nrequests=%ld\ninstructions=%ld\nbusy_ns=%lld\nnow_ns=%lld\n", blocks,
	       requests, instructions, time_in_tasks(), now_ns());
	fflush(stdout);
}

static void burst(int fd)
{
	long work = draw(MAX_WORK);

	for (long left = draw(1200); left > 0; left--)
		request(fd, work);
	usleep(draw(120000));
}

int main(int argc, char **argv)
{
	long connections = number_arg(argc, argv, 2, 1), rate = number_arg(argc, argv, 3, 1000);
	struct listener listener = listen_on_loopback(AF_INET, 0);
	int(*fds)[2] = calloc(connections, sizeof(*fds)), on = 1;

	if (argc < 2 || connections < 1)
		errx(2, "see the top of request-load.c");
	signal(SIGUSR1, on_signal);
	signal(SIGUSR2, on_signal);
	CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 65536, 65536 }));
	for (long i = 0; i < connections; i++) {
		connect_pair(&listener, fds[i]);
		for (int end = 0; end < 2; end++)
			CHECK(setsockopt(fds[i][end], IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));
		start_thread(echo, &fds[i][1]);
	}

	while (!strcmp(argv[1], "steady"))
		request(fds[0][0], 0);
	while (!strcmp(argv[1], "bursts"))
		burst(fds[0][0]);
	while (!strcmp(argv[1], "idlers")) {
		for (long left = rate * TURN_US / 1000000; left > 0; left--)
			request(fds[draw(connections)][0], 0);
		usleep(TURN_US);
	}
	errx(2, "there is no load called '%s'", argv[1]);
}
