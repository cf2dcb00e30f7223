// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "util/format.h"
#include "laws-rdma/fit/regress.h"
#include "laws-rdma/fit/bench_result.h"

#define POOR_FIT 0.1
#define POOR_CHOICE 0.1

const char *carrier_name(enum carrier carrier)
{
	static const char *const names[NR_CARRIERS] = { "rc_send", "rc_write", "uc_send",
							"uc_write", "ud_send" };

	return names[carrier];
}

const char *tally_name(enum tally tally)
{
	static const char *const names[NR_TALLIES] = { "writes", "reads", "sends", "copied_bytes",
						       "registrations" };

	return names[tally];
}

void survey_fit(struct lop_series *series, double clock_ns)
{
	for (size_t i = 0; i < series->count; i++) {
		const struct lop_timings *timings = &series->timings[i];
		double ns[NR_SPANS], peers = timings->peers;

		for (int span = 0; span < NR_SPANS; span++)
			ns[span] = fmax(0,
					median_of(timings->ns[span], timings->rounds) - clock_ns);
		series->points[i] = (struct lop_point){ peers, ns[SPAN_SENDS] / peers,
							ns[SPAN_RECEIVES] / peers,
							ns[SPAN_ROUND_TRIP] };
	}
	series->fit = lop_fit(series->points, series->count);
}

const struct sample *survey_sample(const struct bench_result *survey, enum design design,
				   double bytes, double hit_rate)
{
	for (size_t i = 0; i < survey->nr_samples; i++) {
		const struct sample *sample = &survey->samples[i];

		if (sample->design == design && sample->bytes == bytes &&
		    (sample->hit_rate == hit_rate || !design_is_zero_copy(design)))
			return sample;
	}
	return NULL;
}

/* The least time among the designs from @first to @last. */
static double best_ns(const struct bench_result *survey, enum design first, enum design last,
		      enum pace pace, double bytes, double hit_rate)
{
	double best = NAN;

	for (enum design design = first; design <= last; design++) {
		const struct sample *sample = survey_sample(survey, design, bytes, hit_rate);

		if (sample)
			best = fmin(best, sample->ns[pace]);
	}
	return best;
}

static struct crossing find_crossing(const struct bench_result *survey, enum pace pace,
				     double hit_rate)
{
	struct crossing crossing = { pace, hit_rate, .choice_cost = NAN };
	double sizes[RDMA_PROFILE_MAX_SIZES], lead[RDMA_PROFILE_MAX_SIZES];
	size_t count = 0;

	for (size_t i = 0; i < survey->nr_samples && count < ARRAY_SIZE(sizes); i++) {
		double bytes = survey->samples[i].bytes, copy, zero_copy, chosen;
		enum design choice;

		if (survey->samples[i].design != DESIGN_PIGGYBACK)
			continue;
		choice = crossover_choose(&survey->costs, pace, hit_rate, bytes);
		chosen = best_ns(survey, choice, choice, pace, bytes, hit_rate);
		copy = best_ns(survey, DESIGN_BASIC, DESIGN_PIPELINE, pace, bytes, hit_rate);
		zero_copy = best_ns(survey, DESIGN_READ, DESIGN_WRITE, pace, bytes, hit_rate);
		if (isnan(zero_copy))
			continue;
		crossing.choice_cost = fmax(crossing.choice_cost,
					    chosen / fmin(copy, zero_copy) - 1);
		sizes[count] = bytes;
		lead[count++] = copy - zero_copy;
	}
	crossing.predicted = crossover_predict(&survey->costs, pace, hit_rate);
	crossing.measured = crossover_locate(sizes, lead, count);
	return crossing;
}

void survey_add_crossings(struct bench_result *survey, double hit_rate)
{
	for (enum pace pace = 0; pace < NR_PACES; pace++)
		survey->crossings[survey->nr_crossings++] = find_crossing(survey, pace, hit_rate);
}

double survey_share_of_raw(const struct bench_result *survey)
{
	double bytes = survey->samples[survey->nr_samples - 1].bytes;

	return best_ns(survey, DESIGN_RAW_SEND, DESIGN_RAW_READ, PACE_STREAM, bytes, 1) /
	       best_ns(survey, DESIGN_BASIC, DESIGN_WRITE, PACE_STREAM, bytes, 1);
}

struct ucx_threshold survey_ucx_threshold(const struct bench_result *survey, double hit_rate)
{
	double bytes = crossover_of(&survey->costs, DESIGN_READ, PACE_LATENCY, hit_rate);
	struct ucx_threshold threshold = {};

	append(threshold.text, sizeof(threshold.text), "%.0f", bytes < 0x1p40 ? bytes : INFINITY);
	return threshold;
}

/* Each size gets the design that costs the hosts least, with the buffers registered already. */
void survey_make_profile(struct bench_result *survey)
{
	struct rdma_profile *profile = &survey->profile;

	append(profile->device, sizeof(profile->device), "%s", survey->device);
	profile->software = survey->software;
	for (size_t i = 0; i < survey->nr_samples; i++) {
		const struct sample *raw = &survey->samples[i];
		struct message_cost cost = { raw->bytes, NAN, NAN, NAN, raw->ns[PACE_STREAM] };

		if (raw->design != DESIGN_RAW_WRITE)
			continue;
		for (enum design design = DESIGN_BASIC; design <= DESIGN_WRITE; design++) {
			const struct sample *s = survey_sample(survey, design, raw->bytes, 1);

			if (!s)
				continue;
			cost.lone = fmin(cost.lone, s->lone_cpu);
			if (s->send_cpu + s->receive_cpu >= cost.send + cost.receive)
				continue;
			cost.send = s->send_cpu;
			cost.receive = s->receive_cpu;
		}
		profile->sizes[profile->nr_sizes++] = cost;
	}
}

static void add_accuracy_caveats(struct bench_result *survey)
{
	double fit = 0, choice = 0;

	for (size_t i = 0; i < survey->nr_series; i++)
		fit = fmax(fit, survey->series[i].fit.round_trip.held_out_error);
	for (size_t i = 0; i < survey->nr_crossings; i++)
		choice = fmax(choice, survey->crossings[i].choice_cost);
	if (fit > POOR_FIT)
		add_warning(
			&survey->warnings, "poor_fit",
			"A round-trip fit misses a value of p that was left out of it by %s. Try more --rounds, on quieter hosts.",
			format_percent(fit).text);
	if (choice > POOR_CHOICE)
		add_warning(
			&survey->warnings, "poor_crossover",
			"At some size, the design that the predicted crossover picks is %s slower than the best. Go by the measured crossover, or try a longer --duration.",
			format_percent(choice).text);
}

void survey_add_caveats(struct bench_result *survey)
{
	struct warnings *warnings = &survey->warnings;

	if (survey->software)
		add_warning(
			warnings, "software_provider",
			"These figures come from a software provider, and say nothing about hardware.%s",
			survey->nr_samples ?
				" CPU time holds only part of the provider's work, and overlap needs hardware to mean anything." :
				"");
	if (survey->shared_host)
		add_warning(
			warnings, "shared_host",
			"Some of the processes ran on one machine, and competed for its CPUs and its adapter.%s Give each peer an address of its own to avoid that.",
			survey->nr_barriers ? " The barrier's prediction leaves that out." : "");
	if (survey->polling && survey->nr_samples)
		add_warning(
			warnings, "polling",
			"A process that polls uses a whole CPU whatever it moves, so CPU time per byte is unknown. Use --wait event to measure it.");
	add_accuracy_caveats(survey);
}

void survey_free(struct bench_result *survey)
{
	for (size_t i = 0; i < survey->nr_series; i++)
		for (size_t p = 0; p < LOP_MAX_PEERS; p++)
			for (int span = 0; span < NR_SPANS; span++)
				free(survey->series[i].timings[p].ns[span]);
	free(survey->series);
	free(survey->barriers);
	free(survey->samples);
}
