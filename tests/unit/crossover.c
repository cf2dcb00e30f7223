// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include "laws-rdma/model/bench_result.h"

/* UCX's constants, with a round trip of 2.244 us and a 100 Gb/s wire. */
static const struct channel_costs ucx = {
	.latency = 1122,
	.gap = 100,
	.wire = 0.08,
	.copy = 1e9 / (7000 * 0x1p20),
	.reg_fixed = 16000,
	.reg_per_byte = 0.06,
	.chunk = 32768,
};

static double read_against_copy(const struct channel_costs *costs, double hit_rate)
{
	return crossover_between(costs, DESIGN_PIGGYBACK, DESIGN_READ, MODE_LATENCY, hit_rate);
}

static void ucx_constants_give_the_known_crossovers(void **state)
{
	assert_near(round(read_against_copy(&ucx, 1) / 1000), 8);
	assert_near(round(read_against_copy(&ucx, 0.9) / 1000), 21);
	assert_near(round(read_against_copy(&ucx, 0) / 1000), 225);
}

static void zero_copy_never_pays_if_registering_costs_more_than_copying(void **state)
{
	static struct bench_result result;

	result.costs = ucx;
	result.costs.reg_per_byte = 0.2;
	assert_true(isinf(read_against_copy(&result.costs, 0)));
	assert_true(isinf(crossover_predict(&result.costs, MODE_STREAM, 0)));
	assert_string_equal(result_ucx_threshold(&result, 0).text, "inf");
	assert_string_equal(result_ucx_threshold(&result, 1).text, "8236");
	assert_int_equal(crossover_choose(&result.costs, MODE_LATENCY, 0, 1e6), DESIGN_PIPELINE);
}

static void a_stream_hides_copies_that_are_faster_than_the_wire(void **state)
{
	struct channel_costs slow_wire = ucx;

	slow_wire.wire = 1;
	assert_true(isinf(crossover_predict(&slow_wire, MODE_STREAM, 1)));
	assert_true(isfinite(crossover_predict(&slow_wire, MODE_LATENCY, 1)));
	slow_wire.serial = true;
	assert_near(crossover_predict(&slow_wire, MODE_STREAM, 1), ucx.gap / (2 * ucx.copy));
}

static void the_pipeline_follows_its_formula(void **state)
{
	double m = 1e6, k = ucx.chunk, c = ucx.copy, h = ucx.gap;

	assert_near(design_predict_ns(&ucx, DESIGN_PIPELINE, MODE_LATENCY, 1, m),
		    ucx.latency + k * (2 * c + ucx.wire) + 2 * h + (m - k) * (c + h / k));
	assert_unknown(design_predict_ns(&ucx, DESIGN_GATHER, MODE_LATENCY, 1, m));
}

static void above_the_crossover_zero_copy_beats_every_copying_design(void **state)
{
	unsigned short seed[3] = { 1, 2, 3 };
	int crossed = 0;

	for (int i = 0; i < 2000; i++) {
		struct channel_costs c = {
			5000 * erand48(seed), 500 * erand48(seed), erand48(seed), erand48(seed),
			3e4 * erand48(seed),  erand48(seed),	   32768,	  i % 3 == 0
		};
		double hits = erand48(seed), from = crossover_predict(&c, i % 2, hits);
		double bytes = from * (1.001 + 10 * erand48(seed));
		enum design choice = crossover_choose(&c, i % 2, hits, bytes);

		assert_true(crossover_predict(&c, i % 2, 1) <= from);
		if (isinf(from))
			continue;
		crossed++;
		assert_true(design_is_zero_copy(choice));
		assert_false(design_is_zero_copy(crossover_choose(&c, i % 2, hits, from * 0.999)));
		for (enum design copy = DESIGN_BASIC; copy <= DESIGN_PIPELINE; copy++)
			assert_true(design_predict_ns(&c, choice, i % 2, hits, bytes) <=
				    design_predict_ns(&c, copy, i % 2, hits, bytes));
	}
	assert_in_range(crossed, 500, 1900);
}

static void measured_crossover_is_the_last_sign_change(void **state)
{
	const double sizes[] = { 10, 100, 1000, 2000 };

	assert_near(crossover_interpolate(sizes, (double[]){ 1, -1, -3, 1 }, 4), 1750);
	assert_near(crossover_interpolate(sizes, (double[]){ 1, 1, 1, 1 }, 4), 10);
	assert_true(isinf(crossover_interpolate(sizes, (double[]){ -1, 1, 1, -1 }, 4)));
	assert_unknown(crossover_interpolate(sizes, sizes, 0));
}

static void samples_give_worst_loss_bandwidth_share_and_profile(void **state)
{
	static struct sample samples[] = {
		{ DESIGN_PIGGYBACK, 16, 1, { 1200, 150 }, 60, 70, 900 },
		{ DESIGN_WRITE, 16, 1, { 1000, 200 }, 50, 100, 800 },
		{ DESIGN_RAW_WRITE, 16, 1, { 900, 100 } },
		{ DESIGN_PIGGYBACK, 1e6, 1, { 2e5, 2e5 }, 1e5, 1e5, 2e5 },
		{ DESIGN_WRITE, 1e6, 1, { 1e5, 1e5 }, 300, 200, 2000 },
		{ DESIGN_RAW_WRITE, 1e6, 1, { 9e4, 8e4 } },
	};
	static struct bench_result result = { .samples = samples,
					      .nr_samples = ARRAY_SIZE(samples) };
	const struct message_cost *sizes = result.profile.sizes;

	result.costs = ucx;
	result_add_crossovers(&result, 1);
	result_add_crossovers(&result, 0);
	assert_near(result.crossovers[MODE_LATENCY].worst_loss, 0.2);
	assert_near(result.crossovers[MODE_STREAM].worst_loss, 0);
	assert_unknown(result.crossovers[NR_MODES].measured);
	assert_near(result_share_of_raw(&result), 0.8);
	result_add_warnings(&result);
	assert_string_equal(result.warnings.list[0].code, "poor_crossover");

	result_make_profile(&result);
	assert_int_equal(result.profile.nr_sizes, 2);
	assert_true(sizes[0].send == 60 && sizes[0].receive == 70 && sizes[0].lone == 800);
	assert_true(sizes[1].send == 300 && sizes[1].receive == 200 && sizes[1].adapter == 8e4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ucx_constants_give_the_known_crossovers),
		cmocka_unit_test(zero_copy_never_pays_if_registering_costs_more_than_copying),
		cmocka_unit_test(a_stream_hides_copies_that_are_faster_than_the_wire),
		cmocka_unit_test(the_pipeline_follows_its_formula),
		cmocka_unit_test(above_the_crossover_zero_copy_beats_every_copying_design),
		cmocka_unit_test(measured_crossover_is_the_last_sign_change),
		cmocka_unit_test(samples_give_worst_loss_bandwidth_share_and_profile),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
