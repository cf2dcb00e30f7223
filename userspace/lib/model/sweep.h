/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_SWEEP_H
#define LAWS_MODEL_SWEEP_H

/* What the model says of given ratios, with no measurement behind them. */
#include "model/laws.h"
#include "advice/warning.h"

#define MAX_SWEEP_POINTS 16

enum sweep_axis {
	SWEEP_NONE,
	SWEEP_GAMMA,
	SWEEP_SIGMA,
	SWEEP_ALPHA,
};

struct sweep_point {
	struct ratios ratios;
	double value; /* of the swept ratio */
	struct prediction prediction;
	const char *note; /* or NULL */
};

struct sweep {
	struct ratios ratios;
	struct prediction prediction;
	double peak_gamma, peak_benefit, break_even_alpha;
	double band_benefit;
	struct range band;
	enum sweep_axis sweep;
	struct sweep_point points[MAX_SWEEP_POINTS];
	size_t nr_points;
	struct warnings warnings;
};

/* The swept ratio may be unknown. */
void sweep_make(struct sweep *study, struct ratios ratios, double band_benefit,
		enum sweep_axis sweep);

const char *sweep_axis_name(enum sweep_axis sweep);

#endif /* LAWS_MODEL_SWEEP_H */
