// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "model/sweep.h"

const char *sweep_axis_name(enum sweep_axis sweep)
{
	static const char *const names[] = { NULL, "gamma", "sigma", "alpha" };

	return names[sweep];
}

static double *swept(struct ratios *ratios, enum sweep_axis sweep)
{
	if (sweep == SWEEP_GAMMA)
		return &ratios->gamma;
	return sweep == SWEEP_SIGMA ? &ratios->sigma : &ratios->alpha;
}

/* A value that is there already only gains the note. */
static void add_point(struct sweep *study, double value, const char *note)
{
	struct sweep_point *point = study->points;

	if (!isfinite(value))
		return;
	while (point < study->points + study->nr_points && fabs(point->value - value) > 1e-9)
		point++;
	if (point == study->points + study->nr_points)
		study->nr_points++;

	point->ratios = study->ratios;
	point->value = *swept(&point->ratios, study->sweep) = value;
	point->prediction = laws_predict(point->ratios);
	point->note = note;
}

static int by_value(const void *left, const void *right)
{
	double x = ((const struct sweep_point *)left)->value;
	double y = ((const struct sweep_point *)right)->value;

	return (x > y) - (x < y);
}

static void run_sweep(struct sweep *study)
{
	static const double decades[] = { 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100 };
	static const double doublings[] = { 0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64, 128 };

	_Static_assert(sizeof(decades) == sizeof(doublings), "one loop serves both");
	_Static_assert(ARRAY_SIZE(decades) + 3 <= MAX_SWEEP_POINTS, "room for the landmarks");

	for (size_t i = 0; i < ARRAY_SIZE(decades); i++)
		add_point(study, study->sweep == SWEEP_ALPHA ? doublings[i] : decades[i], NULL);
	add_point(study, *swept(&study->ratios, study->sweep), "given");

	if (study->sweep == SWEEP_GAMMA) {
		if (study->ratios.gamma != 0)
			add_point(study, 0, NULL);
		add_point(study, study->peak_gamma, "peak");
	} else if (study->sweep == SWEEP_SIGMA) {
		add_point(study, study->ratios.gamma + 1, "link and host in balance");
	} else {
		add_point(study, study->break_even_alpha, "break-even");
	}
	qsort(study->points, study->nr_points, sizeof(study->points[0]), by_value);
}

void sweep_make(struct sweep *study, struct ratios ratios, double band_benefit,
		enum sweep_axis sweep)
{
	*study = (struct sweep){
		.ratios = ratios,
		.prediction = laws_predict(ratios),
		.peak_gamma = laws_peak_gamma(ratios),
		.peak_benefit = laws_peak_benefit(ratios),
		.break_even_alpha = laws_break_even_alpha(ratios),
		.band_benefit = band_benefit,
		.band = laws_gamma_band(ratios, band_benefit),
		.sweep = sweep,
	};
	if (sweep != SWEEP_NONE)
		run_sweep(study);

	if (isinf(study->peak_benefit))
		add_warning(
			&study->warnings, "unbounded",
			"With sigma 0 and a NIC that is never the limit, the benefit has no bound as gamma nears 0. Give a sigma above 0, or --alpha.");
	if (study->prediction.benefit < 0)
		add_warning(
			&study->warnings, "slower",
			"The NIC would be the bottleneck, and slower than the host is without it.");
}
