// SPDX-License-Identifier: GPL-2.0-only
/*
 * inject-faults watch|dump|info [STRIDE]
 * inject-faults attach STRIDE THREAD_ID
 * inject-faults load STRIDE MODULE_FILE MODULE_NAME
 *
 * Repeats an operation under the kernel's fault injection. The first run fails the first allocation
 * or user-space copy, the second run the second, and so on until a run completes with no fault. With
 * STRIDE, only every STRIDE-th is failed. Each run is undone before the next. It prints the number of
 * runs that had a fault, and how many of those failed.
 *
 * Faults are injected into this thread, except with "attach", which starts a watch and injects them
 * into the kernel thread that attaches the hooks.
 */
#include <fcntl.h>
#include <sys/syscall.h>

#include "netlink_client.h"

static const char *module_name;
static struct client client;
static int module_fd;
static char countdown[64] = "/proc/thread-self/fail-nth";

static int load(void)
{
	return syscall(SYS_finit_module, module_fd, "", 0) ? errno : 0;
}

static void unload(void)
{
	/* A reader's dump may hold it for a moment. */
	for (int tries = 0; syscall(SYS_delete_module, module_name, O_NONBLOCK) && errno != ENOENT;
	     tries++) {
		if (errno != EWOULDBLOCK || tries == 600)
			err(1, "cannot unload");
		usleep(100000);
	}
}

/* These requests are served inside send(), so no reply can arrive later. */
static int request(int command, int flags, const void *payload, int size)
{
	return post(&client, command, flags, payload, size) ?: collect(&client, MSG_DONTWAIT);
}

static int start_watch(void)
{
	return watch(&client, EVERY_DETAIL);
}

static int read_counters(void)
{
	return request(LAWS_CMD_GET_COUNTERS, NLM_F_DUMP, NULL, 0);
}

static int read_info(void)
{
	return request(LAWS_CMD_GET_INFO, 0, NULL, 0);
}

static void renew_client(void)
{
	close(client.fd);
	client = must_open_client();
	/* Only a watcher's dump has the rows. */
	if (watch(&client, EVERY_DETAIL))
		errx(1, "cannot watch");
}

static void end_watch(void)
{
	/* First discard any replies that a failed run left unread. */
	while (collect(&client, MSG_DONTWAIT) != EAGAIN)
		;
	if (ask(&client, LAWS_CMD_UNWATCH, 0, NULL, 0))
		errx(1, "cannot end a watch");
}

static const struct operation {
	const char *name;
	int (*run)(void);
	void (*undo)(void);
} operations[] = {
	{ "load", load, unload },
	{ "watch", start_watch, end_watch },
	{ "attach", start_watch, end_watch },
	{ "dump", read_counters, renew_client },
	{ "info", read_info, renew_client },
	{},
};

/* Returns whether the run reached its @nth allocation. */
static bool run_failing(const struct operation *operation, long nth, int *error)
{
	int fd = CHECK(open(countdown, O_RDWR));
	char text[32] = "", left[32] = "";

	snprintf(text, sizeof(text), "%ld", nth);
	CHECK(write(fd, text, strlen(text)));
	*error = operation->run();
	/* A fault that is still pending may hit one of these calls, which also clears it. */
	if (pread(fd, left, sizeof(left) - 1, 0) < 0 || write(fd, "0", 1) < 0)
		CHECK(write(fd, "0", 1));
	close(fd);
	operation->undo();
	return left[0] == '0';
}

int main(int argc, char **argv)
{
	long stride = number_arg(argc, argv, 2, 1), faults = 0, failures = 0;
	const struct operation *operation = operations;
	int error;

	while (operation->name && (argc < 2 || strcmp(operation->name, argv[1]) != 0))
		operation++;
	if (!operation->name || stride < 1 || (operation->run == load && argc < 5))
		errx(2, "see the top of inject-faults.c for the arguments");
	if (operation->run == load) {
		module_fd = CHECK(open(argv[3], O_RDONLY));
		module_name = argv[4];
	} else {
		client = must_open_client();
	}
	if (!strcmp(operation->name, "attach"))
		snprintf(countdown, sizeof(countdown), "/proc/%ld/fail-nth",
			 number_arg(argc, argv, 3, 0));

	for (long nth = 1; run_failing(operation, nth, &error); nth += stride) {
		faults++;
		failures += !!error;
	}
	if (error)
		errx(1, "without a fault, the operation failed with %s", name_of(error));
	printf("faults=%ld\nfailures=%ld\n", faults, failures);
	return 0;
}
