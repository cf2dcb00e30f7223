/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_STATISTICS_H
#define LAWS_UTIL_STATISTICS_H

#include <stddef.h>

/* The t for which Student's distribution has the probability @confidence between -t and t. */
double student_quantile(double confidence, size_t degrees);

#endif /* LAWS_UTIL_STATISTICS_H */
