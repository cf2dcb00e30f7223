/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_OUTPUT_PLOT_H
#define LAWS_RDMA_OUTPUT_PLOT_H

/* Line plots as SVG, for pages that need no script and load nothing. */
#include <stdio.h>

#include "util/base.h"
#include "util/format.h"

#define PLOT_MAX_CURVES 24
#define PLOT_MAX_POINTS 104

struct axis {
	const char *title;
	double base; /* the ratio between ticks; 0 for a linear axis, which includes zero */
	struct formatted (*format)(double value);
};

enum curve_style {
	CURVE_JOINED, /* dots and lines */
	CURVE_DOTS,
	CURVE_DASHED,
};

struct curve {
	char name[48]; /* empty to leave it out of the key */
	unsigned int colour;
	enum curve_style style;
	size_t count;
	double x[PLOT_MAX_POINTS], y[PLOT_MAX_POINTS];
};

struct plot {
	const char *title;
	struct axis x, y;
	struct curve curves[PLOT_MAX_CURVES];
	size_t nr_curves;
};

struct plot *plot_new(const char *title, struct axis x, struct axis y);
struct curve *plot_curve(struct plot *plot, const char *name, unsigned int colour,
			 enum curve_style style);

/* Leaves out a point that the axes cannot show. */
void plot_point(const struct plot *plot, struct curve *curve, double x, double y);

/* Prints nothing for a plot with no points. */
void plot_print_and_free(struct plot *plot, FILE *out);

#endif /* LAWS_RDMA_OUTPUT_PLOT_H */
