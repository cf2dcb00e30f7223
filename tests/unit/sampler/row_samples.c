// SPDX-License-Identifier: GPL-2.0-only
/* Stack samples by owner, from the sampler's table to a scope's breakdown. */
#include "../unit.h"

#include "advice/evaluation.h"
#include "collect/sampler/row_samples.h"
#include "../readings.h"
#include "snapshot/scale.h"
#include "snapshot/window_series.h"

enum {
	WEB = 100,
	CACHE = 200
};

static const struct work tls = { LAWS_STATE_APP, PART_TLS_LIBRARY };
static const struct work plain = { LAWS_STATE_APP };
static const struct work copy = { LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND };
static const struct work cipher = { LAWS_STATE_TCP_SEND, PART_CRYPTO, PER_SEND };

static struct snapshot start, now;
static struct row_samples table;
static struct evaluation evaluation;

static void add_process(uint32_t pid, const char *name, const char *cgroup)
{
	uint64_t heir = new_row(&now, LAWS_ROW_CGROUP, cgroup, now.rows[3].id)->id;

	new_row(&now, LAWS_ROW_PROCESS, name, heir)->pid = pid;
}

static void sample(uint32_t pid, struct work work, uint64_t count)
{
	*sample_count_of(&now.samples, &now.nr_samples, work) += count;
	while (count--)
		row_samples_add(&table, pid, work);
}

/* The module's rows come without samples. */
static void read_rows(void)
{
	for_each(row, now.rows, now.nr_rows)
		memset(row->counts.samples, 0, sizeof(row->counts.samples));
	row_samples_read(&table, &now);
}

static uint64_t tls_samples(const char *name)
{
	const struct row_sample *row = must(FIND(r, now.rows, now.nr_rows, !strcmp(r->name, name)));

	return row->counts.samples[task_sample_index(tls)];
}

static int set_up(void **unused)
{
	now = first_reading();
	now.sampling = SAMPLING_CLOCK;
	add_process(WEB, "nginx", "/web");
	add_process(CACHE, "redis", "/cache");
	snapshot_copy(&start, &now);
	return 0;
}

static int tear_down(void **unused)
{
	evaluation_free(&evaluation);
	row_samples_free(&table);
	snapshot_free(&start);
	snapshot_free(&now);
	return 0;
}

/* One second, with a sample each millisecond. Both services have 10 ns of overhead per byte. */
static void serve_both(uint32_t cache_pid)
{
	serve(&now, "nginx", 400 * MS, 200 * MS);
	sample(WEB, tls, 300);
	sample(WEB, plain, 100);
	sample(WEB, copy, 50);
	sample(WEB, cipher, 150);
	serve(&now, "redis", 100 * MS, 100 * MS);
	sample(cache_pid, plain, 100);
	sample(cache_pid, copy, 100);
	pass(&now, NS_PER_S);
	read_rows();
}

static const struct breakdown *judge(const struct snapshot *from, const struct snapshot *to,
				     char *cgroup)
{
	static const struct what_if what_if = { NAN, NAN, NAN, NAN, NAN };
	static struct cpu_list all;
	static struct query query = { &all, &what_if };

	query.scope.cgroup = cgroup;
	evaluation_make(&evaluation, from, to, &query, NULL);
	return &evaluation.report->measured.breakdown;
}

static void expect_own_work(const struct snapshot *from, const struct snapshot *to,
			    uint64_t seconds)
{
	const struct breakdown *b = judge(from, to, "/web");

	assert_near(breakdown_part(b, PART_TLS_LIBRARY), 15);
	assert_near(b->ns[PART_CRYPTO][PER_SEND], 7.5);
	assert_int_equal(b->samples, 600 * seconds);
	b = judge(from, to, "/cache");
	assert_near(breakdown_part(b, PART_TLS_LIBRARY), 0);
	assert_near(breakdown_part(b, PART_CRYPTO), 0);
	assert_near(b->ns[PART_COPY][PER_SEND], 10);
	assert_int_equal(b->o_samples, 100 * seconds);
	assert_false(has_warning(&evaluation.report->advice.warnings, "unknown_parts"));
}

static void each_service_has_its_own_work(void **state)
{
	serve_both(CACHE);
	expect_own_work(&start, &now, 1);
	assert_near(breakdown_part(judge(&start, &now, NULL), PART_TLS_LIBRARY), 10);
}

static void a_service_does_not_get_its_neighbour_s_handshakes(void **state)
{
	const struct work handshake = { LAWS_STATE_APP, PART_TLS_LIBRARY, PER_CONNECTION };
	const struct work record = { LAWS_STATE_APP, PART_TLS_LIBRARY, PER_BYTE };
	const struct breakdown *b;

	sample(CACHE, handshake, 100);
	sample(WEB, record, 100);
	serve_both(CACHE);
	assert_true(judge(&start, &now, NULL)->ns[PART_TLS_LIBRARY][PER_CONNECTION] > 0);
	b = judge(&start, &now, "/web");
	assert_near(b->ns[PART_TLS_LIBRARY][PER_UNKNOWN], 16);
	assert_near(b->ns[PART_TLS_LIBRARY][PER_CONNECTION], 0);
}

static void samples_survive_a_sum_of_watches(void **state)
{
	struct snapshot_sum sum = {};

	for (int i = 0; i < 3; i++) {
		serve_both(CACHE);
		snapshot_sum_add(&sum, &start, &now);
		begin_watch(&now);
		add_process(WEB, "nginx", "/web");
		add_process(CACHE, "redis", "/cache");
		read_rows();
		snapshot_free(&start);
		snapshot_copy(&start, &now);
	}
	snapshot_sum_finish(&sum);
	expect_own_work(&sum.start, &sum.end, 3);
	snapshot_sum_free(&sum);
}

static void a_budget_s_window_does_not_multiply_samples(void **state)
{
	struct window_series series = {};
	struct snapshot first = {}, last = {};

	window_series_add(&series, &start, &start);
	window_series_read(&series, &first);
	serve_both(CACHE);
	scale_to_cover_gap(&start, &now, 9 * NS_PER_S, 9);
	assert_int_equal(tls_samples("nginx"), 300);
	now.time_ns += 9 * NS_PER_S;
	window_series_add(&series, &start, &now);
	window_series_read(&series, &last);
	expect_own_work(&first, &last, 1);
	window_series_free(&series);
	snapshot_free(&first);
	snapshot_free(&last);
}

static void without_its_own_samples_a_neighbour_s_work_is_unknown(void **state)
{
	const struct breakdown *b;

	serve_both(999);
	b = judge(&start, &now, "/cache");
	assert_unknown(breakdown_part(b, PART_TLS_LIBRARY));
	assert_unknown(breakdown_part(b, PART_CRYPTO));
	assert_near(breakdown_part(b, PART_COMPRESSION), 0);
	assert_true(has_warning(&evaluation.report->advice.warnings, "unknown_parts"));
}

static void hidden_libraries_are_unknown_and_not_zero(void **state)
{
	serve_both(CACHE);
	sample(CACHE, (struct work){ LAWS_STATE_APP, PART_HIDDEN_CODE }, 80);
	read_rows();
	assert_unknown(breakdown_part(judge(&start, &now, NULL), PART_TLS_LIBRARY));
	assert_unknown(breakdown_part(judge(&start, &now, "/cache"), PART_COMPRESSION));
	assert_near(breakdown_part(judge(&start, &now, "/web"), PART_TLS_LIBRARY), 15);
}

static void a_softirq_is_not_the_work_of_the_task_that_it_interrupted(void **state)
{
	sample(CACHE, (struct work){ LAWS_STATE_NET_RX, PART_CRYPTO }, 10);
	sample(CACHE, (struct work){ LAWS_STATE_KERNEL }, 10);
	sample(CACHE, (struct work){ LAWS_STATE_APP, PART_MEASURING }, 10);
	read_rows();
	for_each(row, now.rows, now.nr_rows)
		assert_true(counts_are_zero(&row->counts));
}

static void a_dropped_row_leaves_its_samples_to_its_cgroup(void **state)
{
	sample(CACHE, tls, 7);
	read_rows();
	free(now.rows[--now.nr_rows].name);
	read_rows();
	assert_int_equal(tls_samples("/cache"), 7);
	assert_int_equal(tls_samples("/web"), 0);
}

static void a_process_that_moves_is_counted_where_it_runs(void **state)
{
	add_process(WEB, "moved", "/other");
	serve(&now, "moved", 50 * MS, 0);
	sample(WEB, tls, 5);
	read_rows();
	serve(&now, "nginx", 3 * MS, 0);
	sample(WEB, tls, 3);
	read_rows();
	assert_int_equal(tls_samples("moved"), 5);
	assert_int_equal(tls_samples("nginx"), 3);
}

static void a_fork_storm_cannot_grow_the_table(void **state)
{
	sample(WEB, tls, 1);
	for (uint32_t pid = 1000; pid < 1000 + 2 * MAX_SAMPLED_PROCESSES; pid++)
		sample(pid, tls, 1);
	sample(WEB, tls, 1);
	assert_int_equal(table.nr_processes, MAX_SAMPLED_PROCESSES);
	read_rows();
	assert_int_equal(tls_samples("nginx"), 2);
	assert_int_equal(table.nr_processes, 0);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
	const struct CMUnitTest tests[] = {
		TEST(each_service_has_its_own_work),
		TEST(a_service_does_not_get_its_neighbour_s_handshakes),
		TEST(samples_survive_a_sum_of_watches),
		TEST(a_budget_s_window_does_not_multiply_samples),
		TEST(without_its_own_samples_a_neighbour_s_work_is_unknown),
		TEST(hidden_libraries_are_unknown_and_not_zero),
		TEST(a_softirq_is_not_the_work_of_the_task_that_it_interrupted),
		TEST(a_dropped_row_leaves_its_samples_to_its_cgroup),
		TEST(a_process_that_moves_is_counted_where_it_runs),
		TEST(a_fork_storm_cannot_grow_the_table),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
