/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_SWEEP_H
#define LAWS_MODEL_SWEEP_H

/* The model's results for ratios that the user gives, and for a range of values of one of them. */
#include "model/laws.h"
#include "util/base.h"

#define MAX_SWEEP_POINTS 16

/* The ratio that is varied. */
enum sweep_axis {
	SWEEP_NONE,
	SWEEP_GAMMA,
	SWEEP_SIGMA,
	SWEEP_ALPHA,
};

struct sweep_point {
	struct ratios ratios;
	double value; /* of the ratio that is varied */
	struct laws_result result;
	const char *note; /* what is special about this value, or NULL */
};

struct sweep {
	struct ratios ratios;
	struct laws_result result;
	double peak_gamma, peak_benefit, break_even_alpha;
	double band_benefit;
	struct range band; /* the gammas that give at least band_benefit */

	enum sweep_axis axis;
	struct sweep_point points[MAX_SWEEP_POINTS];
	size_t nr_points;
};

/* The ratio that is varied may be unknown. */
void sweep_make(struct sweep *sweep, struct ratios ratios, double band_benefit,
		enum sweep_axis axis);
const char *sweep_axis_name(enum sweep_axis axis);

#endif /* LAWS_MODEL_SWEEP_H */
