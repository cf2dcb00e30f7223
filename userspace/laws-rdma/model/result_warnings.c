// SPDX-License-Identifier: GPL-2.0-only
/* The warnings that say how far a benchmark's result can be trusted. */
#include <math.h>

#include "laws-rdma/model/bench_result.h"

#define MAX_FIT_ERROR 0.1
#define MAX_CROSSOVER_LOSS 0.1

static void add_accuracy_warnings(struct bench_result *result)
{
	double fit_error = 0, loss = 0;

	for_each(series, result->series, result->nr_series)
		fit_error = fmax(fit_error, series->fit.round_trip.held_out_error);
	for_each(crossover, result->crossovers, result->nr_crossovers)
		loss = fmax(loss, crossover->worst_loss);
	if (fit_error > MAX_FIT_ERROR)
		add_warning(
			&result->warnings, WARN_poor_fit,
			"The round-trip model fits poorly: it is off by up to %s for a number of peers that was left out of the fit. Use more --rounds, or less busy hosts.",
			format_percent(fit_error).text);
	if (loss > MAX_CROSSOVER_LOSS)
		add_warning(
			&result->warnings, WARN_poor_crossover,
			"The predicted crossover is inaccurate: at one message size, it selects a design that is %s slower than the best. Use the measured crossover, or try a longer --duration.",
			format_percent(loss).text);
}

void result_add_warnings(struct bench_result *result)
{
	struct warnings *warnings = &result->warnings;

	if (result->software)
		add_warning(
			warnings, WARN_software_provider,
			"These figures come from a software RDMA provider, so they say nothing about hardware adapters.%s",
			result->nr_samples ?
				" The CPU times include only part of the provider's work, and the overlap figures are meaningless without hardware." :
				"");
	if (result->shared_host)
		add_warning(
			warnings, WARN_shared_host,
			"Some of the processes ran on the same machine and competed for its CPUs and its adapter.%s To avoid this, run each peer on a separate machine.",
			result->nr_barriers ?
				" The predicted barrier times do not include this competition." :
				"");
	if (result->polling && result->nr_samples)
		add_warning(
			warnings, WARN_polling,
			"CPU time per byte is unknown, because a busy-polling process uses a whole CPU however much it transfers. Use --wait event to measure it.");
	add_accuracy_warnings(result);
}
