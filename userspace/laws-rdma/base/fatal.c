// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "laws-rdma/base/fatal.h"
#include "output/destination.h"
#include "util/escape.h"

static void (*farewell)(const char *message);

void fatal_set_handler(void (*last_words)(const char *message))
{
	farewell = last_words;
}

void log_error(const char *message)
{
	char *safe = escape(message, locale_is_utf8());

	/* At a terminal, a line of progress may be in the way. */
	fprintf(stderr, "%slaws-rdma: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", safe);
	free(safe);
}

void fatal(const char *fmt, ...)
{
	static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
	struct error error;
	va_list args;

	pthread_mutex_lock(&first);
	va_start(args, fmt);
	vsnprintf(error.message, sizeof(error.message), fmt, args);
	va_end(args);
	log_error(error.message);
	if (farewell)
		farewell(error.message);
	_exit(STATUS_FAILED);
}
