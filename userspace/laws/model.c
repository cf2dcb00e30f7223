// SPDX-License-Identifier: GPL-2.0-only
/* laws model: evaluates the LAWS model for given ratios, without measuring anything. */
#include <math.h>

#include "advice/sweep_warnings.h"
#include "laws/commands.h"

static enum status check_options(const struct options *options, struct error *error)
{
	bool has_rate = !isnan(options->what_if.nic_rate);

	if (isnan(options->gamma) && options->sweep != SWEEP_GAMMA)
		return fail(error, STATUS_USAGE,
			    "the model needs --gamma, as in 'laws model --gamma 1.8 --sigma 1.5'");
	if (isnan(options->sigma) && (options->sweep != SWEEP_SIGMA || has_rate))
		return fail(error, STATUS_USAGE,
			    "the model needs --sigma, as in 'laws model --gamma 1.8 --sigma 1.5'");
	if (has_rate == isnan(options->what_if.link_speed))
		return fail(
			error, STATUS_USAGE,
			"the model needs --link-speed, which sigma is relative to, to interpret --nic-rate; give both or neither");
	return STATUS_OK;
}

enum status run_model(const struct options *options, struct output *output, struct error *error)
{
	const struct what_if *what_if = &options->what_if;
	struct ratios ratios = { options->gamma, options->sigma };
	enum status status = check_options(options, error);
	struct output page;
	struct warnings warnings = {};
	struct sweep sweep;

	if (!status && options->html)
		status = output_open_file(&page, options->html, error);
	if (status)
		return status;

	ratios = what_if_apply(what_if, ratios, 1, options->sigma * what_if->link_speed);
	sweep_make(&sweep, ratios, options->min_benefit, options->sweep);
	warn_about_sweep(&warnings, &sweep);
	if (options->json)
		json_sweep(output_begin(output), &sweep, &warnings);
	else
		text_sweep(output_begin(output), &sweep, &warnings, output->style);
	if (!options->html)
		return STATUS_OK;
	html_sweep(output_begin(&page), &sweep);
	return output_close(&page, STATUS_OK, error);
}
