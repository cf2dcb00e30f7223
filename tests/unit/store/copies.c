// SPDX-License-Identifier: GPL-2.0-only
/* Tests that a copy of a growing recording, or what a crash leaves, opens with what it had. */
#include <sys/param.h>

#include "store/database.h"

#include "numbered.h"

#define NO_LIMIT INT64_MAX

static int committed, nr_torn;

static off_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : status.st_size;
}

/* Adds the next @bytes of @from to @to. Returns false at the end of the file. */
static bool copy_more(const char *from, const char *to, size_t bytes)
{
	int in = open(from, O_RDONLY | O_CLOEXEC);
	int out = open(to, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	off_t read_at = size_of(to), write_at = read_at;
	ssize_t copied = copy_file_range(in, &read_at, out, &write_at, bytes, 0);

	close(in);
	close(out);
	return copied == (ssize_t)bytes;
}

static void copy_whole(const char *from, const char *to)
{
	unlink(to);
	copy_more(from, to, INT_MAX);
}

/* A killed recorder leaves the files as they are between two of its writes. */
static int check_crash(int fd)
{
	struct contents alone, with_journal;

	if (!path_names_fd("day", fd))
		return 0;
	before_write = NULL;
	copy_whole("day", "alone");
	alone = read_all("alone");
	assert_in_range(alone.last, committed, committed + 1);
	assert_int_equal(alone.gaps, 0);
	nr_torn += alone.torn;

	copy_whole("day", "both");
	copy_whole("day-journal", "both-journal");
	with_journal = read_all("both");
	assert_true(with_journal.last == committed && !with_journal.torn);
	before_write = check_crash;
	return 0;
}

static void crash_throughout(size_t nr_rows, int64_t max_bytes, int from, int to)
{
	struct recorder r = { "day", .max_bytes = max_bytes };

	unlink("day");
	nr_torn = 0;
	for (int number = 0; number <= to; committed = number++) {
		before_write = number >= from ? check_crash : NULL;
		add_numbered(&r, number, nr_rows);
	}
	before_write = NULL;
	recorder_close(&r);
	assert_true(nr_torn > 0);
}

static void test_a_crash_at_any_write_keeps_the_earlier_readings(void **state)
{
	crash_throughout(4, NO_LIMIT, 8, 24);
	crash_throughout(50, NO_LIMIT, 6, 10);
}

static void test_a_crash_at_the_size_limit_keeps_the_newer_readings(void **state)
{
	crash_throughout(50, 400000, 40, 46);
}

/* Returns the number of the snapshot that starts it, or 0 if no group has been dropped. */
static int64_t second_group(const struct recorder *r)
{
	int64_t id;

	assert_false(database_query(
		r->db, "SELECT id FROM readings WHERE whole ORDER BY id LIMIT 1 OFFSET 1", 0, &id));
	return read_all("day").first ? id - 1 : 0;
}

/* Like cp, it reads to the end of the file. Like tar, it may stop at the size that it first saw. */
static void copy_slowly(size_t nr_rows, int64_t max_bytes)
{
	struct recorder r = { "day", .max_bytes = max_bytes };
	int number = 0;

	unlink("day");
	srand48(1);
	nr_torn = 0;
	while (number < 100)
		add_numbered(&r, number++, nr_rows);
	for (int round = 0; round < 24; round++) {
		off_t size = size_of("day"), limit = round % 2 ? size : INT_MAX;
		int had = number - 1;
		struct contents found;
		size_t step;

		unlink("copy");
		do {
			step = (size_t)(1 + lrand48() % (size / PAGE_BYTES / 2)) * PAGE_BYTES;
			add_numbered(&r, number++, nr_rows);
		} while (size_of("copy") < limit &&
			 copy_more("day", "copy", MIN(step, (size_t)(limit - size_of("copy")))));
		found = read_all("copy");
		assert_true(found.last >= had && !found.gaps);
		/* Dropping a group also rearranges the pages of the next one. */
		assert_true(found.first <= second_group(&r));
		nr_torn += found.torn;
	}
	recorder_close(&r);
	assert_true(nr_torn > 0);
}

static void test_a_slow_copy_has_what_the_file_had(void **state)
{
	copy_slowly(20, NO_LIMIT);
}

static void test_a_slow_copy_at_the_size_limit_has_what_the_file_had(void **state)
{
	copy_slowly(50, 600000);
}

static void test_a_torn_file_is_not_added_to(void **state)
{
	struct recorder r = { "day", .max_bytes = NO_LIMIT };

	for (int number = 0; number < 20; number++)
		add_numbered(&r, number, 50);
	recorder_close(&r);
	assert_int_equal(truncate("day", size_of("day") - PAGE_BYTES), 0);
	assert_true(read_all("day").torn);
	r = (struct recorder){ "day", PRESENT_APPEND };
	assert_true(recorder_prepare(&r, "host", &error) && strstr(error.message, "not added to"));
	recorder_close(&r);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FOLDER_TEST(test_a_crash_at_any_write_keeps_the_earlier_readings),
		FOLDER_TEST(test_a_crash_at_the_size_limit_keeps_the_newer_readings),
		FOLDER_TEST(test_a_slow_copy_has_what_the_file_had),
		FOLDER_TEST(test_a_slow_copy_at_the_size_limit_has_what_the_file_had),
		FOLDER_TEST(test_a_torn_file_is_not_added_to),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
