// SPDX-License-Identifier: GPL-2.0-only
/* Tests the reports that result from scaling and joining a budget's windows. */
#include "unit.h"

#include "advice/evaluation.h"
#include "snapshot/window_series.h"
#include "snapshot/scale.h"
#include "readings.h"
#include "store/fields.h"

static const struct cpu_list every_cpu;
static const struct what_if ideal = { NAN, NAN, NAN, NAN, NAN };

static struct snapshot module, first, last;
static struct window_series series;
static struct evaluation evaluation;

static int set_up(void **state)
{
	module = first_reading();
	window_series_add(&series, &module, &module);
	window_series_read(&series, &first);
	return 0;
}

static int tear_down(void **state)
{
	evaluation_free(&evaluation);
	window_series_free(&series);
	snapshot_free(&module);
	snapshot_free(&first);
	snapshot_free(&last);
	return 0;
}

/* Adds a gap that holds @weight times the window's work, then a window of one second. */
static void window(uint64_t gap_s, double weight, const char *cgroup, uint64_t a_ms, uint64_t o_ms)
{
	struct snapshot start, end;

	module.time_ns += gap_s * NS_PER_S;
	module.links_time_ns += gap_s * NS_PER_S;
	module.links->flow.tx_bytes += 123456789;
	begin_watch(&module);
	snapshot_copy(&start, &module);
	serve(&module, cgroup, a_ms * MS, o_ms * MS);
	pass(&module, NS_PER_S);
	snapshot_copy(&end, &module);
	scale_to_cover_gap(&start, &end, gap_s * NS_PER_S, weight);
	window_series_add(&series, &start, &end);
	snapshot_free(&start);
	snapshot_free(&end);
	snapshot_free(&last);
	window_series_read(&series, &last);
	assert_true(snapshot_is_valid(&last));
}

static const struct report *report_since(const struct snapshot *start, const char *cgroup)
{
	static struct query query = { &every_cpu, &ideal };

	query.scope.cgroup = (char *)cgroup;
	evaluation_make(&evaluation, start, &last, &query, NULL);
	return evaluation.report;
}

#define assert_close(value, wanted) assert_near(round(1e5 * (value) / (wanted)), 1e5)

static void a_window_is_scaled_to_cover_its_gap(void **state)
{
	const struct report *r;

	window(49, 24, "/web", 200, 400);
	r = report_since(&first, NULL);
	assert_near(r->interval.seconds, 50);
	assert_near(r->interval.watched_s, 1);
	assert_near(r->interval.cpus, 1);
	assert_close(r->measured.a_cpus, 0.1);
	assert_close(r->measured.o_cpus, 0.2);
	assert_close(r->measured.o, 10);
	assert_close(r->measured.bytes, 20e6);
	assert_close(r->measured.sigma, 0.16 / 0.2);
	assert_close(r->measured.self_cpus, 0.04 / 50);
	assert_close(measured_own_cost(&r->measured), 0.04 / (25 * 0.6 + 0.04));
	assert_true(has_warning(&r->advice.warnings, "windows"));
}

static void windows_are_weighted_by_the_work_that_they_cover(void **state)
{
	window(9, 9, "/web", 100, 400);
	window(89, 29, "/store", 600, 100);
	assert_close(report_since(&first, NULL)->measured.gamma,
		     (10 * 100 + 30 * 600.0) / (10 * 400 + 30 * 100));
	assert_close(report_since(&first, "/web")->measured.o_cpus, 10 * 0.4 / 100);
	assert_close(report_since(&first, "/store")->measured.a_cpus, 30 * 0.6 / 100);
}

static void any_two_snapshots_can_be_subtracted(void **state)
{
	struct snapshot middle;

	window(9, 9, "/web", 100, 400);
	window(9, 9, "/api", 100, 100);
	snapshot_copy(&middle, &last);
	window(9, 9, "/web", 300, 200);
	assert_close(report_since(&middle, "/web")->measured.gamma, 1.5);
	assert_near(report_since(&middle, "/api")->measured.o_cpus, 0);
	snapshot_free(&middle);
}

static void an_estimate_is_capped_by_the_cpus_and_the_link(void **state)
{
	struct snapshot middle;

	window(9, 90, "/web", 400, 100);
	assert_close(report_since(&first, NULL)->measured.a_cpus, (0.4 + 9 * 0.8) / 10);
	snapshot_copy(&middle, &last);
	module.links->speed = 160e6;
	window(9, 90, "/web", 10, 100);
	assert_close(report_since(&middle, NULL)->measured.links->utilization, (0.5 + 9) / 10);
	snapshot_free(&middle);
}

static void time_after_the_last_window_is_unknown(void **state)
{
	struct snapshot closed;
	const struct report *r;

	window(0, 0, "/web", 200, 400);
	assert_false(report_since(&first, NULL)->interval.windowed);
	snapshot_copy(&closed, &last);
	last.time_ns += 30 * NS_PER_S;
	r = report_since(&closed, NULL);
	assert_unknown(r->measured.gamma);
	assert_true(has_warning(&r->advice.warnings, "unwatched") &&
		    !has_warning(&r->advice.warnings, "gap"));
	r = report_since(&first, NULL);
	assert_close(r->measured.o_cpus, 0.4);
	assert_true(r->interval.windowed);
	snapshot_free(&closed);
}

/* The busy hour has only 60 long intervals, which is under 1% of the day's intervals. */
static void a_busy_hour_is_found_among_quiet_ones(void **state)
{
	struct history history = {};

	for (int i = 0; i < 23 * 360 + 60; i++) {
		float seconds = i < 60 ? 60 : 10;

		*PUSH(history.points,
		      history.count) = (struct point){ .seconds = seconds,
						       .covered_s = seconds,
						       .load[RESOURCE_CPUS] = i < 60 ? 5000 : 1000,
						       .chosen = true,
						       .known = true };
	}
	history_finish(&history);
	assert_near(history.busy_s, 3600);
	history_free(&history);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_window_is_scaled_to_cover_its_gap),
		TEST(windows_are_weighted_by_the_work_that_they_cover),
		TEST(any_two_snapshots_can_be_subtracted),
		TEST(an_estimate_is_capped_by_the_cpus_and_the_link),
		TEST(time_after_the_last_window_is_unknown),
		TEST(a_busy_hour_is_found_among_quiet_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
