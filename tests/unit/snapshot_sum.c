// SPDX-License-Identifier: GPL-2.0-only
/* Tests adding up intervals, and the encoding of their rows. */
#include "unit.h"

#include "analysis/interval.h"
#include "snapshot/rows.h"
#include "snapshot/snapshot_sum.h"
#include "store/codec.h"

static struct row_sample *add_row(struct snapshot *s, uint64_t id, enum laws_row_kind kind,
				  const char *name, uint64_t heir)
{
	struct row_sample *row = PUSH(s->rows, s->nr_rows);

	*row = (struct row_sample){ id, heir, kind, must(strdup(name)), .pid = (uint32_t)id };
	return row;
}

static struct snapshot with_fixed_rows(void)
{
	struct snapshot s = { .has_ledger = true };

	add_row(&s, 1, LAWS_ROW_OVERFLOW, "", 0);
	add_row(&s, 2, LAWS_ROW_UNOWNED, "", 0);
	add_row(&s, 3, LAWS_ROW_SHARED, "", 0);
	add_row(&s, 4, LAWS_ROW_CGROUP, "/", 0);
	add_row(&s, 5, LAWS_ROW_CGROUP, "/jobs", 4);
	return s;
}

/* Each interval has 100 jobs that are never seen again, each in a cgroup of its own. */
static void short_lived_processes_are_merged_and_not_lost(void **state)
{
	struct snapshot start = with_fixed_rows();
	struct snapshot_sum sum = {};
	uint64_t total = 0, id = 6;

	for (int interval = 0; interval < 100; interval++) {
		struct snapshot end = with_fixed_rows();

		for (int job = 0; job < 100; job++, id += 2) {
			char path[32] = "";

			append(path, sizeof(path), "/jobs/%llu", (unsigned long long)id);
			add_row(&end, id, LAWS_ROW_CGROUP, path, 5);
			add_row(&end, id + 1, LAWS_ROW_PROCESS, "job", id)
				->counts.state[LAWS_STATE_APP]
				.all = id == 6 ? 1000 : 1;
		}
		snapshot_sum_add(&sum, &start, &end);
		snapshot_free(&end);
	}
	snapshot_sum_finish(&sum);

	assert_in_range(sum.end.nr_rows, 1000, 7000);
	for (const struct row_sample *row = sum.end.rows; row < sum.end.rows + sum.end.nr_rows;
	     row++) {
		if (cgroup_is_within(row_cgroup(&sum.end, row), "/jobs"))
			total += row->counts.state[LAWS_STATE_APP].all;
		if (row->counts.state[LAWS_STATE_APP].all == 1000 && row->pid == 7)
			id = 0;
	}
	assert_int_equal(total, 10000 + 999);
	assert_int_equal(id, 0);
	snapshot_free(&start);
	snapshot_free(&sum.start);
	snapshot_free(&sum.end);
}

static void unchanged_rows_take_no_space(void **state)
{
	struct snapshot old = with_fixed_rows(), new, read;
	char *bytes = NULL;
	size_t size;
	FILE *out = must(open_memstream(&bytes, &size));

	for (uint64_t id = 6; id < 1000; id++)
		add_row(&old, id, LAWS_ROW_PROCESS, "idle", 5)
			->counts.counter[LAWS_C_TCP_TX_BYTES] = id << 40;
	snapshot_copy(&new, &old);
	snapshot_copy(&read, &old);
	new.rows[500].counts.counter[LAWS_C_TCP_TX_BYTES] += 3;
	free(new.rows[6].name);
	memmove(&new.rows[6], &new.rows[7], (--new.nr_rows - 6) * sizeof(*new.rows));
	add_row(&new, 2000, LAWS_ROW_PROCESS, "new", 5);
	codec_encode(out, row_sections, &old, &new);
	fclose(out);

	assert_in_range(size, 1, 40);
	assert_true(codec_apply(bytes, size, row_sections, &read));
	assert_int_equal(read.nr_rows, new.nr_rows);
	for (size_t i = 0; i < new.nr_rows; i++) {
		assert_int_equal(read.rows[i].id, new.rows[i].id);
		assert_string_equal(read.rows[i].name, new.rows[i].name);
		assert_memory_equal(&read.rows[i].counts, &new.rows[i].counts,
				    sizeof(struct counts));
	}
	for (size_t cut = 1; cut < size; cut++) {
		snapshot_free(&read);
		snapshot_copy(&read, &old);
		assert_false(codec_apply(bytes, cut, row_sections, &read));
	}
	free(bytes);
	snapshot_free(&old);
	snapshot_free(&new);
	snapshot_free(&read);
}

static double reader_cpus_of_sum(uint64_t from_ns, uint64_t to_ns)
{
	struct snapshot start = { .time_ns = 1000, .reader_ns = from_ns };
	struct snapshot end = { .time_ns = 1100, .reader_ns = to_ns };
	struct interval interval;
	struct snapshot_sum sum = {};
	double cpus;

	snapshot_sum_add(&sum, &start, &end);
	snapshot_sum_finish(&sum);
	interval_make(&interval, &sum.start, &sum.end, NULL);
	cpus = interval.reader_cpus;
	interval_free(&interval);
	snapshot_sum_free(&sum);
	return cpus;
}

static void an_unchanged_reader_time_is_zero_and_not_unknown(void **state)
{
	assert_near(reader_cpus_of_sum(50, 60), 0.1);
	assert_true(reader_cpus_of_sum(50, 50) == 0);
	assert_true(isnan(reader_cpus_of_sum(0, 0)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_lived_processes_are_merged_and_not_lost),
		cmocka_unit_test(unchanged_rows_take_no_space),
		cmocka_unit_test(an_unchanged_reader_time_is_zero_and_not_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
