// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "laws-rdma/base/fatal.h"
#include "output/destination.h"
#include "util/escape.h"

static void (*fatal_handler)(const char *message);

void fatal_set_handler(void (*handler)(const char *message))
{
	fatal_handler = handler;
}

void log_error(const char *message)
{
	char *safe = escape(message, locale_is_utf8());

	/* On a terminal, first erase the progress line. */
	fprintf(stderr, "%slaws-rdma: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", safe);
	free(safe);
}

void fatal(const char *fmt, ...)
{
	static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
	struct error error;
	va_list args;

	/* Never unlocked: if several threads fail, only the first reports its error. */
	pthread_mutex_lock(&first);
	va_start(args, fmt);
	vsnprintf(error.message, sizeof(error.message), fmt, args);
	va_end(args);
	log_error(error.message);
	if (fatal_handler)
		fatal_handler(error.message);
	_exit(STATUS_FAILED);
}
