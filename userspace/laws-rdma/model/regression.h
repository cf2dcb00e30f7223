/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_MODEL_REGRESSION_H
#define LAWS_RDMA_MODEL_REGRESSION_H

/* A least-squares fit that suits timings, whose noise grows with their value. */
#include "util/base.h"

#define MAX_TERMS 3

/* One data point. The fit models y as a linear combination of the terms. */
struct observation {
	double terms[MAX_TERMS];
	double y;
};

/*
 * Finds the @nr_terms coefficients that minimise the relative error, and returns its root mean
 * square. If the observations do not determine the coefficients, all results are NAN.
 */
double regression_fit(const struct observation *observations, size_t count, size_t nr_terms,
		      double *coefficients);

/*
 * Whether a fit with @extra more parameters is significantly better than a plain fit, which has
 * @parameters of them.
 */
bool regression_prefers(double error, double plain_error, size_t count, size_t parameters,
			size_t extra);

#endif /* LAWS_RDMA_MODEL_REGRESSION_H */
