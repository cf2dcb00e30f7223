// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "output/destination.h"
#include "util/escape.h"
#include "laws-rdma/transport/fatal.h"

static void (*farewell)(const char *message);

void on_giving_up(void (*last_words)(const char *message))
{
	farewell = last_words;
}

void complain(const char *message)
{
	char *safe = escape(message, locale_is_utf8());

	/* At a terminal, a line of progress may be in the way. */
	fprintf(stderr, "%slaws-rdma: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", safe);
	free(safe);
}

void give_up(const char *fmt, ...)
{
	static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
	struct error error;
	va_list args;

	pthread_mutex_lock(&first);
	va_start(args, fmt);
	vsnprintf(error.message, sizeof(error.message), fmt, args);
	va_end(args);
	complain(error.message);
	if (farewell)
		farewell(error.message);
	_exit(STATUS_FAILED);
}
