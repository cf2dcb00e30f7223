// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "laws/doctor/self_test/median.h"
#include "util/memory.h"

static int by_value(const void *left, const void *right)
{
	return ORDER(*(const double *)left, *(const double *)right);
}

/* Each value is below the true median with a chance of a half, so their number is binomial. */
struct median median_with_interval(double *values, size_t count)
{
	struct median median = { median_of(values, count), NAN, NAN };
	double chance = pow(0.5, (double)count), tail = chance;

	if (count)
		qsort(values, count, sizeof(*values), by_value);
	for (size_t k = 0; k < count && 2 * tail <= 1 - MEDIAN_CONFIDENCE; k++) {
		median.low = values[k];
		median.high = values[count - 1 - k];
		chance *= (double)(count - k) / (double)(k + 1);
		tail += chance;
	}
	return median;
}
