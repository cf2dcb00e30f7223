// SPDX-License-Identifier: GPL-2.0-only

#include "util/clock.h"

int64_t read_clock(clockid_t clock)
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
