/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_FIGURE_H
#define LAWS_MODEL_FIGURE_H

/* Numbers as people read them. Unknown is "-". Use the result within the same statement. */
#include <stdint.h>

struct figure {
	char text[40];
};

struct figure as_number(double value);	      /* 6.12, 0.0412, 1234 */
struct figure as_cpus(double cpus);	      /* 4.1, 0.35, <0.01 */
struct figure as_percent(double fraction);    /* 71%, 0.4% */
struct figure as_gain(double fraction);	      /* +56%, -3.2%, 0% */
struct figure as_bytes(double bytes);	      /* 4.1 kB */
struct figure as_bit_rate(double bits_per_s); /* 25 Gb/s */
struct figure as_duration(double seconds);    /* 90 s, 4.5 h */
struct figure as_local_time(int64_t ns);      /* of a Unix time: 2026-12-25 14:00:05 */
struct figure as_time_zone(int64_t ns);	      /* CET */
struct figure as_universal_time(int64_t ns);  /* 2026-12-25T13:00:05.250Z */

#endif /* LAWS_MODEL_FIGURE_H */
