// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include "advice/sweep_warnings.h"

static struct ratios ratios(double gamma, double sigma, double alpha, double beta, double share)
{
	return (struct ratios){ gamma, sigma, alpha, beta, share };
}

static double benefit_at(struct ratios r, double gamma)
{
	r.gamma = gamma;
	return laws_predict(r).benefit;
}

static void expect_peak(struct ratios r, double benefit, double gamma)
{
	assert_near(laws_peak_benefit(r), benefit);
	assert_near(laws_peak_gamma(r), gamma);
	assert_near(benefit_at(r, gamma), benefit);
}

static void a_balanced_host_at_most_doubles(void **state)
{
	expect_peak(ratios(0, 1, 0, 1, 1), 1, 1);
	expect_peak(ratios(0, 1, 1, 1, 1), 1, 1);
	assert_near(laws_predict(ratios(4, 1, 1, 1, 1)).benefit, 0.25);
}

static void a_lagging_nic_gains_less_and_can_harm(void **state)
{
	struct ratios r = ratios(0, 1, 2, 1, 1);

	expect_peak(r, 0.5, 2);
	assert_near(benefit_at(r, 1), 0);
	assert_near(benefit_at(r, 0), -0.5);
	assert_int_equal(laws_predict(r).after, LIMIT_NIC);
}

static void less_work_on_the_nic_makes_up_for_lag(void **state)
{
	expect_peak(ratios(0, 1, 2, 0.5, 1), 1, 1);
}

static void a_fast_link_gains_much_for_a_narrow_band(void **state)
{
	struct range band = laws_gamma_band(ratios(0, 0.1, 0, 1, 1), 5);

	expect_peak(ratios(0, 0.1, 0, 1, 1), 10, 0.1);
	assert_near(band.low, 0);
	assert_near(band.high, 0.2);
	assert_true(isinf(laws_peak_benefit(ratios(0, 0, 0, 1, 1))));
}

static void a_slow_link_gains_almost_nothing(void **state)
{
	struct ratios r = ratios(0, 10, 1, 1, 1);

	for (int gamma = 0; gamma <= 9; gamma++)
		assert_near(benefit_at(r, gamma), 0);
	expect_peak(r, 0.1, 10);
	assert_near(laws_gamma_band(r, 0.1).low, 10);
	assert_unknown(laws_gamma_band(r, 0.11).low);
	assert_int_equal(laws_predict(r).before, LIMIT_NETWORK);
}

static void half_an_offload_gains_half(void **state)
{
	expect_peak(ratios(0, 1, 1, 1, 0.5), 0.5, 0.5);
}

static void unknown_in_is_unknown_out(void **state)
{
	assert_unknown(laws_predict(ratios(1, NAN, 1, 1, 1)).benefit);
	assert_unknown(laws_predict(ratios(NAN, 1, 1, 1, 1)).benefit);
	assert_unknown(laws_predict(ratios(1, 1, NAN, 1, 1)).benefit);
	assert_unknown(laws_benefit_bounds(ratios(NAN, 1, 1, 1, 1)).low);
	assert_int_equal(laws_predict(ratios(1, NAN, 1, 1, 1)).before, LIMIT_UNKNOWN);
}

/* The definition, in bytes and seconds and with no ratios. */
struct machine {
	double a, o, bandwidth, alpha, beta, share;
};

static double rate_before(struct machine m)
{
	return fmin(m.bandwidth, 1 / (m.a + m.o));
}

static double rate_after(struct machine m)
{
	return fmin(fmin(m.bandwidth, 1 / (m.a + (1 - m.share) * m.o)),
		    1 / (m.share * m.alpha * m.beta * m.o));
}

static double defined_benefit(struct machine m, double gamma)
{
	m.a = gamma * m.o;
	return rate_after(m) / rate_before(m) - 1;
}

static void check_machine(struct machine m, double other_gamma, double wanted)
{
	struct ratios r = ratios(m.a / m.o, 1 / m.o / m.bandwidth, m.alpha, m.beta, m.share);
	struct laws_result result = laws_predict(r);
	struct range band = laws_gamma_band(r, wanted), bounds = laws_benefit_bounds(r);
	double other = defined_benefit(m, other_gamma);

	assert_near(result.benefit, defined_benefit(m, r.gamma));
	assert_int_equal(result.before == LIMIT_NETWORK, rate_before(m) == m.bandwidth);
	assert_int_equal(result.after == LIMIT_NETWORK, rate_after(m) == m.bandwidth);
	assert_int_equal(result.after == LIMIT_HOST,
			 rate_after(m) == 1 / (m.a + (1 - m.share) * m.o));
	assert_true(bounds.low <= result.benefit && result.benefit <= bounds.high);

	assert_near(defined_benefit(m, laws_peak_gamma(r)), laws_peak_benefit(r));
	assert_true(other <= laws_peak_benefit(r) + 1e-9);
	assert_int_equal(other >= wanted, band.low <= other_gamma && other_gamma <= band.high);

	m.alpha = laws_break_even_alpha(r);
	assert_near(defined_benefit(m, r.gamma), 0);
	m.alpha *= 1.01;
	assert_true(defined_benefit(m, r.gamma) < 0);
}

static void the_ratios_agree_with_the_definition(void **state)
{
	unsigned short seed[3] = { 2003, 8, 25 };

	for (int i = 0; i < 100000; i++) {
		double draw[8];

		for (size_t j = 0; j < ARRAY_SIZE(draw); j++)
			draw[j] = pow(10, 4 * erand48(seed) - 2);
		check_machine((struct machine){ draw[0] * 1e-9, draw[1] * 1e-9, draw[2] * 1e9,
						draw[3], draw[4] / 100, i % 3 ? erand48(seed) : 1 },
			      draw[5], draw[6] / 20);
	}
}

static void a_sweep_is_sorted_and_has_its_landmarks(void **state)
{
	struct warnings warnings = {};
	struct sweep sweep;
	int notes = 0;

	sweep_make(&sweep, ratios(1.8, 1.5, 3, 1, 1), 0.1, SWEEP_GAMMA);
	for (size_t i = 0; i < sweep.nr_points; i++) {
		const struct sweep_point *point = &sweep.points[i];

		assert_true(!i || point->value > point[-1].value);
		assert_near(point->result.benefit, benefit_at(sweep.ratios, point->value));
		notes += !!point->note;
	}
	assert_int_equal(notes, 2);
	warn_about_sweep(&warnings, &sweep);
	assert_string_equal(warnings.list[0].code, "slower");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_balanced_host_at_most_doubles),
		cmocka_unit_test(a_lagging_nic_gains_less_and_can_harm),
		cmocka_unit_test(less_work_on_the_nic_makes_up_for_lag),
		cmocka_unit_test(a_fast_link_gains_much_for_a_narrow_band),
		cmocka_unit_test(a_slow_link_gains_almost_nothing),
		cmocka_unit_test(half_an_offload_gains_half),
		cmocka_unit_test(unknown_in_is_unknown_out),
		cmocka_unit_test(the_ratios_agree_with_the_definition),
		cmocka_unit_test(a_sweep_is_sorted_and_has_its_landmarks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
