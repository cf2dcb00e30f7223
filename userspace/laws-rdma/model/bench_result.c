// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "laws-rdma/model/bench_result.h"

const char *lop_transport_name(enum lop_transport transport)
{
	static const char *const names[NR_LOP_TRANSPORTS] = { "rc_send", "rc_write", "uc_send",
							      "uc_write", "ud_send" };

	return names[transport];
}

struct sentence lop_series_label(enum lop_transport transport, bool inlined)
{
	return format_text("%s%s", lop_transport_name(transport), inlined ? " inline" : "");
}

void lop_series_fit(struct lop_series *series, double clock_ns)
{
	for (size_t i = 0; i < series->count; i++) {
		const struct lop_timings *timings = &series->timings[i];
		double ns[NR_PHASES], peers = timings->peers;

		for (int phase = 0; phase < NR_PHASES; phase++)
			ns[phase] = fmax(0,
					 median_of(timings->ns[phase], timings->rounds) - clock_ns);
		series->points[i] = (struct lop_point){ peers, ns[PHASE_SENDS] / peers,
							ns[PHASE_RECEIVES] / peers,
							ns[PHASE_ROUND_TRIP] };
	}
	series->fit = lop_fit(series->points, series->count);
}

/* Returns NULL if there is none. Only the zero-copy designs depend on the hit rate. */
static const struct sample *find_sample(const struct bench_result *result, enum design design,
					double bytes, double hit_rate)
{
	return FIND(sample, result->samples, result->nr_samples,
		    sample->design == design && sample->bytes == bytes &&
			    (sample->hit_rate == hit_rate || !design_is_zero_copy(design)));
}

/* The shortest measured time among the designs from @first to @last. */
static double best_ns(const struct bench_result *result, enum design first, enum design last,
		      enum bench_mode mode, double bytes, double hit_rate)
{
	double best = NAN;

	for (enum design design = first; design <= last; design++) {
		const struct sample *sample = find_sample(result, design, bytes, hit_rate);

		if (sample)
			best = fmin(best, sample->ns[mode]);
	}
	return best;
}

static struct crossover find_crossover(const struct bench_result *result, enum bench_mode mode,
				       double hit_rate)
{
	struct crossover crossover = { mode, hit_rate, .worst_loss = NAN };
	double sizes[RDMA_PROFILE_MAX_SIZES], advantage[RDMA_PROFILE_MAX_SIZES];
	size_t count = 0;

	for (size_t i = 0; i < result->nr_samples && count < ARRAY_SIZE(sizes); i++) {
		double bytes = result->samples[i].bytes, copy, zero_copy, chosen;
		enum design choice;

		if (result->samples[i].design != DESIGN_PIGGYBACK)
			continue;
		choice = crossover_choose(&result->costs, mode, hit_rate, bytes);
		chosen = best_ns(result, choice, choice, mode, bytes, hit_rate);
		copy = best_ns(result, DESIGN_BASIC, DESIGN_PIPELINE, mode, bytes, hit_rate);
		zero_copy = best_ns(result, DESIGN_READ, DESIGN_WRITE, mode, bytes, hit_rate);
		if (isnan(zero_copy))
			continue;
		crossover.worst_loss = fmax(crossover.worst_loss,
					    chosen / fmin(copy, zero_copy) - 1);
		sizes[count] = bytes;
		advantage[count++] = copy - zero_copy;
	}
	crossover.predicted = crossover_predict(&result->costs, mode, hit_rate);
	crossover.measured = crossover_interpolate(sizes, advantage, count);
	return crossover;
}

void result_add_crossovers(struct bench_result *result, double hit_rate)
{
	for (enum bench_mode mode = 0; mode < NR_MODES; mode++)
		result->crossovers[result->nr_crossovers++] = find_crossover(result, mode,
									     hit_rate);
}

double result_share_of_raw(const struct bench_result *result)
{
	double bytes = result->samples[result->nr_samples - 1].bytes;

	return best_ns(result, DESIGN_RAW_SEND, DESIGN_RAW_READ, MODE_STREAM, bytes, 1) /
	       best_ns(result, DESIGN_BASIC, DESIGN_WRITE, MODE_STREAM, bytes, 1);
}

struct sentence result_ucx_threshold(const struct bench_result *result, double hit_rate)
{
	double bytes = crossover_against_copying(&result->costs, DESIGN_READ, MODE_LATENCY,
						 hit_rate);

	return format_text("%.0f", bytes < 0x1p40 ? bytes : INFINITY);
}

/* For each size, uses the design with the least CPU time when buffers are already registered. */
void result_make_profile(struct bench_result *result)
{
	struct rdma_profile *profile = &result->profile;

	APPEND(profile->device, "%s", result->device);
	profile->software = result->software;
	for_each(raw, result->samples, result->nr_samples) {
		struct message_cost cost = { raw->bytes, NAN, NAN, NAN, raw->ns[MODE_STREAM] };

		if (raw->design != DESIGN_RAW_WRITE)
			continue;
		for (enum design design = DESIGN_BASIC; design <= DESIGN_WRITE; design++) {
			const struct sample *s = find_sample(result, design, raw->bytes, 1);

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

void result_free(struct bench_result *result)
{
	for_each(series, result->series, result->nr_series)
		for (size_t p = 0; p < MAX_PEERS; p++)
			for (int phase = 0; phase < NR_PHASES; phase++)
				free(series->timings[p].ns[phase]);
	free(result->series);
	free(result->barriers);
	free(result->samples);
}
