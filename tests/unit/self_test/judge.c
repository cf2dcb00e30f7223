// SPDX-License-Identifier: GPL-2.0-only
/* Judges made-up rounds, to show when each check of the self-test passes, fails or cannot tell. */
#include "laws/doctor/self_test/self_test.h"
#include "util/json.h"
#include "../unit.h"

#define ROUNDS 40
#define TRIP_NS 5000
#define STATED_NS 400

static unsigned int cpus[] = { 3, 1, 5, 7 };
static struct test_plan plan;
static struct round rounds[ROUNDS];
static struct judgement j;

static void set_cost(struct timing *timing, double measured_ns)
{
	timing->watched.round_trip_ns = TRIP_NS + measured_ns;
}

static int healthy_host(void **state)
{
	plan = (struct test_plan){ cpus, ARRAY_SIZE(cpus), .nr_online = 8 };
	for_each(round, rounds, ROUNDS) {
		*round = (struct round){ .tally.has_row = true,
					 .pause_ns = 3e5,
					 .usual_pause_ns = 1e5 };
		for (enum byte_kind i = 0; i < NR_BYTE_KINDS; i++)
			round->tally.moved[i] = round->tally.counted[i] = round->tally.local[i] =
				1000;
		for_each(timing, round->timings, NR_LOAD_SIZES) {
			timing->before = timing->after = timing->watched =
				(struct slice){ TRIP_NS, 9999, 4 };
			timing->stated_ns = STATED_NS;
			set_cost(timing, STATED_NS);
		}
	}
	return 0;
}

static void judge(void)
{
	judge_rounds(&j, &plan, rounds, ROUNDS);
}

#define assert_check(which, wanted, wanted_code)                            \
	do {                                                                \
		assert_int_equal((which).check.outcome, wanted);            \
		assert_string_equal((which).check.code ?: "", wanted_code); \
	} while (0)

static void a_healthy_host_passes(void **state)
{
	judge();
	assert_int_equal(j.outcome, TEST_PASSED);
	assert_int_equal(j.bytes.counted, ROUNDS * 4000);
	assert_near(j.costs[MANY_CPUS].measured_ns.low, STATED_NS);
	assert_near(j.pause.added_ns.value, 2e5);
}

static void one_wrong_byte_fails(void **state)
{
	for (enum byte_kind i = 0; i < NR_BYTE_KINDS; i++) {
		uint64_t *counts[] = { &rounds[17].tally.counted[i], &rounds[39].tally.local[i] };

		for (size_t k = 0; k < 4; k++) {
			healthy_host(state);
			*counts[k / 2] = k % 2 ? 999 : 1001;
			judge();
			assert_check(j.bytes, TEST_FAILED, "bytes_wrong");
			assert_int_equal(j.outcome, TEST_FAILED);
		}
	}
}

static void errors_in_bytes_do_not_cancel_out(void **state)
{
	rounds[0].tally.counted[TCP_SENT]--;
	rounds[0].tally.lost_events = true;
	rounds[1].tally.counted[TCP_SENT]++;
	judge();
	assert_check(j.bytes, TEST_FAILED, "bytes_lost");
}

static void a_process_without_a_row_is_not_judged(void **state)
{
	for_each(round, rounds, ROUNDS) {
		round->tally.has_row = false;
		round->tally.counted[TCP_SENT] = 0;
		round->timings[ONE_CPU].stated_ns = NAN;
	}
	judge();
	assert_check(j.bytes, TEST_INCONCLUSIVE, "no_row");
	assert_check(j.costs[ONE_CPU], TEST_INCONCLUSIVE, "no_row");
	assert_check(j.time, TEST_PASSED, "");
}

static void time_fails_only_if_most_windows_are_wrong(void **state)
{
	rounds[5].tally = (struct tally){ .time_error = 0.3, .worst_cpu = 6 };
	judge();
	assert_check(j.time, TEST_INCONCLUSIVE, "noisy");
	for_each(round, rounds, ROUNDS)
		round->tally.time_error += 0.0011;
	judge();
	assert_check(j.time, TEST_FAILED, "time_wrong");
	assert_non_null(strstr(j.time.check.message, "CPU 6"));

	healthy_host(state);
	for_each(round, rounds, ROUNDS)
		round->tally.busy_error = 0.03;
	judge();
	assert_check(j.time, TEST_FAILED, "time_wrong");
}

static void the_stated_cost_must_be_within_a_fifth(void **state)
{
	static const struct {
		double measured_ns;
		enum test_outcome outcome;
		const char *code;
	} cases[] = {
		{ 0, TEST_FAILED, "cost_overstated" },
		{ 330, TEST_FAILED, "cost_overstated" },
		{ 335, TEST_PASSED, "" },
		{ 499, TEST_PASSED, "" },
		{ 501, TEST_FAILED, "cost_understated" },
		{ 800, TEST_FAILED, "cost_understated" },
	};

	for_each(c, cases, ARRAY_SIZE(cases)) {
		for_each(round, rounds, ROUNDS)
			set_cost(&round->timings[MANY_CPUS], c->measured_ns);
		judge();
		assert_check(j.costs[MANY_CPUS], c->outcome, c->code);
		assert_check(j.costs[ONE_CPU], TEST_PASSED, "");
	}
	assert_non_null(strstr(j.costs[MANY_CPUS].check.cure, "--budget 0.5."));
	assert_non_null(strstr(j.costs[MANY_CPUS].check.cure, "about 8%"));
}

static void a_stated_cost_of_nothing_fails(void **state)
{
	for_each(round, rounds, ROUNDS)
		round->timings[ONE_CPU].stated_ns = 0;
	judge();
	assert_check(j.costs[ONE_CPU], TEST_FAILED, "cost_understated");
}

static void drift_and_outliers_do_not_move_the_cost(void **state)
{
	for (size_t i = 0; i < ROUNDS; i++) {
		rounds[i].timings[ONE_CPU].before.round_trip_ns -= 600;
		rounds[i].timings[ONE_CPU].after.round_trip_ns += i % 8 ? 600 : 1e6;
	}
	judge();
	assert_check(j.costs[ONE_CPU], TEST_PASSED, "");
	assert_near(j.costs[ONE_CPU].measured_ns.value, STATED_NS);
}

/* Just beyond a limit, a 99% interval may give the wrong answer once in 200 times. */
static void noise_rarely_gives_a_wrong_answer(void **state)
{
	unsigned short seed[3] = { 1, 2, 3 };
	size_t wrong_passes = 0, wrong_failures = 0, undecided = 0;

	for (int trial = 0; trial < 500; trial++) {
		double noise = pow(10, 1 + trial % 4);

		for_each(round, rounds, ROUNDS) {
			set_cost(&round->timings[ONE_CPU], 499 + noise * (erand48(seed) - 0.5));
			set_cost(&round->timings[MANY_CPUS], 501 + noise * (erand48(seed) - 0.5));
		}
		judge();
		wrong_failures += j.costs[ONE_CPU].check.outcome == TEST_FAILED;
		wrong_passes += j.costs[MANY_CPUS].check.outcome == TEST_PASSED;
		undecided += j.outcome == TEST_INCONCLUSIVE;
	}
	assert_in_range(wrong_passes + wrong_failures, 0, 5);
	assert_in_range(undecided, 400, 500);
}

static void a_pause_fails_only_if_windows_cause_it(void **state)
{
	rounds[0].pause_ns = 4e7;
	judge();
	assert_check(j.pause, TEST_INCONCLUSIVE, "noisy");
	assert_near(j.pause.longest_ns, 4e7);
	for_each(round, rounds, ROUNDS)
		round->pause_ns = 4e7;
	judge();
	assert_check(j.pause, TEST_FAILED, "long_pause");
	for_each(round, rounds, ROUNDS)
		round->usual_pause_ns = 4e7;
	judge();
	assert_check(j.pause, TEST_INCONCLUSIVE, "noisy");
}

static void a_cpu_quota_is_not_blamed_on_windows(void **state)
{
	for_each(round, rounds, ROUNDS)
		round->throttled = true;
	judge();
	assert_check(j.pause, TEST_PASSED, "");
	for_each(round, rounds, ROUNDS)
		round->pause_ns = 9e7;
	judge();
	assert_check(j.pause, TEST_INCONCLUSIVE, "crowded");
	for_each(round, rounds, ROUNDS - 3)
		round->throttled = false;
	judge();
	assert_check(j.pause, TEST_FAILED, "long_pause");
}

static void rounds_beside_another_client_are_left_out(void **state)
{
	for (size_t i = MIN_ROUNDS; i < ROUNDS; i++) {
		rounds[i].shared = true;
		set_cost(&rounds[i].timings[ONE_CPU], 0);
	}
	judge();
	assert_int_equal(j.outcome, TEST_PASSED);
	assert_int_equal(j.costs[ONE_CPU].check.rounds, MIN_ROUNDS);

	rounds[0].tally = (struct tally){ .interrupted = true, .moved = { 1 } };
	judge();
	assert_check(j.bytes, TEST_PASSED, "");
	assert_check(j.costs[ONE_CPU], TEST_INCONCLUSIVE, "other_client");
	assert_check(j.pause, TEST_INCONCLUSIVE, "other_client");
}

static void cpus_that_take_turns_are_not_many(void **state)
{
	for_each(round, rounds, ROUNDS) {
		round->timings[MANY_CPUS].watched.cpus = 1.1;
		round->timings[ONE_CPU].after.round_trip_ns = NAN;
	}
	judge();
	assert_check(j.costs[MANY_CPUS], TEST_INCONCLUSIVE, "crowded");
	assert_check(j.costs[ONE_CPU], TEST_INCONCLUSIVE, "crowded");
}

static void one_cpu_is_enough_only_if_the_host_has_no_more(void **state)
{
	plan.nr_cpus = 1;
	judge();
	assert_check(j.costs[MANY_CPUS], TEST_INCONCLUSIVE, "one_cpu");
	plan.nr_online = 1;
	judge();
	assert_check(j.costs[MANY_CPUS], TEST_SKIPPED, "");
	assert_int_equal(j.outcome, TEST_PASSED);
}

static struct json_object *at(struct json_object *root, const char *path)
{
	struct json_object *found = NULL;

	assert_int_equal(json_pointer_get(root, path, &found), 0);
	return found;
}

static void without_rounds_nothing_passes_and_nothing_is_zero(void **state)
{
	struct self_test test = { plan, true };
	struct json_object *root = document_new(NULL);
	struct error error;

	judge_rounds(&test.judgement, &plan, NULL, 0);
	assert_check(test.judgement.bytes, TEST_INCONCLUSIVE, "too_few_rounds");
	assert_check(test.judgement.time, TEST_INCONCLUSIVE, "too_few_rounds");
	assert_check(test.judgement.costs[ONE_CPU], TEST_INCONCLUSIVE, "too_few_rounds");
	assert_check(test.judgement.pause, TEST_INCONCLUSIVE, "too_few_rounds");
	assert_int_equal(self_test_status(&test, &error), STATUS_INCONCLUSIVE);
	self_test_add_json(root, &test);
	assert_null(at(root, "/self_test/bytes/counted_bytes"));
	assert_null(at(root, "/self_test/time/error"));
	assert_null(at(root, "/self_test/cost_many/ratio"));
	assert_null(at(root, "/self_test/pause/longest_ns"));
	json_object_put(root);
}

static void a_failure_outranks_doubt_and_comes_first(void **state)
{
	struct self_test test = { plan, true, 9, ROUNDS };
	char text[8192] = "", *failure, *doubt;
	FILE *out = must(fmemopen(text, sizeof(text), "w"));
	struct error error;

	for_each(round, rounds, ROUNDS)
		round->shared = true;
	rounds[3].tally.counted[UDP_RECEIVED] = 7;
	judge_rounds(&test.judgement, &plan, rounds, ROUNDS);
	assert_int_equal(self_test_status(&test, &error), STATUS_FAILED);
	self_test_print_text(out, &test, (struct style){});
	fclose(out);
	failure = strstr(text, "About bytes (bytes_wrong):");
	doubt = strstr(text, "About cost_one, cost_many, pause (other_client):");
	assert_true(failure && doubt && failure < doubt);
	assert_non_null(strstr(text, "\nThe self-test failed.\n"));
}

static void times_can_be_read_in_any_locale(void **state)
{
	judge();
	assert_non_null(
		strstr(j.costs[ONE_CPU].check.message, "400 ns (400 ns) to a round trip of 5 us"));
}

/* The ranks are those of the published tables for the sign test. */
static void the_interval_has_the_ranks_of_the_sign_test(void **state)
{
	static const size_t ranks[][2] = { { 8, 1 },  { 11, 1 },  { 12, 2 },
					   { 20, 4 }, { 40, 12 }, { 100, 37 } };
	double values[100];

	for (size_t i = 0; i < ARRAY_SIZE(ranks); i++) {
		size_t count = ranks[i][0];
		struct median median;

		for (size_t k = 0; k < count; k++)
			values[k] = (double)(count - k);
		median = median_with_interval(values, count);
		assert_near(median.low, (double)ranks[i][1]);
		assert_near(median.high, (double)(count + 1 - ranks[i][1]));
	}
	assert_unknown(median_with_interval(values, MIN_ROUNDS - 1).low);
}

#define TEST(name) cmocka_unit_test_setup(name, healthy_host)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_healthy_host_passes),
		TEST(one_wrong_byte_fails),
		TEST(errors_in_bytes_do_not_cancel_out),
		TEST(a_process_without_a_row_is_not_judged),
		TEST(time_fails_only_if_most_windows_are_wrong),
		TEST(the_stated_cost_must_be_within_a_fifth),
		TEST(a_stated_cost_of_nothing_fails),
		TEST(drift_and_outliers_do_not_move_the_cost),
		TEST(noise_rarely_gives_a_wrong_answer),
		TEST(a_pause_fails_only_if_windows_cause_it),
		TEST(a_cpu_quota_is_not_blamed_on_windows),
		TEST(rounds_beside_another_client_are_left_out),
		TEST(cpus_that_take_turns_are_not_many),
		TEST(one_cpu_is_enough_only_if_the_host_has_no_more),
		TEST(without_rounds_nothing_passes_and_nothing_is_zero),
		TEST(a_failure_outranks_doubt_and_comes_first),
		TEST(times_can_be_read_in_any_locale),
		TEST(the_interval_has_the_ranks_of_the_sign_test),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
