// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws-rdma/model/regression.h"

/* Timings are never more accurate than this, so a smaller error is not evidence of a better fit. */
#define MIN_ERROR 0.002
#define MIN_NS 1.0
/* A difference in BIC that counts as strong evidence. */
#define STRONG_EVIDENCE 6

/* Gauss-Jordan elimination. Normal equations are positive definite, so they need no pivoting. */
static bool solve(double rows[MAX_TERMS][MAX_TERMS + 1], size_t n, double *coefficients)
{
	double scale[MAX_TERMS];

	for (size_t i = 0; i < n; i++)
		scale[i] = rows[i][i];
	for (size_t i = 0; i < n; i++) {
		if (!(rows[i][i] > 1e-12 * scale[i]))
			return false;
		for (size_t j = 0; j < n; j++) {
			double multiple = j == i ? 0 : rows[j][i] / rows[i][i];

			for (size_t k = 0; k <= MAX_TERMS; k++)
				rows[j][k] -= multiple * rows[i][k];
		}
	}
	for (size_t i = 0; i < n; i++)
		coefficients[i] = rows[i][MAX_TERMS] / rows[i][i];
	return true;
}

double regression_fit(const struct observation *observations, size_t count, size_t nr_terms,
		      double *coefficients)
{
	double rows[MAX_TERMS][MAX_TERMS + 1] = {}, squares = 0;

	for_each(o, observations, count) {
		double weight = pow(fmax(o->y, MIN_NS), -2);

		for (size_t i = 0; i < nr_terms; i++) {
			for (size_t j = 0; j < nr_terms; j++)
				rows[i][j] += weight * o->terms[i] * o->terms[j];
			rows[i][MAX_TERMS] += weight * o->terms[i] * o->y;
		}
	}
	if (!solve(rows, nr_terms, coefficients)) {
		for (size_t i = 0; i < nr_terms; i++)
			coefficients[i] = NAN;
		return NAN;
	}
	for_each(o, observations, count) {
		double residual = -o->y;

		for (size_t i = 0; i < nr_terms; i++)
			residual += coefficients[i] * o->terms[i];
		squares += pow(residual / fmax(o->y, MIN_NS), 2);
	}
	return sqrt(squares / (double)count);
}

/*
 * The Bayesian information criterion (BIC), but weighted by the remaining degrees of freedom. With
 * the usual weight, the number of points, a small data set would justify any extra parameter.
 */
bool regression_prefers(double error, double plain_error, size_t count, size_t parameters,
			size_t extra)
{
	double degrees_of_freedom = (double)count - (double)(parameters + extra);

	if (degrees_of_freedom < 1 || isnan(error))
		return false;
	return 2 * degrees_of_freedom * log(plain_error / fmax(error, MIN_ERROR)) >
	       (double)extra * log((double)count) + STRONG_EVIDENCE;
}
