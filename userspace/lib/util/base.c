// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "util/base.h"

enum status fail(struct error *error, enum status status, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(error->message, sizeof(error->message), fmt, args);
	va_end(args);
	return status;
}

void append(char *buf, size_t size, const char *fmt, ...)
{
	size_t used = strlen(buf);
	va_list args;

	va_start(args, fmt);
	vsnprintf(buf + used, size - used, fmt, args);
	va_end(args);
}

void *must(void *pointer)
{
	if (!pointer) {
		fputs("laws: out of memory; free some and try again\n", stderr);
		exit(STATUS_FAILED);
	}
	return pointer;
}

void *grow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two. */
	if (!(count & (count - 1)))
		array = must(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

void *duplicate(const void *array, size_t count, size_t size)
{
	size_t room = 1;

	while (room < count)
		room *= 2;
	return count ? memcpy(must(reallocarray(NULL, room, size)), array, count * size) : NULL;
}

static int64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int64_t unix_ns(void)
{
	return read_clock(CLOCK_REALTIME);
}

int64_t monotonic_ns(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

int64_t own_cpu_ns(void)
{
	return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}
