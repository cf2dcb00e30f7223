// SPDX-License-Identifier: GPL-2.0-only
/* Runs the experiment of "laws try" on simulated servers, whose true effects are known. */
#include "../unit.h"

#include "laws/try/experiment/verdict.h"
#include "laws/try/recipes.h"
#include "offloads/catalogue.h"
#include "offloads/trial.h"
#include "util/parse.h"

#define TRIALS 200
#define DURATION_S 120.0

enum load {
	STEADY,
	RAMP,	/* it doubles during the trial */
	WANDER, /* at random, within a factor of two */
	WAVE,	/* by a factor of two, in step with the pairs */
	STALLS, /* it stops for a moment now and then */
	ENDS,
};

struct server {
	enum load load;
	/* What the change does. 0 is nothing. */
	double benefit, throughput, retransmissions, rtt_s;
	double stalls_after_s; /* the change stops all traffic after this long, if it is not 0 */
	double outage_s;       /* after each switch */
	bool enlarges_packets;

	unsigned short random[3];
	bool is_made;
	double now_s, switched_s, made_s, level, pair_s;
	size_t switches;
};

static double noise(struct server *s, double size)
{
	return exp(size * (erand48(s->random) + erand48(s->random) + erand48(s->random) - 1.5) * 2);
}

static double load_now(struct server *s)
{
	switch (s->load) {
	case RAMP:
		return 1 + s->now_s / DURATION_S;
	case WANDER:
		return s->level = fmin(fmax(s->level * noise(s, 0.1), 1), 2);
	case WAVE:
		return 1.5 + 0.5 * sin(2 * M_PI * s->now_s / s->pair_s);
	case STALLS:
		return erand48(s->random) < 0.05 ? 0 : 1;
	case ENDS:
		return s->made_s > 10 ? 0 : 1;
	default:
		return 1;
	}
}

static bool set(void *data, bool is_made)
{
	struct server *s = data;

	s->is_made = is_made;
	s->switched_s = s->now_s;
	s->switches++;
	return true;
}

/* A byte costs less at a higher load, so a drifting load changes the cost with no change at all. */
static bool observe(void *data, double seconds, struct sums *window)
{
	struct server *s = data;
	double load = load_now(s), made = s->is_made, since_s = s->now_s - s->switched_s;
	bool is_down = (s->switches && since_s < s->outage_s) ||
		       (made && s->stalls_after_s && since_s >= s->stalls_after_s);
	double bytes = is_down ? 0 :
				 1e9 * seconds * load * noise(s, 0.03) * (1 + made * s->throughput);
	double ns = bytes * 2 / sqrt(fmax(load, 1)) * noise(s, 0.05) / (1 + made * s->benefit);

	*window = (struct sums){ {
		[SUM_SECONDS] = seconds,
		[SUM_PAYLOAD] = bytes,
		[SUM_LINK_PAYLOAD] = bytes,
		[SUM_BUSY_NS] = ns,
		[SUM_OVERHEAD_NS] = ns / 2,
		[SUM_SEGMENTS] = bytes / 1448,
		[SUM_RETRANSMITTED] = bytes / 1448 * (0.001 + made * s->retransmissions) *
				      noise(s, 0.3),
		[SUM_RTT_S] = (0.002 + made * s->rtt_s) * noise(s, 0.2),
		[SUM_RTTS] = 1,
	} };
	s->now_s += seconds;
	s->made_s += made * seconds;
	return true;
}

static struct experiment experiment;
static struct trial_verdict verdict;

static struct server run(struct server s, unsigned int seed)
{
	struct schedule schedule = schedule_make(DURATION_S, s.outage_s > 0, seed);

	s.random[2] = (unsigned short)(seed * 40503);
	s.random[1] = (unsigned short)seed;
	schedule.rtt_slack_s = s.enlarges_packets ? DELAYED_ACK_S : 0;
	s.level = 1.4;
	s.pair_s = 2 * schedule.window_s * (double)schedule.nr_windows;
	experiment_run(&experiment, schedule, &(struct subject){ set, observe, &s });
	trial_verdict_make(&verdict, &experiment, "it");
	return s;
}

static void test_quantiles_match_the_tables(void **state)
{
	static const double known[][3] = {
		{ 0.95, 1, 12.706 },  { 0.95, 2, 4.303 }, { 0.95, 7, 2.365 },
		{ 0.95, 29, 2.045 },  { 0.99, 4, 4.604 }, { 0.998, 3, 10.215 },
		{ 0.998, 20, 3.552 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		assert_true(fabs(student_quantile(known[i][0], (size_t)known[i][1]) - known[i][2]) <
			    0.001);
	assert_unknown(student_quantile(0.95, 0));
}

static void test_a_schedule_is_balanced_and_random_and_lasts_as_asked(void **state)
{
	static const double durations[] = { 2, 30, 120, 86400 };
	size_t firsts[8] = {};

	for_each(seconds, durations, ARRAY_SIZE(durations)) {
		struct schedule s = schedule_make(*seconds, false, 1);
		size_t count = 0;

		for_each(first, s.change_first, s.nr_pairs)
			count += *first;
		assert_int_equal(2 * count, s.nr_pairs);
		assert_near(s.window_s * (double)(s.nr_windows * (2 * s.nr_pairs + 1)), *seconds);
		assert_true(s.window_s <= 1);
	}
	for (unsigned int seed = 0; seed < 1000; seed++)
		for (size_t i = 0; i < ARRAY_SIZE(firsts); i++)
			firsts[i] += schedule_make(3600, true, seed).change_first[i];
	for_each(count, firsts, ARRAY_SIZE(firsts))
		assert_in_range(*count, 440, 560);
}

static void test_the_plan_counts_the_switches(void **state)
{
	for (unsigned int seed = 0; seed < 20; seed++) {
		struct server s = run((struct server){ STEADY }, seed);

		assert_int_equal(s.switches + s.is_made, schedule_switches(&experiment.schedule));
	}
}

/* With 200 trials, an interval that covers 95% misses over 18 times with a chance of 0.6%. */
static void test_the_interval_covers_the_truth_however_the_load_drifts(void **state)
{
	for (enum load load = STEADY; load <= WAVE; load++) {
		size_t misses = 0;
		double sum = 0;

		for (unsigned int seed = 0; seed < TRIALS; seed++) {
			run((struct server){ load, .benefit = 0.3 }, seed);
			assert_int_equal(verdict.outcome, OUTCOME_BETTER);
			misses += verdict.benefit_range.low > 0.3 ||
				  verdict.benefit_range.high < 0.3;
			sum += verdict.benefit;
		}
		assert_in_range(misses, 0, 18);
		assert_true(fabs(sum / TRIALS - 0.3) < 0.01);
	}
}

static void test_a_change_that_does_nothing_is_seldom_said_to_do_something(void **state)
{
	for (enum load load = STEADY; load <= STALLS; load++) {
		size_t claims = 0, stops = 0;

		for (unsigned int seed = 0; seed < TRIALS; seed++) {
			run((struct server){ load }, seed);
			claims += verdict.outcome != OUTCOME_INCONCLUSIVE;
			stops += experiment.ending != ENDING_COMPLETE;
		}
		assert_in_range(claims, 0, load == STALLS ? TRIALS / 10 : TRIALS / 40);
		assert_in_range(stops, 0, load == STALLS ? TRIALS / 4 : TRIALS / 50);
	}
}

static void expect_stop(struct server server, const char *reason, double usual_made_s)
{
	double made_s[TRIALS / 4];

	for (unsigned int seed = 0; seed < ARRAY_SIZE(made_s); seed++) {
		made_s[seed] = run(server, seed).made_s;

		assert_int_equal(verdict.outcome, OUTCOME_WORSE);
		assert_string_equal(verdict.reason, reason);
		assert_int_not_equal(experiment.ending, ENDING_COMPLETE);
	}
	assert_true(median_of(made_s, ARRAY_SIZE(made_s)) <= usual_made_s);
}

/* Each of these changes also saves CPU time, which must not outweigh the harm. */
static void test_a_collapse_is_undone_within_one_window(void **state)
{
	expect_stop((struct server){ WANDER, 0.5, .throughput = -0.9 }, "throughput", 1.5);
	expect_stop((struct server){ WANDER, 0.5, .retransmissions = 0.3 }, "retransmissions", 1.5);
	expect_stop((struct server){ WANDER, 0.5, .rtt_s = 0.1 }, "rtt", 1.5);
	expect_stop((struct server){ WANDER, 0.5, .stalls_after_s = 2 }, "throughput", 6);
}

/* A whole trial has the change for 58 s. */
static void test_milder_harm_stops_the_trial_in_its_first_half(void **state)
{
	expect_stop((struct server){ STEADY, 0.5, .throughput = -0.2 }, "throughput", 29);
	expect_stop((struct server){ WANDER, 0.5, .retransmissions = 0.02 }, "retransmissions", 29);
	expect_stop((struct server){ WANDER, 0.5, .rtt_s = 0.005 }, "rtt", 29);
	expect_stop((struct server){ STEADY, -0.3 }, "cost", 29);
}

static void test_more_throughput_is_better_even_at_a_higher_cost(void **state)
{
	run((struct server){ STEADY, -0.2, .throughput = 0.5 }, 1);
	assert_int_equal(experiment.ending, ENDING_COMPLETE);
	assert_int_equal(verdict.outcome, OUTCOME_BETTER);
	assert_true(verdict.benefit_range.high < 0);
}

static void test_delayed_acks_are_reported_but_are_not_harm(void **state)
{
	run((struct server){ STEADY, 0.5, .rtt_s = 0.02, .enlarges_packets = true }, 1);
	assert_int_equal(verdict.outcome, OUTCOME_BETTER);
	assert_non_null(strstr(verdict.text.text, "However, the round-trip time rose"));
	expect_stop((struct server){ STEADY, 0.5, .rtt_s = 0.2, .enlarges_packets = true }, "rtt",
		    1.5);
}

static void test_a_load_that_ends_is_not_blamed_on_the_change(void **state)
{
	run((struct server){ ENDS }, 1);
	assert_int_equal(verdict.outcome, OUTCOME_INCONCLUSIVE);
	assert_string_equal(verdict.reason, "no_recovery");
	assert_false(experiment.is_made);
}

static void test_the_outage_of_a_link_reset_is_left_out(void **state)
{
	run((struct server){ STEADY, 0.3, .outage_s = 4 }, 1);
	assert_int_equal(experiment.ending, ENDING_COMPLETE);
	assert_true(fabs(verdict.benefit - 0.3) < 0.05);
	assert_true(fabs(verdict.effects[METRIC_THROUGHPUT].after / 1e9 - 1) < 0.03);
}

static void test_each_change_has_a_recipe_or_a_reason(void **state)
{
	for (const struct offload_rule *rule = catalogue; rule->name; rule++) {
		struct error error;

		if (is_one_of(rule->name, LIVE_TRIAL_NAMES)) {
			assert_int_equal(recipe_check(rule, &error), STATUS_OK);
			continue;
		}
		assert_int_equal(recipe_check(rule, &error), STATUS_USAGE);
		assert_non_null(strstr(error.message, ", because "));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_quantiles_match_the_tables),
		cmocka_unit_test(test_a_schedule_is_balanced_and_random_and_lasts_as_asked),
		cmocka_unit_test(test_the_plan_counts_the_switches),
		cmocka_unit_test(test_the_interval_covers_the_truth_however_the_load_drifts),
		cmocka_unit_test(test_a_change_that_does_nothing_is_seldom_said_to_do_something),
		cmocka_unit_test(test_a_collapse_is_undone_within_one_window),
		cmocka_unit_test(test_milder_harm_stops_the_trial_in_its_first_half),
		cmocka_unit_test(test_more_throughput_is_better_even_at_a_higher_cost),
		cmocka_unit_test(test_delayed_acks_are_reported_but_are_not_harm),
		cmocka_unit_test(test_a_load_that_ends_is_not_blamed_on_the_change),
		cmocka_unit_test(test_the_outage_of_a_link_reset_is_left_out),
		cmocka_unit_test(test_each_change_has_a_recipe_or_a_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
