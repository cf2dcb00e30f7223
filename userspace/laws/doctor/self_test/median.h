/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_DOCTOR_SELF_TEST_MEDIAN_H
#define LAWS_DOCTOR_SELF_TEST_MEDIAN_H

#include <stddef.h>

#define MEDIAN_CONFIDENCE 0.99
#define MIN_ROUNDS 8 /* fewer values give no interval at that confidence */

/* A median and its confidence interval. What the values are too few to show is NAN. */
struct median {
	double value, low, high;
};

/* This assumes only that the values are independent, so outliers do no harm. It sorts them. */
struct median median_with_interval(double *values, size_t count);

#endif /* LAWS_DOCTOR_SELF_TEST_MEDIAN_H */
