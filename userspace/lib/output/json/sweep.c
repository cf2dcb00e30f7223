// SPDX-License-Identifier: GPL-2.0-only
#include "output/json/report.h"
#include "output/json/warnings.h"
#include "output/output.h"

static void add_case(struct json_object *to, struct ratios ratios, struct laws_result result)
{
	add_number(to, "gamma", ratios.gamma);
	add_number(to, "sigma", ratios.sigma);
	json_add_result(to, ratios, result);
}

void json_sweep(FILE *out, const struct sweep *sweep, const struct warnings *warnings)
{
	struct json_object *root = document_new(NULL), *band, *points;

	add_case(root, sweep->ratios, sweep->result);
	add_number(root, "peak_benefit", sweep->peak_benefit);
	add_number(root, "peak_gamma", sweep->peak_gamma);
	add_number(root, "break_even_alpha", sweep->break_even_alpha);

	band = group_of(root, "band");
	add_number(band, "min_benefit", sweep->band_benefit);
	add_number(band, "gamma_low", sweep->band.low);
	add_number(band, "gamma_high", sweep->band.high);

	add_text(root, "swept", sweep_axis_name(sweep->axis));
	points = add_list(root, "sweep");
	for (size_t i = 0; i < sweep->nr_points; i++)
		add_case(add_row(points), sweep->points[i].ratios, sweep->points[i].result);
	json_add_warnings(root, warnings);
	document_print_and_free(out, root, false);
}
