// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "model/sweep.h"

const char *sweep_axis_name(enum sweep_axis axis)
{
	static const char *const names[] = { NULL, "gamma", "sigma", "alpha" };

	return names[axis];
}

static double *swept(struct ratios *ratios, enum sweep_axis axis)
{
	if (axis == SWEEP_GAMMA)
		return &ratios->gamma;
	return axis == SWEEP_SIGMA ? &ratios->sigma : &ratios->alpha;
}

/* If the value is already in the list, only its note is set. */
static void add_point(struct sweep *sweep, double value, const char *note)
{
	struct sweep_point *point = sweep->points;

	if (!isfinite(value))
		return;
	while (point < sweep->points + sweep->nr_points && fabs(point->value - value) > 1e-9)
		point++;
	if (point == sweep->points + sweep->nr_points)
		sweep->nr_points++;

	point->ratios = sweep->ratios;
	point->value = *swept(&point->ratios, sweep->axis) = value;
	point->result = laws_predict(point->ratios);
	point->note = note;
}

static int by_value(const void *left, const void *right)
{
	const struct sweep_point *x = left, *y = right;

	return ORDER(x->value, y->value);
}

static void run_sweep(struct sweep *sweep)
{
	static const double decades[] = { 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100 };
	static const double doublings[] = { 0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128 };

	_Static_assert(sizeof(decades) == sizeof(doublings), "one loop serves both");
	_Static_assert(ARRAY_SIZE(decades) + 3 <= MAX_SWEEP_POINTS,
		       "room for the points with notes");

	for (size_t i = 0; i < ARRAY_SIZE(decades); i++)
		add_point(sweep, sweep->axis == SWEEP_ALPHA ? doublings[i] : decades[i], NULL);
	add_point(sweep, *swept(&sweep->ratios, sweep->axis), "given");

	if (sweep->axis == SWEEP_GAMMA) {
		if (sweep->ratios.gamma != 0)
			add_point(sweep, 0, NULL);
		add_point(sweep, sweep->peak_gamma, "peak");
	} else if (sweep->axis == SWEEP_SIGMA) {
		add_point(sweep, sweep->ratios.gamma + 1, "the link and the CPUs fill together");
	} else {
		add_point(sweep, sweep->break_even_alpha, "break-even");
	}
	qsort(sweep->points, sweep->nr_points, sizeof(sweep->points[0]), by_value);
}

void sweep_make(struct sweep *sweep, struct ratios ratios, double band_benefit,
		enum sweep_axis axis)
{
	*sweep = (struct sweep){
		.ratios = ratios,
		.result = laws_predict(ratios),
		.peak_gamma = laws_peak_gamma(ratios),
		.peak_benefit = laws_peak_benefit(ratios),
		.break_even_alpha = laws_break_even_alpha(ratios),
		.band_benefit = band_benefit,
		.band = laws_gamma_band(ratios, band_benefit),
		.axis = axis,
	};
	if (axis != SWEEP_NONE)
		run_sweep(sweep);
}
