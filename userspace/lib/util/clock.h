/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_CLOCK_H
#define LAWS_UTIL_CLOCK_H

/* Clock readings, in nanoseconds. */
#include <stdint.h>
#include <time.h>

#define NS_PER_S 1000000000LL

int64_t read_clock(clockid_t clock);
int64_t unix_ns(void);
int64_t monotonic_ns(void);
int64_t own_cpu_ns(void); /* the CPU time that this process has used */

#endif /* LAWS_UTIL_CLOCK_H */
