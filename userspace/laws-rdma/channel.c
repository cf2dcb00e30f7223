// SPDX-License-Identifier: GPL-2.0-only
/* laws-rdma channel: measure each design at each message size, within the requested time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "laws-rdma/base/fatal.h"
#include "laws-rdma/bench/local_costs.h"
#include "laws-rdma/channel/channel.h"
#include "laws-rdma/client.h"
#include "laws-rdma/commands.h"
#include "util/format.h"

#define SIZE_STEP 4 /* the ratio between successive message sizes */
#define SMALL_MESSAGE_BYTES 16
#define PILOT_ITERATIONS 16
#define MAX_PASSES 5
#define TARGET_BATCHES 3
#define COST_RUNS 3 /* timed runs in measure_costs() */
/* The target of a one-sided test receives nothing during a batch, and must not time out. */
#define MAX_BATCH_NS 2e8
/* A stream must reach one of these sizes. Anything shorter would measure a burst. */
#define MIN_STREAM_MESSAGES 32
#define MIN_STREAM_BYTES 0x1p20
/* One end may finish an exchange early and wait longer in the next, so average over several. */
#define MIN_EXCHANGES 4

struct sweep {
	struct client client;
	struct test_spec *tests; /* in ascending order of size */
	size_t nr_tests;
	bool with_overlap;
	double run_ns;	    /* the target duration of one run */
	double small_ns;    /* a rough time for a small message, from a pilot run */
	double ns_per_byte; /* a rough time per byte of a large message */
};

static struct channel_timing run(struct sweep *sweep, struct test_spec test)
{
	test.kind = TEST_CHANNEL;
	client_start_test(&sweep->client, &test);
	return channel_test_run(&sweep->client.comm, &test);
}

/* The smallest number of messages for which the miss rate comes out exactly. */
static uint64_t miss_period(uint64_t miss_percent)
{
	uint64_t period = 1;

	while (period * miss_percent % 100)
		period++;
	return period;
}

/* A rough time for one iteration, used only to choose the number of iterations. */
static double estimate_ns(const struct sweep *sweep, const struct test_spec *test)
{
	const struct channel_costs *costs = &sweep->client.result->costs;
	double bytes = (double)test->bytes, misses = (double)test->miss_percent / 100;
	double one = sweep->small_ns * (design_is_raw(test->design) ? 1 : 2) +
		     bytes * sweep->ns_per_byte +
		     2 * misses * (costs->reg_fixed + bytes * costs->reg_per_byte);

	return (test->pattern == PATTERN_STREAM ? one : 2 * one) + 2 * (double)test->compute_ns;
}

static double min_iterations(const struct test_spec *test)
{
	if (test->pattern == PATTERN_STREAM)
		return fmax(1, fmin(MIN_STREAM_MESSAGES, MIN_STREAM_BYTES / (double)test->bytes));
	return test->pattern == PATTERN_EXCHANGE ? MIN_EXCHANGES : 1;
}

/* Runs @test with as many iterations as fit into sweep->run_ns. */
static struct channel_timing run_timed(struct sweep *sweep, struct test_spec test,
				       enum pattern pattern)
{
	double period = (double)miss_period(test.miss_percent), each, count;

	test.pattern = pattern;
	each = estimate_ns(sweep, &test);
	count = fmin(fmin(sweep->run_ns / TARGET_BATCHES, MAX_BATCH_NS) / each,
		     MAX_ITERATIONS / 2.0);
	count = ceil(fmax(count, min_iterations(&test)) / period) * period;
	test.iterations = (uint64_t)count;
	test.batches = (uint64_t)fmax(1, fmin(MAX_BATCHES, round(sweep->run_ns / count / each)));
	return run(sweep, test);
}

/*
 * Measures the inputs of the cost model. They come from raw verbs and from local timings, never
 * from the designs that the model predicts.
 */
static void measure_costs(struct sweep *sweep)
{
	const struct request *request = sweep->client.request;
	struct channel_costs *costs = &sweep->client.result->costs;
	struct test_spec small = { .design = DESIGN_RAW_WRITE, .bytes = SMALL_MESSAGE_BYTES };
	struct test_spec large = small;

	costs->chunk = CHANNEL_CHUNK;
	costs->serial = sweep->client.result->software;
	measure_memory(sweep->client.comm.cache, request->max_size, costs);

	large.bytes = (uint64_t)fmax(2 * CHANNEL_CHUNK, fmin((double)request->max_size, 0x1p20));
	small.iterations = PILOT_ITERATIONS;
	large.iterations = large.batches = small.batches = 1;
	sweep->small_ns = run(sweep, small).ns;
	sweep->ns_per_byte = run(sweep, large).ns / (double)large.bytes;

	costs->latency = run_timed(sweep, small, PATTERN_PING_PONG).ns;
	costs->gap = run_timed(sweep, small, PATTERN_STREAM).ns;
	costs->wire = fmax(0, run_timed(sweep, large, PATTERN_STREAM).ns - costs->gap) /
		      (double)large.bytes;
}

/*
 * Adds computation that takes as long as the exchange. Returns the share of the shorter of the two
 * that is hidden behind the other.
 */
static double measure_overlap(struct sweep *sweep, struct test_spec test)
{
	double alone = run_timed(sweep, test, PATTERN_EXCHANGE).ns;
	struct channel_timing both;

	test.compute_ns = (uint64_t)fmax(1, fmin(alone, MAX_BATCH_NS));
	both = run_timed(sweep, test, PATTERN_EXCHANGE);
	return fmax(0, fmin(1, (alone + both.compute_ns - both.ns) / fmin(alone, both.compute_ns)));
}

static bool has_overlap(const struct sweep *sweep, const struct test_spec *test)
{
	return sweep->with_overlap && !design_is_raw(test->design) && !test->miss_percent;
}

static size_t runs_for(const struct sweep *sweep, const struct test_spec *test)
{
	return has_overlap(sweep, test) ? 4 : 2;
}

static struct sample measure_once(struct sweep *sweep, struct test_spec test)
{
	struct channel_timing ping_pong = run_timed(sweep, test, PATTERN_PING_PONG);
	struct channel_timing stream = run_timed(sweep, test, PATTERN_STREAM);
	/* Busy-polling uses all of a CPU, so CPU time per message is then unknown. */
	double known = sweep->client.result->polling ? NAN : 1;
	struct sample sample = {
		.design = test.design,
		.bytes = (double)test.bytes,
		.hit_rate = (double)(100 - test.miss_percent) / 100,
		.ns = { [MODE_LATENCY] = ping_pong.ns, [MODE_STREAM] = stream.ns },
		.send_cpu = known * stream.cpu_ns[0],
		.receive_cpu = known * stream.cpu_ns[1],
		.lone_cpu = known * ping_pong.cpu_ns[0],
		.overlap = has_overlap(sweep, &test) ? measure_overlap(sweep, test) : NAN,
	};

	memcpy(sample.op_counts, stream.op_counts, sizeof(sample.op_counts));
	return sample;
}

/* Combines the passes into one sample, with the median of each timing. */
static struct sample median_sample(const struct sample *passes, size_t count)
{
	static const size_t timings[] = {
		offsetof(struct sample, ns[MODE_LATENCY]), offsetof(struct sample, ns[MODE_STREAM]),
		offsetof(struct sample, send_cpu),	   offsetof(struct sample, receive_cpu),
		offsetof(struct sample, lone_cpu),	   offsetof(struct sample, overlap),
	};
	struct sample sample = *passes;

	for_each(offset, timings, ARRAY_SIZE(timings)) {
		double values[MAX_PASSES];

		for (size_t i = 0; i < count; i++)
			values[i] = *(const double *)((const char *)&passes[i] + *offset);
		*(double *)((char *)&sample + *offset) = median_of(values, count);
	}
	return sample;
}

/*
 * Measures all designs at one size. They are interleaved, in as many passes as there is time for,
 * so that a burst of interference spoils one pass of each design and not every pass of one.
 */
static void measure_size(struct sweep *sweep, const struct test_spec *tests, size_t count,
			 double run_ns)
{
	struct bench_result *result = sweep->client.result;
	struct sample(*samples)[MAX_PASSES] = must(calloc(count, sizeof(*samples)));
	struct test_spec stream = { .pattern = PATTERN_STREAM, .bytes = tests->bytes };
	double shortest_run_ns = min_iterations(&stream) * estimate_ns(sweep, &stream);
	size_t passes = (size_t)fmax(1, fmin(MAX_PASSES, run_ns / shortest_run_ns));

	sweep->run_ns = run_ns / (double)passes;
	for (size_t pass = 0; pass < passes; pass++) {
		for (size_t i = 0; i < count; i++) {
			size_t done = 1 + result->nr_samples + (pass * count + i) / passes;

			client_progress(&sweep->client, done, "channel: %s, %s",
					design_name(tests[i].design),
					format_size((double)tests->bytes).text);
			samples[i][pass] = measure_once(sweep, tests[i]);
		}
	}
	for (size_t i = 0; i < count; i++)
		*PUSH(result->samples, result->nr_samples) = median_sample(samples[i], passes);
	free(samples);
}

static void plan_size(struct sweep *sweep, const struct request *request, uint64_t bytes)
{
	for (enum design design = 0; design < NR_DESIGNS; design++) {
		size_t rates = design_is_zero_copy(design) ? request->nr_hit_rates : 1;
		uint64_t block = design_is_strided(design) ? request->block : 0;

		if (!(request->designs & 1U << design) || block >= bytes)
			continue;
		for (size_t i = 0; i < rates; i++)
			*PUSH(sweep->tests, sweep->nr_tests) = (struct test_spec){
				.design = design,
				.bytes = bytes,
				.block = block,
				.miss_percent = 100 - request->hit_percents[i],
			};
	}
}

/* Runs the planned tests, dividing the time until @end_ns among their runs. */
static void run_sweep(struct sweep *sweep, int64_t end_ns)
{
	const struct test_spec *tests = sweep->tests;
	size_t runs = 0;
	double planned_ns;

	for_each(test, tests, sweep->nr_tests)
		runs += runs_for(sweep, test);
	planned_ns = (double)sweep->client.request->duration_ns / (double)(COST_RUNS + runs);
	sweep->run_ns = planned_ns;
	sweep->client.nr_steps = 1 + sweep->nr_tests;
	client_progress(&sweep->client, 0, "channel: costs of copying, registration and raw verbs");
	measure_costs(sweep);
	for (size_t first = 0, next = 0; first < sweep->nr_tests; first = next) {
		/*
		 * The estimates are rough, so divide the remaining time again for each size. Every
		 * run still gets at least half of its planned time.
		 */
		double run_ns = fmax(planned_ns / 2,
				     (double)(end_ns - monotonic_ns()) / (double)runs);

		for (; next < sweep->nr_tests && tests[next].bytes == tests[first].bytes; next++)
			runs -= runs_for(sweep, &tests[next]);
		measure_size(sweep, tests + first, next - first, run_ns);
	}
}

struct adapter *measure_designs(const struct request *request, bool overlap,
				struct bench_result *result)
{
	int64_t end_ns = monotonic_ns() + request->duration_ns;
	struct sweep sweep = { .with_overlap = overlap };

	for (uint64_t bytes = request->min_size; bytes < request->max_size; bytes *= SIZE_STEP)
		plan_size(&sweep, request, bytes);
	plan_size(&sweep, request, request->max_size);
	if (!sweep.nr_tests)
		fatal("strided designs need messages larger than a block; raise --max-size or lower --block");

	result->block_bytes = (double)request->block;
	client_open(&sweep.client, request, 1, result);
	run_sweep(&sweep, end_ns);
	client_close(&sweep.client);
	for_each(percent, request->hit_percents, request->nr_hit_rates)
		result_add_crossovers(result, (double)*percent / 100);
	free(sweep.tests);
	return sweep.client.comm.adapter;
}

void command_channel(const struct request *request, struct bench_result *result)
{
	measure_designs(request, true, result);
}
