/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_FORMAT_H
#define LAWS_UTIL_FORMAT_H

/*
 * Numbers and times, formatted for people. An unknown value (NAN) becomes "-". The text is
 * returned by value, so format_number(x).text is valid only until the end of the statement.
 */
#include "util/base.h"

struct formatted {
	char text[40];
};

struct formatted format_number(double value);	     /* 6.12, 0.0412, 1234 */
struct formatted format_cpus(double cpus);	     /* 4.1, 0.35, <0.01 */
struct formatted format_percent(double fraction);    /* 71%, 0.4% */
struct formatted format_gain(double fraction);	     /* +56%, -3.2%, 0% */
struct formatted format_bytes(double bytes);	     /* 4.1 kB */
struct formatted format_size(double bytes);	     /* 4 KiB; INFINITY becomes "never" */
struct formatted format_bit_rate(double bits_per_s); /* 25 Gb/s */
struct formatted format_duration(double seconds);    /* 90 s, 4.5 h */

/* These take a Unix time. */
struct formatted format_local_time(int64_t ns); /* 2026-12-25 14:00:05 */
struct formatted format_time_zone(int64_t ns);	/* CET */
struct formatted format_utc_time(int64_t ns);	/* 2026-12-25T13:00:05.250Z */

struct formatted format_count(double count); /* 412, 27400, 1.48 million */
struct formatted format_whole(double value); /* 27412, for servers and money */

/* "1.4 to 2.1", or a single value if the two look the same. */
struct formatted format_range(struct formatted (*format)(double), double low, double high);

struct sentence {
	char text[1024];
};

/* Like sprintf(), for text that is passed straight on. What does not fit is truncated. */
struct sentence format_text(const char *fmt, ...) PRINTF_LIKE(1, 2);

#endif /* LAWS_UTIL_FORMAT_H */
