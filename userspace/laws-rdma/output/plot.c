// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "laws-rdma/output/plot.h"
#include "util/escape.h"

#define WIDTH 540
#define HEIGHT 320
#define LEFT 84
#define RIGHT (WIDTH - 28)
#define TOP 12
#define BOTTOM (HEIGHT - 46)
#define MAX_TICKS 8

/* Maps an axis to pixels. Ticks are @step apart from @low to @high, as logarithms on a log axis. */
struct scale {
	const struct axis *axis;
	double low, high, step;
	double from, to; /* in pixels */
};

static const char *colour_of(const struct curve *curve)
{
	static const char *const colours[] = { "#0072b2", "#e69f00", "#009e73", "#d55e00",
					       "#cc79a7", "#56b4e9", "#8c564b", "#7f7f7f",
					       "#a6a61c", "#7b52d1" };

	return colours[curve->colour % ARRAY_SIZE(colours)];
}

struct plot *plot_new(const char *title, struct axis x, struct axis y)
{
	struct plot *plot = must(calloc(1, sizeof(*plot)));

	plot->title = title;
	plot->x = x;
	plot->y = y;
	return plot;
}

struct curve *plot_curve(struct plot *plot, const char *name, unsigned int colour,
			 enum curve_style style)
{
	struct curve *curve;

	assert(plot->nr_curves < PLOT_MAX_CURVES);
	curve = &plot->curves[plot->nr_curves++];
	APPEND(curve->name, "%s", name);
	curve->colour = colour;
	curve->style = style;
	return curve;
}

static double to_axis_units(const struct axis *axis, double value)
{
	return axis->base ? log2(value) / log2(axis->base) : value;
}

void plot_point(const struct plot *plot, struct curve *curve, double x, double y)
{
	if (!isfinite(to_axis_units(&plot->x, x) + to_axis_units(&plot->y, y)) ||
	    curve->count == PLOT_MAX_POINTS)
		return;
	curve->x[curve->count] = x;
	curve->y[curve->count++] = y;
}

/* Rounds up to 1, 2 or 5 times a power of ten. */
static double round_step(double min)
{
	double power = pow(10, floor(log10(min))), digit = min / power;

	return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static struct scale make_scale(const struct plot *plot, const struct axis *axis, double from,
			       double to)
{
	double low = axis->base ? INFINITY : 0, high = -low, step;

	for_each(c, plot->curves, plot->nr_curves) {
		for (size_t i = 0; i < c->count; i++) {
			double value = to_axis_units(axis, axis == &plot->x ? c->x[i] : c->y[i]);

			low = fmin(low, value);
			high = fmax(high, value);
		}
	}
	step = (high > low ? high - low : 1) / MAX_TICKS;
	step = axis->base ? ceil(step) : round_step(step);
	if (axis == &plot->x && !axis->base && high > 1)
		step = ceil(step);
	low = floor(low / step) * step;
	return (struct scale){
		axis, low, fmax(low + step, ceil(high / step) * step), step, from, to
	};
}

static double to_pixels(const struct scale *s, double value)
{
	return s->from +
	       (s->to - s->from) * (to_axis_units(s->axis, value) - s->low) / (s->high - s->low);
}

static void print_ticks(FILE *out, const struct scale *s, bool horizontal)
{
	for (long i = 0; i <= lround((s->high - s->low) / s->step); i++) {
		double tick = s->low + (double)i * s->step;
		double value = s->axis->base ? pow(s->axis->base, tick) : tick,
		       at = to_pixels(s, value);

		if (horizontal)
			fprintf(out,
				"<path class=\"grid\" d=\"M%.1f %dV%d\"/><text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">",
				at, TOP, BOTTOM, at, BOTTOM + 16);
		else
			fprintf(out,
				"<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">",
				LEFT, at, RIGHT, LEFT - 6, at + 4);
		print_markup_text(out, s->axis->format(value).text);
		fputs("</text>\n", out);
	}
	fprintf(out, "<text text-anchor=\"middle\" transform=\"translate(%d %d) rotate(%d)\">",
		horizontal ? (LEFT + RIGHT) / 2 : 12, horizontal ? HEIGHT - 8 : (TOP + BOTTOM) / 2,
		horizontal ? 0 : -90);
	print_markup_text(out, s->axis->title);
	fputs("</text>\n", out);
}

static void print_curve(FILE *out, const struct curve *curve, const struct scale *x,
			const struct scale *y)
{
	if (curve->style != CURVE_DOTS) {
		fprintf(out,
			"<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\"%s points=\"",
			colour_of(curve),
			curve->style == CURVE_DASHED ? " stroke-dasharray=\"5 3\"" : "");
		for (size_t i = 0; i < curve->count; i++)
			fprintf(out, "%.1f,%.1f ", to_pixels(x, curve->x[i]),
				to_pixels(y, curve->y[i]));
		fputs("\"/>\n", out);
	}
	for (size_t i = 0; i < curve->count && curve->style != CURVE_DASHED; i++) {
		fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"><title>",
			to_pixels(x, curve->x[i]), to_pixels(y, curve->y[i]), colour_of(curve));
		print_markup_text(out, format_text("%s at %s: %s", curve->name,
						   x->axis->format(curve->x[i]).text,
						   y->axis->format(curve->y[i]).text)
					       .text);
		fputs("</title></circle>\n", out);
	}
}

static void print_plot(FILE *out, const struct plot *plot)
{
	struct scale x = make_scale(plot, &plot->x, LEFT, RIGHT);
	struct scale y = make_scale(plot, &plot->y, BOTTOM, TOP);

	fputs("<figure><figcaption>", out);
	print_markup_text(out, plot->title);
	fprintf(out, "</figcaption>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"", WIDTH,
		HEIGHT);
	print_markup_text(out, plot->title);
	fputs("\">\n", out);
	print_ticks(out, &x, true);
	print_ticks(out, &y, false);
	for_each(curve, plot->curves, plot->nr_curves)
		print_curve(out, curve, &x, &y);
	fputs("</svg>\n<div class=\"key\">", out);
	for_each(curve, plot->curves, plot->nr_curves) {
		if (!curve->count || !*curve->name)
			continue;
		fprintf(out, "<span><b style=\"color:%s\">%s</b> ", colour_of(curve),
			curve->style == CURVE_DASHED ? "- -" : "&#9679;");
		print_markup_text(out, curve->name);
		fputs("</span> ", out);
	}
	fputs("</div></figure>\n", out);
}

void plot_print_and_free(struct plot *plot, FILE *out)
{
	if (FIND(curve, plot->curves, plot->nr_curves, curve->count > 0))
		print_plot(out, plot);
	free(plot);
}
