// SPDX-License-Identifier: GPL-2.0-only
/* The commands that go through the designs and the sizes: channel and profile. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "laws-rdma/fit/regress.h"
#include "util/format_size.h"
#include "laws-rdma/channel/channel.h"
#include "laws-rdma/client.h"
#include "laws-rdma/commands.h"
#include "laws-rdma/transport/fatal.h"
#include "laws-rdma/bench/local.h"

#define SIZE_STEP 4
#define SMALL 16
#define PILOT_COUNT 16
#define PASSES 5
#define BATCHES 3
#define COST_TRIALS 3
/* The target of a one-sided trial hears nothing during a batch, and must not time out. */
#define MAX_BATCH_NS 2e8
/* Fewer would be a burst, and no stream. */
#define MIN_STREAM_COUNT 32
#define MIN_STREAM_BYTES 0x1p20
/* One end may finish an exchange early, and pay for that in the next. */
#define MIN_EXCHANGES 4

struct sweep {
	struct client client;
	struct bench_result *survey;
	size_t nr_jobs;
	bool overlaps;
	double trial_ns;    /* to aim for */
	double small_ns;    /* about what a small message takes */
	double ns_per_byte; /* and a large one */
};

static struct trial_result run(struct sweep *sweep, struct job job)
{
	job.kind = JOB_TRIAL;
	client_start(&sweep->client, &job);
	return run_trial(&sweep->client.team, &job);
}

/* How many messages it takes for the hit rate to come out exactly. */
static uint64_t miss_period(uint64_t miss_percent)
{
	uint64_t period = 1;

	while (period * miss_percent % 100)
		period++;
	return period;
}

static double guess_ns(const struct sweep *sweep, const struct job *job)
{
	const struct channel_costs *costs = &sweep->survey->costs;
	double bytes = (double)job->bytes, misses = (double)job->miss_percent / 100;
	double one = sweep->small_ns * (design_is_raw(job->design) ? 1 : 2) +
		     bytes * sweep->ns_per_byte +
		     2 * misses * (costs->pin_fixed + bytes * costs->pin_byte);

	return (job->pattern == PATTERN_STREAM ? one : 2 * one) + 2 * (double)job->compute_ns;
}

static double least_count(const struct job *job)
{
	if (job->pattern == PATTERN_STREAM)
		return fmax(1, fmin(MIN_STREAM_COUNT, MIN_STREAM_BYTES / (double)job->bytes));
	return job->pattern == PATTERN_EXCHANGE ? MIN_EXCHANGES : 1;
}

/* Repeats it as often as its share of the time allows. */
static struct trial_result run_timed(struct sweep *sweep, struct job job, enum pattern pattern)
{
	double period = (double)miss_period(job.miss_percent), each, count;

	job.pattern = pattern;
	each = guess_ns(sweep, &job);
	count = fmin(fmin(sweep->trial_ns / BATCHES, MAX_BATCH_NS) / each, MAX_COUNT / 2.0);
	count = ceil(fmax(count, least_count(&job)) / period) * period;
	job.count = (uint64_t)count;
	job.batches = (uint64_t)fmax(1, fmin(MAX_BATCHES, round(sweep->trial_ns / count / each)));
	return run(sweep, job);
}

/* The model's inputs come from bare verbs and from this host, and none from the designs. */
static void measure_costs(struct sweep *sweep)
{
	const struct request *request = sweep->client.request;
	struct channel_costs *costs = &sweep->survey->costs;
	struct job small = { .design = DESIGN_RAW_WRITE, .bytes = SMALL }, large = small;

	*costs = (struct channel_costs){ .chunk = CHANNEL_CHUNK,
					 .serial = sweep->survey->software };
	measure_memory(sweep->client.team.cache, request->max_size, costs);

	large.bytes = (uint64_t)fmax(2 * CHANNEL_CHUNK, fmin((double)request->max_size, 0x1p20));
	small.count = PILOT_COUNT;
	large.count = large.batches = small.batches = 1;
	sweep->small_ns = run(sweep, small).ns;
	sweep->ns_per_byte = run(sweep, large).ns / (double)large.bytes;

	costs->latency = run_timed(sweep, small, PATTERN_PING_PONG).ns;
	costs->gap = run_timed(sweep, small, PATTERN_STREAM).ns;
	costs->wire = fmax(0, run_timed(sweep, large, PATTERN_STREAM).ns - costs->gap) /
		      (double)large.bytes;
}

/* With computation as long as the exchange, how much of the shorter one disappears. */
static double measure_overlap(struct sweep *sweep, struct job job)
{
	double alone = run_timed(sweep, job, PATTERN_EXCHANGE).ns;
	struct trial_result both;

	job.compute_ns = (uint64_t)fmax(1, fmin(alone, MAX_BATCH_NS));
	both = run_timed(sweep, job, PATTERN_EXCHANGE);
	return fmax(0, fmin(1, (alone + both.compute_ns - both.ns) / fmin(alone, both.compute_ns)));
}

static bool has_overlap(const struct sweep *sweep, const struct job *job)
{
	return sweep->overlaps && !design_is_raw(job->design) && !job->miss_percent;
}

static size_t trials_for(const struct sweep *sweep, const struct job *job)
{
	return has_overlap(sweep, job) ? 4 : 2;
}

static struct sample measure_once(struct sweep *sweep, struct job job)
{
	struct trial_result lone = run_timed(sweep, job, PATTERN_PING_PONG);
	struct trial_result stream = run_timed(sweep, job, PATTERN_STREAM);
	double known = sweep->survey->polling ? NAN : 1;
	struct sample sample = {
		.design = job.design,
		.bytes = (double)job.bytes,
		.hit_rate = (double)(100 - job.miss_percent) / 100,
		.ns = { [PACE_LATENCY] = lone.ns, [PACE_STREAM] = stream.ns },
		.send_cpu = known * stream.cpu_ns[0],
		.receive_cpu = known * stream.cpu_ns[1],
		.lone_cpu = known * lone.cpu_ns[0],
		.overlap = has_overlap(sweep, &job) ? measure_overlap(sweep, job) : NAN,
	};

	for (int i = 0; i < NR_TALLIES; i++)
		sample.tallies[i] = stream.tallies[i];
	return sample;
}

#define MEDIAN_OF_PASSES(samples, count, field) \
	median_of_passes(samples, count, offsetof(struct sample, field))

static double median_of_passes(const struct sample *samples, size_t count, size_t offset)
{
	double values[PASSES];

	for (size_t i = 0; i < count; i++)
		memcpy(&values[i], (const char *)&samples[i] + offset, sizeof(*values));
	return median_of(values, count);
}

static struct sample typical(const struct sample *samples, size_t count)
{
	struct sample sample = *samples;

	sample.ns[PACE_LATENCY] = MEDIAN_OF_PASSES(samples, count, ns[PACE_LATENCY]);
	sample.ns[PACE_STREAM] = MEDIAN_OF_PASSES(samples, count, ns[PACE_STREAM]);
	sample.send_cpu = MEDIAN_OF_PASSES(samples, count, send_cpu);
	sample.receive_cpu = MEDIAN_OF_PASSES(samples, count, receive_cpu);
	sample.lone_cpu = MEDIAN_OF_PASSES(samples, count, lone_cpu);
	sample.overlap = MEDIAN_OF_PASSES(samples, count, overlap);
	return sample;
}

/*
 * The designs of one size are to be compared, so they take turns, in as many passes as there is
 * time for. A spell of interference then spoils one pass of each and not all of one design.
 */
static void measure_size(struct sweep *sweep, const struct job *jobs, size_t count, double trial_ns)
{
	struct sample(*seen)[PASSES] = must(calloc(count, sizeof(*seen)));
	struct job stream = { .pattern = PATTERN_STREAM, .bytes = jobs->bytes };
	size_t passes = (size_t)fmax(
		1, fmin(PASSES, trial_ns / least_count(&stream) / guess_ns(sweep, &stream)));

	sweep->trial_ns = trial_ns / (double)passes;
	for (size_t pass = 0; pass < passes; pass++) {
		for (size_t i = 0; i < count; i++) {
			show_progress(&sweep->client,
				      sweep->survey->nr_samples + 1 + (pass * count + i) / passes,
				      sweep->nr_jobs + 1, "channel: %s, %s",
				      design_name(jobs[i].design),
				      format_size((double)jobs->bytes).text);
			seen[i][pass] = measure_once(sweep, jobs[i]);
		}
	}
	for (size_t i = 0; i < count; i++)
		*PUSH(sweep->survey->samples, sweep->survey->nr_samples) = typical(seen[i], passes);
	free(seen);
}

static void plan_size(const struct request *request, uint64_t bytes, struct job **jobs,
		      size_t *count)
{
	for (enum design design = 0; design < NR_DESIGNS; design++) {
		size_t rates = design_is_zero_copy(design) ? request->nr_hit_rates : 1;
		uint64_t block = design_is_strided(design) ? request->block : 0;

		if (!(request->designs & 1U << design) || block >= bytes)
			continue;
		for (size_t i = 0; i < rates; i++)
			*PUSH(*jobs, *count) = (struct job){
				.design = design,
				.bytes = bytes,
				.block = block,
				.miss_percent = 100 - request->hit_percents[i],
			};
	}
}

static void run_sweep(struct sweep *sweep, const struct request *request,
		      struct bench_result *survey)
{
	size_t count = 0, trials = COST_TRIALS;
	struct job *jobs = NULL;
	double planned_ns;
	int64_t end = monotonic_ns() + request->duration_ns;

	for (uint64_t bytes = request->min_size; bytes < request->max_size; bytes *= SIZE_STEP)
		plan_size(request, bytes, &jobs, &count);
	plan_size(request, request->max_size, &jobs, &count);
	if (!count)
		give_up("strided designs need messages larger than a block; raise --max-size or lower --block");
	for (size_t i = 0; i < count; i++)
		trials += trials_for(sweep, &jobs[i]);

	sweep->survey = survey;
	sweep->nr_jobs = count;
	survey->block_bytes = (double)request->block;
	client_open(&sweep->client, request, 1, survey);
	show_progress(&sweep->client, 0, count + 1, "channel: copying, registering and bare verbs");
	sweep->trial_ns = planned_ns = (double)request->duration_ns / (double)trials;
	measure_costs(sweep);
	trials -= COST_TRIALS;
	for (size_t first = 0, next = 0; first < count; first = next) {
		/* The guesses are rough, so share out again what time is left, but starve no size. */
		double trial_ns = fmax(planned_ns / 2,
				       (double)(end - monotonic_ns()) / (double)trials);

		for (; next < count && jobs[next].bytes == jobs[first].bytes; next++)
			trials -= trials_for(sweep, &jobs[next]);
		measure_size(sweep, jobs + first, next - first, trial_ns);
	}
	client_close(&sweep->client);
	for (size_t i = 0; i < request->nr_hit_rates; i++)
		survey_add_crossings(survey, (double)request->hit_percents[i] / 100);
	free(jobs);
}

void survey_channel(const struct request *request, struct bench_result *survey)
{
	struct sweep sweep = { .overlaps = true };

	run_sweep(&sweep, request, survey);
}

void survey_profile(const struct request *request, struct bench_result *survey)
{
	struct request needed = *request;
	struct sweep sweep = {};

	needed.designs = 1U << DESIGN_PIGGYBACK | 1U << DESIGN_PIPELINE | 1U << DESIGN_READ |
			 1U << DESIGN_WRITE | 1U << DESIGN_RAW_WRITE;
	needed.nr_hit_rates = 1;
	survey_lop(request, survey);
	run_sweep(&sweep, &needed, survey);
	measure_connection(sweep.client.team.adapter, &survey->profile);
	survey_make_profile(survey);
}
