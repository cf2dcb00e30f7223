// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <unistd.h>

#include "laws-rdma/base/fatal.h"
#include "output/destination.h"

static void (*fatal_handler)(const char *message);

void fatal_set_handler(void (*handler)(const char *message))
{
	fatal_handler = handler;
}

void log_error(const char *message)
{
	/* On a terminal, first erase the progress line. */
	tell_user(isatty(STDERR_FILENO) ? "\r\033[Klaws-rdma: " : "laws-rdma: ", message);
}

void fatal(const char *fmt, ...)
{
	static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
	struct error error;

	/* Never unlocked: if several threads fail, only the first reports its error. */
	pthread_mutex_lock(&first);
	FORMAT_ARGS(error.message, sizeof(error.message), fmt);
	log_error(error.message);
	if (fatal_handler)
		fatal_handler(error.message);
	_exit(STATUS_FAILED);
}
