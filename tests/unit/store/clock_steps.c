// SPDX-License-Identifier: GPL-2.0-only
/* Tests --from and --to on recordings whose clock is stepped at random. */
#include "source/replay.h"

#include "numbered.h"

#define INTERVALS 400
#define STEP_S (STEP_NS / NS_PER_S)

static int64_t clock_s[INTERVALS + 1]; /* at each snapshot, in Unix seconds */

static void record_with_steps(void)
{
	struct recorder r = { "day", .max_bytes = INT64_MAX };
	struct snapshot previous = {};
	int64_t offset_s = 0;

	unlink("day");
	for (int number = 0; number <= INTERVALS; number++) {
		struct snapshot now = numbered(number, 0);

		if (lrand48() % 70 == 0)
			offset_s += (lrand48() % 3 ? -1 : 1) * (60 + lrand48() % 5000);
		now.wall_ns += offset_s * NS_PER_S;
		clock_s[number] = (int64_t)(now.wall_ns / NS_PER_S);
		assert_ok(recorder_add(&r, number ? &previous : NULL, &now, &error));
		sqlite3_exec(r.db, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
		previous = now;
	}
	recorder_close(&r);
}

/* Joined intervals must cover exactly the wanted ones too. */
static void expect_range(const char *from, const char *to, const bool *wanted, int64_t period_ns)
{
	struct source_config config = { .path = "day", from, to, period_ns };
	bool got[INTERVALS + 1] = {};
	struct source source;
	struct scope scope = {};

	assert_ok(source_open(&source, config, &scope, &error));
	while (!source_next(&source, &error) && !source.ended)
		for (uint64_t n = source.start.watched_ns + 1; n <= source.end.watched_ns; n++)
			got[n] = true;
	assert_memory_equal(got, wanted, sizeof(got));
	source_close(&source);
}

static void test_times_of_the_clock_select_every_interval_that_had_them(void **state)
{
	for (int seed = 1; seed <= 8; seed++) {
		srand48(seed);
		record_with_steps();
		for (int round = 0; round < 6; round++) {
			int64_t from = clock_s[lrand48() % INTERVALS] - lrand48() % 300;
			int64_t to = round % 3 ? from + lrand48() % 3000 : 2 * from;
			bool wanted[INTERVALS + 1] = {};

			for (int n = 1; n <= INTERVALS; n++)
				wanted[n] = clock_s[n] - STEP_S / 2 >= from &&
					    clock_s[n] - STEP_S / 2 <= to;
			expect_range(format_text("@%lld", (long long)from).text,
				     format_text("@%lld", (long long)to).text, wanted,
				     round % 2 ? 7 * STEP_NS : 0);
		}
	}
}

static void test_relative_limits_count_elapsed_time(void **state)
{
	for (int seed = 1; seed <= 8; seed++) {
		long head, tail;
		bool wanted[INTERVALS + 1] = {};

		srand48(seed);
		record_with_steps();
		head = 1 + lrand48() % (INTERVALS / 2);
		tail = 1 + lrand48() % (INTERVALS / 3);
		for (int n = 1; n <= INTERVALS; n++)
			wanted[n] = n > head && n <= INTERVALS - tail;
		expect_range(format_text("+%llds", (long long)(head * STEP_S)).text,
			     format_text("-%llds", (long long)(tail * STEP_S)).text, wanted, 0);
	}
}

static void test_stepping_back_passes_every_interval(void **state)
{
	struct source source;
	struct scope scope = {};

	srand48(1);
	record_with_steps();
	assert_ok(source_open(&source, (struct source_config){ .path = "day" }, &scope, &error));
	for (int n = 1; n <= 200; n++)
		assert_ok(source_next(&source, &error));
	for (int n = 199; n >= 0; n--) {
		assert_ok(replay_previous(&source, &error));
		assert_int_equal(source.end.watched_ns, n ?: 1);
	}
	source_close(&source);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FOLDER_TEST(test_times_of_the_clock_select_every_interval_that_had_them),
		FOLDER_TEST(test_relative_limits_count_elapsed_time),
		FOLDER_TEST(test_stepping_back_passes_every_interval),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
