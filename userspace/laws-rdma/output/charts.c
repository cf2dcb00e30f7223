// SPDX-License-Identifier: GPL-2.0-only
/* The charts of the HTML page: which of a result's figures are plotted, and on which axes. */
#include "laws-rdma/output/layout.h"
#include "laws-rdma/output/plot.h"
#include "util/format.h"

static const struct axis microseconds = { "µs", 0, format_number };
static const struct axis peers = { "number of peers, p", 0, format_number };
static const struct axis ways = { "signals per round, n", 0, format_number };
static const struct axis hit_rates = { "registration cache hit rate", 0, format_percent };
static const struct axis sizes = { "message size", 4, format_size };

static double lop_value(struct lop_point point, struct lop_point one, size_t which)
{
	const double ns[] = { point.round_trip, lop_latency(point, one), point.send,
			      point.receive };

	return ns[which] / 1000;
}

void charts_lop(FILE *out, const struct bench_result *result)
{
	static const char *const titles[] = { "Round-trip time, RTT(p)", "Latency, L(p)",
					      "Time to post a send, o_s(p)",
					      "Time to post a receive, o_r(p)" };

	for (size_t which = 0; which < ARRAY_SIZE(titles); which++) {
		struct plot *plot = plot_new(titles[which], peers, microseconds);

		for (unsigned int i = 0; i < result->nr_series; i++) {
			const struct lop_series *s = &result->series[i];
			struct sentence name = lop_series_label(s->transport, s->inlined);
			struct curve *measured = plot_curve(plot, name.text, i, CURVE_DOTS);
			struct curve *fit = plot_curve(plot, "", i, CURVE_DASHED);

			for_each(p, s->points, s->count) {
				plot_point(plot, measured, p->peers,
					   lop_value(*p, s->fit.measured_one, which));
				plot_point(plot, fit, p->peers,
					   lop_value(lop_predict(&s->fit, p->peers),
						     s->fit.fitted_one, which));
			}
		}
		plot_print_and_free(plot, out);
	}
}

void charts_barrier(FILE *out, const struct bench_result *result)
{
	struct plot *plot = plot_new("Time for one barrier", ways, microseconds);
	struct curve *measured = plot_curve(plot, "measured", 0, CURVE_JOINED);
	struct curve *predicted = plot_curve(plot, "predicted", 0, CURVE_DASHED);

	for_each(b, result->barriers, result->nr_barriers) {
		plot_point(plot, measured, b->ways, b->measured / 1000);
		plot_point(plot, predicted, b->ways, b->predicted / 1000);
	}
	plot_print_and_free(plot, out);
}

static double sample_value(const struct sample *s, size_t which)
{
	const double values[] = { s->ns[MODE_LATENCY] / 1000, 8 * sample_bytes_per_s(s),
				  sample_cpu_ns_per_byte(s), s->overlap };

	return values[which];
}

static void crossover_plot(FILE *out, const struct bench_result *result)
{
	struct plot *plot = plot_new("Crossover size (no point means never)", hit_rates, sizes);

	for (enum bench_mode mode = 0; mode < NR_MODES; mode++) {
		const char *name = bench_mode_name(mode);
		struct curve *predicted = plot_curve(plot, name, mode, CURVE_DASHED);
		struct curve *measured = plot_curve(plot, name, mode, CURVE_DOTS);

		APPEND(predicted->name, ", predicted");
		APPEND(measured->name, ", measured");
		for (int percent = 0; percent <= 100; percent++)
			plot_point(plot, predicted, percent / 100.0,
				   crossover_predict(&result->costs, mode, percent / 100.0));
		for_each(c, result->crossovers, result->nr_crossovers)
			if (c->mode == mode)
				plot_point(plot, measured, c->hit_rate, c->measured);
	}
	plot_print_and_free(plot, out);
}

void charts_channel(FILE *out, const struct bench_result *result)
{
	static const struct {
		const char *title;
		struct axis y;
	} plots[] = {
		{ "Latency", { "µs", 10, format_number } },
		{ "Streaming bandwidth", { "", 0, format_bit_rate } },
		{ "CPU time of both processes", { "ns per byte", 10, format_number } },
		{ "Overlap with computation",
		  { "share of transfer time hidden", 0, format_percent } },
	};

	for (size_t which = 0; which < ARRAY_SIZE(plots); which++) {
		struct plot *plot = plot_new(plots[which].title, sizes, plots[which].y);

		for (enum design design = 0; design < NR_DESIGNS; design++)
			plot_curve(plot, design_name(design), design, CURVE_JOINED);
		for_each(s, result->samples, result->nr_samples)
			if (s->hit_rate == 1)
				plot_point(plot, &plot->curves[s->design], s->bytes,
					   sample_value(s, which));
		plot_print_and_free(plot, out);
	}
	crossover_plot(out, result);
}
