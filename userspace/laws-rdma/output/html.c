// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws-rdma/output/plot.h"
#include "laws-rdma/output/result_output.h"
#include "util/escape.h"
#include "util/format.h"

static const char page_start[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<title>laws-rdma</title><style>\n"
	":root { color-scheme: light dark }\n"
	"body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }\n"
	"p { max-width: 48rem }\n"
	"figure { display: inline-block; vertical-align: top; width: 34rem; max-width: 100%; margin: 0 1rem 1.5rem 0 }\n"
	"figcaption { font-weight: 600 }\n"
	"svg text { font-size: 12px; fill: currentColor }\n"
	".grid { stroke: #8884 }\n"
	".key span { font-size: 13px; white-space: nowrap; margin-right: .6em }\n"
	"table { display: block; overflow-x: auto; border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
	"th, td { padding: .1em .7em; text-align: left; white-space: nowrap; border-bottom: 1px solid #8884 }\n"
	".figure { text-align: right }\n"
	"</style></head><body>\n<h1>laws-rdma</h1>\n";

static void element(FILE *out, const char *tag, bool figure, const char *text)
{
	fprintf(out, "<%s%s>", tag, figure ? " class=\"figure\"" : "");
	print_markup_text(out, text);
	fprintf(out, "</%s>\n", tag);
}

static void heading(struct layout *layout, const char *text)
{
	element(layout->out, "h2", false, text);
}

static void paragraph(struct layout *layout, const char *text)
{
	element(layout->out, "p", false, text);
}

/* The state is a bit for each column of figures. */
static void table(struct layout *layout, const char *const *headings)
{
	unsigned int *figures = layout->state;

	*figures = 0;
	fputs("<table><tr>", layout->out);
	for (unsigned int i = 0; headings[i]; i++) {
		bool figure = *headings[i] == '>';

		*figures |= (unsigned int)figure << i;
		element(layout->out, "th", figure, headings[i] + figure);
	}
	fputs("</tr>\n", layout->out);
}

static void row(struct layout *layout, const char *const *cells)
{
	const unsigned int *figures = layout->state;

	fputs("<tr>", layout->out);
	for (unsigned int i = 0; cells[i]; i++)
		element(layout->out, "td", *figures >> i & 1, cells[i]);
	fputs("</tr>\n", layout->out);
}

static void table_end(struct layout *layout)
{
	fputs("</table>\n", layout->out);
}

static const struct axis microseconds = { "µs", 0, format_number };
static const struct axis sizes = { "message size", 4, format_size };

static double lop_value(struct lop_point point, struct lop_point one, size_t which)
{
	const double ns[] = { point.round_trip, lop_latency(point, one), point.send,
			      point.receive };

	return ns[which] / 1000;
}

static void lop_plots(struct layout *layout, const struct bench_result *result)
{
	static const char *const titles[] = { "Round trip, RTT(p)", "Latency, L(p)",
					      "Posting a send, o_s(p)",
					      "Posting a receive, o_r(p)" };

	paragraph(layout, "Dots are measured, and dashed lines are the fits.");
	for (size_t which = 0; which < ARRAY_SIZE(titles); which++) {
		struct plot *plot = plot_new(
			titles[which], (struct axis){ "peers, p", 0, format_number }, microseconds);

		for (unsigned int i = 0; i < result->nr_series; i++) {
			const struct lop_series *s = &result->series[i];
			struct curve *seen = plot_curve(plot, series_label(s).text, i, CURVE_DOTS);
			struct curve *fit = plot_curve(plot, "", i, CURVE_DASHED);
			struct lop_point one = lop_predict(&s->fit, 1);

			for_each(p, s->points, s->count) {
				plot_point(plot, seen, p->peers,
					   lop_value(*p, s->points->peers == 1 ? *s->points : one,
						     which));
				plot_point(plot, fit, p->peers,
					   lop_value(lop_predict(&s->fit, p->peers), one, which));
			}
		}
		plot_print_and_free(plot, layout->out);
	}
}

static void barrier_plots(struct layout *layout, const struct bench_result *result)
{
	struct plot *plot = plot_new("Time for one barrier",
				     (struct axis){ "ways, n", 0, format_number }, microseconds);
	struct curve *seen = plot_curve(plot, "measured", 0, CURVE_JOINED);
	struct curve *predicted = plot_curve(plot, "predicted", 0, CURVE_DASHED);

	for (size_t i = 0; i < result->nr_barriers; i++) {
		const struct barrier_time *b = &result->barriers[i];

		plot_point(plot, seen, b->ways, b->measured / 1000);
		plot_point(plot, predicted, b->ways, b->predicted / 1000);
	}
	plot_print_and_free(plot, layout->out);
}

static double sample_value(const struct sample *s, size_t which)
{
	const double values[] = { s->ns[MODE_LATENCY] / 1000, 8e9 * s->bytes / s->ns[MODE_STREAM],
				  (s->send_cpu + s->receive_cpu) / s->bytes, s->overlap };

	return values[which];
}

static void crossover_plot(FILE *out, const struct bench_result *result)
{
	struct plot *plot = plot_new(
		"Where zero-copy starts to pay; no mark is never",
		(struct axis){ "hits in the registration cache", 0, format_percent }, sizes);

	for (enum bench_mode mode = 0; mode < NR_MODES; mode++) {
		struct curve *predicted = plot_curve(plot, bench_mode_name(mode), mode,
						     CURVE_DASHED);
		struct curve *seen = plot_curve(plot, bench_mode_name(mode), mode, CURVE_DOTS);

		append(predicted->name, sizeof(predicted->name), ", predicted");
		append(seen->name, sizeof(seen->name), ", measured");
		for (int percent = 0; percent <= 100; percent++)
			plot_point(plot, predicted, percent / 100.0,
				   crossover_predict(&result->costs, mode, percent / 100.0));
		for (size_t i = 0; i < result->nr_crossovers; i++)
			if (result->crossovers[i].mode == mode)
				plot_point(plot, seen, result->crossovers[i].hit_rate,
					   result->crossovers[i].measured);
	}
	plot_print_and_free(plot, out);
}

static void channel_plots(struct layout *layout, const struct bench_result *result)
{
	static const struct {
		const char *title;
		struct axis y;
	} plots[] = {
		{ "Latency", { "µs", 10, format_number } },
		{ "Bandwidth in a stream", { "", 0, format_bit_rate } },
		{ "CPU time of both processes", { "ns a byte", 10, format_number } },
		{ "Overlap with computation", { "share hidden", 0, format_percent } },
	};

	for (size_t which = 0; which < ARRAY_SIZE(plots); which++) {
		struct plot *plot = plot_new(plots[which].title, sizes, plots[which].y);

		for (enum design design = 0; design < NR_DESIGNS; design++)
			plot_curve(plot, design_name(design), design, CURVE_JOINED);
		for (size_t i = 0; i < result->nr_samples; i++) {
			const struct sample *s = &result->samples[i];

			if (s->hit_rate == 1)
				plot_point(plot, &plot->curves[s->design], s->bytes,
					   sample_value(s, which));
		}
		plot_print_and_free(plot, layout->out);
	}
	crossover_plot(layout->out, result);
}

void html_result(FILE *out, const struct bench_result *result)
{
	unsigned int figures = 0;
	struct layout layout = {
		heading,   paragraph,	  table,	 row,	     table_end,
		lop_plots, barrier_plots, channel_plots, .out = out, .state = &figures,
	};

	fputs(page_start, out);
	lay_out_result(&layout, result);
	fputs("</body></html>\n", out);
}
