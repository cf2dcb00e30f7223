// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include "laws-rdma/model/barrier_model.h"
#include "laws-rdma/model/bench_result.h"
#include "laws-rdma/model/regression.h"

#define TRIALS 200

static unsigned short seed[3];

static int reseed(void **state)
{
	memcpy(seed, (unsigned short[]){ 2005, 4, 9 }, sizeof(seed));
	return 0;
}

static double noisy(double value, double spread)
{
	double normal = sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));

	return value * (1 + spread * normal);
}

struct parameters {
	double first, slope, knee, extra_slope, lambda1, lambda2, lambda3;
};

static struct lop_fit fit_synthetic(struct parameters t, size_t count, double spread)
{
	struct lop_point points[MAX_PEERS];

	for (size_t i = 0; i < count; i++) {
		double p = (double)i + 1, past = p > t.knee ? p - t.knee : 0;

		points[i] = (struct lop_point){
			p,
			noisy(t.lambda1 + t.lambda2 / (t.lambda3 + p), spread),
			noisy(50 + 20 / p, spread),
			noisy(t.first + t.slope * (p - 1) + t.extra_slope * past, spread),
		};
	}
	return lop_fit(points, count);
}

static bool within(double value, double wanted, double share)
{
	return fabs(value / wanted - 1) <= share;
}

static const struct parameters with_knee = { 10000, 300, 12, 1500, 200, 600, 0 };
static const struct parameters without_knee = { 10000, 800, 99, 0, 200, 600, 0 };

static void fit_recovers_parameters_from_exact_data(void **state)
{
	struct lop_fit fit = fit_synthetic((struct parameters){ 10000, 300, 12, 1500, 200, 600, 3 },
					   32, 0);

	assert_near(fit.round_trip.knee, 12);
	assert_true(within(fit.round_trip.first, 10000, 1e-6));
	assert_true(within(fit.round_trip.slope, 300, 1e-6));
	assert_true(within(fit.round_trip.extra_slope, 1500, 1e-6));
	assert_near(fit.send.lambda3, 3);
	assert_true(within(fit.send.lambda1, 200, 1e-6) && within(fit.send.lambda2, 600, 1e-6));
	assert_true(within(fit.receive.lambda2, 20, 1e-6) && fit.receive.lambda3 == 0);
	assert_true(fit.round_trip.held_out_error < 1e-6 && fit.latency_error < 1e-6);
	assert_true(fit.round_trip.logp_error > 0.1 && fit.send.logp_error > 0.1);
	assert_true(fit.logp_latency_error > 0.1);
}

static void fit_recovers_parameters_from_noisy_data(void **state)
{
	int good = 0, false_shifts = 0;

	for (int i = 0; i < TRIALS; i++) {
		struct lop_fit fit = fit_synthetic(with_knee, 32, 0.03);
		const struct lop_round_trip *r = &fit.round_trip;

		assert_true(fabs(r->knee - 12) <= 1);
		assert_true(r->error < r->logp_error && fit.send.error < fit.send.logp_error);
		good += within(r->first, 10000, 0.05) && within(r->slope, 300, 0.35) &&
			within(r->extra_slope, 1500, 0.1) && within(fit.send.lambda1, 200, 0.05) &&
			within(fit.send.lambda2, 600, 0.1);
		false_shifts += fit.send.lambda3 != 0;
	}
	print_message("# within bounds: %d of %d\n", good, TRIALS);
	assert_in_range(good, TRIALS * 95 / 100, TRIALS);
	assert_in_range(false_shifts, 0, TRIALS / 100);
}

static void a_line_has_no_knee(void **state)
{
	int knees = 0;

	for (size_t count = LOP_MIN_PEERS; count <= MAX_PEERS; count += 1 + count / 2)
		assert_unknown(fit_synthetic(without_knee, count, 0).round_trip.knee);
	for (int i = 0; i < TRIALS; i++)
		knees += !isnan(fit_synthetic(without_knee, 8 << i % 2, 0.03).round_trip.knee);
	print_message("# false knees: %d in %d\n", knees, TRIALS);
	assert_in_range(knees, 0, TRIALS / 100);
}

static void held_out_error_detects_an_outlying_point(void **state)
{
	const struct lop_point points[] = { { 1, 1, 1, 100 }, { 2, 1, 1, 250 }, { 3, 1, 1, 300 } };

	assert_near(lop_fit(points, 3).round_trip.held_out_error, 0.2);
}

static void both_latencies_follow_their_definitions(void **state)
{
	struct lop_point one = { 1, 300, 0, 5000 }, four = { 4, 200, 0, 7000 };

	assert_near(lop_latency(four, one), 2950);
	assert_near(lop_published_latency(four, one), 2400);
}

static void fit_ignores_clock_cost_and_outliers(void **state)
{
	static struct lop_series series = { .count = 3 };
	double wrs[3][3], trips[3][3];

	for (unsigned int i = 0; i < 3; i++) {
		wrs[i][0] = wrs[i][2] = 100 * (i + 1) + 40;
		trips[i][0] = trips[i][1] = 1000 * (i + 2) + 40;
		wrs[i][1] = trips[i][2] = 1e9;
		series.timings[i] = (struct lop_timings){ i + 1, 3, { wrs[i], wrs[i], trips[i] } };
	}
	lop_series_fit(&series, 40);
	assert_near(series.fit.send.lambda1, 100);
	assert_true(fabs(series.fit.send.lambda2) < 1e-6);
	assert_near(series.fit.round_trip.first, 2000);
	assert_near(median_of((double[]){ 4, 1, 3, 2 }, 4), 2.5);
}

static void barrier_rounds_are_exact_at_powers(void **state)
{
	static const unsigned int cases[][3] = { { 1, 1, 0 },	{ 2, 1, 1 },   { 9, 1, 4 },
						 { 9, 2, 2 },	{ 125, 4, 3 }, { 126, 4, 4 },
						 { 216, 5, 3 }, { 217, 5, 4 }, { 4, 60, 1 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(barrier_rounds(cases[i][0], cases[i][1]), cases[i][2]);
}

/* By symmetry, it is enough to track the distances from which one rank has information. */
static void barrier_reaches_every_rank_and_signals_each_at_most_once(void **state)
{
	for (unsigned int ranks = 2; ranks <= 65; ranks++) {
		for (unsigned int ways = 1; ways <= ranks; ways++) {
			bool heard[65] = { true }, used[65] = { true }, before[65];

			for (unsigned int r = 0; r < barrier_rounds(ranks, ways); r++) {
				struct barrier_round round = barrier_round(ranks, ways, r);

				memcpy(before, heard, sizeof(heard));
				assert_in_range(round.signals, 1, ways);
				for (unsigned int i = 1; i <= round.signals; i++) {
					unsigned int distance = i * round.step % ranks;

					assert_false(used[distance]);
					used[distance] = true;
					for (unsigned int d = 0; d < ranks; d++)
						heard[(d + distance) % ranks] |= before[d];
				}
			}
			assert_null(memchr(heard, false, ranks));
		}
	}
}

static void cheaper_messages_give_a_wider_barrier(void **state)
{
	struct lop_fit nearly_free = fit_synthetic((struct parameters){ 10000, 10, 99, 0, 10 }, 16,
						   0);
	struct lop_fit expensive = fit_synthetic((struct parameters){ 1000, 5000, 99, 0, 10 }, 16,
						 0);
	struct lop_fit saturating = fit_synthetic((struct parameters){ 10000, 10, 3, 9000, 10 }, 16,
						  0);

	assert_int_equal(barrier_best_ways(&nearly_free, 16), 15);
	assert_int_equal(barrier_best_ways(&expensive, 16), 1);
	assert_int_equal(barrier_best_ways(&saturating, 16), 3);
	assert_true(within(barrier_predict_ns(&nearly_free, 16, 1), 4 * 5000, 1e-6));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fit_recovers_parameters_from_exact_data),
		cmocka_unit_test_setup(fit_recovers_parameters_from_noisy_data, reseed),
		cmocka_unit_test_setup(a_line_has_no_knee, reseed),
		cmocka_unit_test(held_out_error_detects_an_outlying_point),
		cmocka_unit_test(both_latencies_follow_their_definitions),
		cmocka_unit_test(fit_ignores_clock_cost_and_outliers),
		cmocka_unit_test(barrier_rounds_are_exact_at_powers),
		cmocka_unit_test(barrier_reaches_every_rank_and_signals_each_at_most_once),
		cmocka_unit_test(cheaper_messages_give_a_wider_barrier),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
