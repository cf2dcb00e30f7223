/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_STATISTICS_H
#define LAWS_UTIL_STATISTICS_H

#include <math.h>
#include <stddef.h>

/* Student's t for a two-sided interval at 95%. It is known for 1 to 10 degrees of freedom. */
static inline double student_t(size_t degrees)
{
	static const double t[] = {
		NAN, 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23
	};

	return degrees < sizeof(t) / sizeof(*t) ? t[degrees] : NAN;
}

#endif /* LAWS_UTIL_STATISTICS_H */
