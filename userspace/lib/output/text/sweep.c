// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "util/format.h"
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
	fprintf(out, " takes %s of the overhead\n\n", format_percent(ratios.share).text);
}

static void print_findings(FILE *out, const struct sweep *study, struct style style)
{
	const char *gamma = greek("gamma", style);

	if (!isnan(study->prediction.benefit))
		fprintf(out, "  benefit      %s, limited by the %s before and the %s after\n",
			format_gain(study->prediction.benefit).text,
			limit_words(study->prediction.before),
			limit_words(study->prediction.after));
	if (isnan(study->peak_benefit))
		return;

	fprintf(out, "  peak         %s, at %s %s\n", format_gain(study->peak_benefit).text, gamma,
		format_number(study->peak_gamma).text);
	fprintf(out, "  band         at least %s for ", format_gain(study->band_benefit).text);
	if (isnan(study->band.low))
		fprintf(out, "no %s\n", gamma);
	else
		fprintf(out, "%s from %s to %s\n", gamma, format_number(study->band.low).text,
			format_number(study->band.high).text);
	if (isfinite(study->break_even_alpha))
		fprintf(out, "  break-even   %s %s: a slower NIC does harm\n",
			greek("alpha", style), format_number(study->break_even_alpha).text);
}

static void print_sweep(FILE *out, const struct sweep *study, struct style style)
{
	static const char *const trends[] = {
		[SWEEP_GAMMA] = "Down the table, applications do more work for each byte.",
		[SWEEP_SIGMA] = "Up the table, links outrun hosts; down it, hosts outrun links.",
		[SWEEP_ALPHA] = "Down the table, NICs fall further behind hosts.",
	};
	struct libscols_table *table;
	char heading[16] = ">";
	double scale = 0.01;

	append(heading, sizeof(heading), "%s", greek(sweep_axis_name(study->sweep), style));
	table = table_new(CELLS(heading, ">benefit", "before", "after", " ", " "));
	for (size_t i = 0; i < study->nr_points; i++)
		if (isfinite(study->points[i].prediction.benefit))
			scale = fmax(scale, fabs(study->points[i].prediction.benefit));

	for (size_t i = 0; i < study->nr_points; i++) {
		const struct sweep_point *point = &study->points[i];
		double benefit = point->prediction.benefit;
		char bar[BAR_WIDTH + 1] = "";

		for (long n = lround(BAR_WIDTH * fmin(fabs(benefit) / scale, 1)); n > 0; n--)
			append(bar, sizeof(bar), "%c", benefit < 0 ? '-' : '+');
		table_add(table, CELLS(format_number(point->value).text, format_gain(benefit).text,
				       limit_words(point->prediction.before),
				       limit_words(point->prediction.after), bar, point->note));
	}
	table_print_and_free(table, out);
	fprintf(out, "\n%s\n", trends[study->sweep]);
}

void text_sweep(FILE *out, const struct sweep *study, struct style style)
{
	print_inputs(out, study->ratios, style);
	print_findings(out, study, style);
	if (study->sweep != SWEEP_NONE) {
		fputs(isnan(study->peak_benefit) ? "" : "\n", out);
		print_sweep(out, study, style);
	}
	for (size_t i = 0; i < study->warnings.count; i++) {
		fputs(i ? "" : "\n", out);
		print_warning(out, &study->warnings.list[i], style);
	}
}
