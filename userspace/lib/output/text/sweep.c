// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "output/output.h"
#include "output/phrases.h"
#include "output/text/text.h"

#define BAR_WIDTH 20

static void print_inputs(FILE *out, struct ratios ratios, struct style style)
{
	if (!isnan(ratios.gamma))
		fprintf(out, "%s %s   ", greek("gamma", style), format_number(ratios.gamma).text);
	if (!isnan(ratios.sigma))
		fprintf(out, "%s %s   ", greek("sigma", style), format_number(ratios.sigma).text);
	if (ratios.alpha == 0)
		fputs("an ideal NIC", out);
	else
		fprintf(out, "a NIC with %s %s and %s %s", greek("alpha", style),
			format_number(ratios.alpha).text, greek("beta", style),
			format_number(ratios.beta).text);
	fprintf(out, " takes over %s of the network overhead\n\n",
		format_percent(ratios.share).text);
}

static void print_results(FILE *out, const struct sweep *sweep, struct style style)
{
	const char *gamma = greek("gamma", style);

	if (!isnan(sweep->result.benefit))
		fprintf(out,
			"  benefit      %s peak throughput (limit: %s without offload, %s with it)\n",
			format_gain(sweep->result.benefit).text,
			describe_limit(sweep->result.before), describe_limit(sweep->result.after));
	if (isnan(sweep->peak_benefit))
		return;

	fprintf(out, "  best case    %s, at %s %s\n", format_gain(sweep->peak_benefit).text, gamma,
		format_number(sweep->peak_gamma).text);
	fprintf(out, "  range        the benefit is at least %s for ",
		format_gain(sweep->band_benefit).text);
	if (isnan(sweep->band.low))
		fprintf(out, "no %s\n", gamma);
	else
		fprintf(out, "%s from %s to %s\n", gamma, format_number(sweep->band.low).text,
			format_number(sweep->band.high).text);
	if (isfinite(sweep->break_even_alpha))
		fprintf(out, "  break-even   %s %s; a slower NIC lowers throughput\n",
			greek("alpha", style), format_number(sweep->break_even_alpha).text);
}

static void print_sweep(FILE *out, const struct sweep *sweep, struct style style)
{
	static const char *const trends[] = {
		[SWEEP_GAMMA] = "Further down the table, the application does more work per byte.",
		[SWEEP_SIGMA] =
			"Further down the table, the CPUs are faster compared with the link.",
		[SWEEP_ALPHA] = "Further down the table, the NIC is slower compared with the CPUs.",
	};
	struct libscols_table *table;
	double scale = 0.01;

	table = table_new(CELLS(format_text(">%s", greek(sweep_axis_name(sweep->axis), style)).text,
				">benefit", "limit before", "limit after", " ", " "));
	for (size_t i = 0; i < sweep->nr_points; i++)
		if (isfinite(sweep->points[i].result.benefit))
			scale = fmax(scale, fabs(sweep->points[i].result.benefit));

	for_each(point, sweep->points, sweep->nr_points) {
		double benefit = point->result.benefit;
		char bar[BAR_WIDTH + 1] = "";

		for (long n = lround(BAR_WIDTH * fmin(fabs(benefit) / scale, 1)); n > 0; n--)
			APPEND(bar, "%c", benefit < 0 ? '-' : '+');
		table_add(table, CELLS(format_number(point->value).text, format_gain(benefit).text,
				       describe_limit(point->result.before),
				       describe_limit(point->result.after), bar, point->note));
	}
	table_print_and_free(table, out);
	fprintf(out, "\n%s\n", trends[sweep->axis]);
}

void text_sweep(FILE *out, const struct sweep *sweep, const struct warnings *warnings,
		struct style style)
{
	print_inputs(out, sweep->ratios, style);
	print_results(out, sweep, style);
	if (sweep->axis != SWEEP_NONE) {
		fputs(isnan(sweep->peak_benefit) ? "" : "\n", out);
		print_sweep(out, sweep, style);
	}
	print_warnings(out, warnings, style);
}
