/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_REGRESSION_H
#define LAWS_RDMA_MODEL_REGRESSION_H

/* Medians, and least squares for timings, whose noise grows with their size. */
#include "util/base.h"

#define MAX_TERMS 3

/* y is to be a sum of multiples of the terms. */
struct observation {
	double terms[MAX_TERMS];
	double y;
};

/*
 * Finds the @nr_terms factors with the least relative error, and returns the root of its mean
 * square. All are unknown if the observations do not determine them.
 */
double regression_fit(const struct observation *seen, size_t count, size_t nr_terms,
		      double *factors);

/* Whether a fit with @extra parameters beyond the plain fit's @parameters has earned them. */
bool regression_prefers(double error, double plain_error, size_t count, size_t parameters,
			size_t extra);

/* Unknown if @count is 0. */
double median_of(const double *values, size_t count);

#endif /* LAWS_RDMA_MODEL_REGRESSION_H */
