/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_RDMA_OUTPUT_PLOT_H
#define LAWS_RDMA_OUTPUT_PLOT_H

/* Draws line plots as inline SVG, which needs no scripts or external files. */
#include <stdio.h>

#include "util/base.h"
#include "util/format.h"

#define PLOT_MAX_CURVES 24
#define PLOT_MAX_POINTS 104

struct axis {
	const char *title;
	double base; /* the base of a logarithmic axis; 0 for a linear axis that includes zero */
	struct formatted (*format)(double value);
};

enum curve_style {
	CURVE_JOINED, /* dots and lines */
	CURVE_DOTS,
	CURVE_DASHED,
};

struct curve {
	char name[48]; /* if empty, the curve is left out of the legend */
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

/* Ignores a point that the axes cannot show, such as an unknown or infinite value. */
void plot_point(const struct plot *plot, struct curve *curve, double x, double y);

/* Prints nothing for a plot with no points. */
void plot_print_and_free(struct plot *plot, FILE *out);

#endif /* LAWS_RDMA_OUTPUT_PLOT_H */
