// SPDX-License-Identifier: GPL-2.0-only
/* Tests that readers, full disks, moves and deletions cost a recorder no more than they must. */
#include <errno.h>
#include <sys/file.h>

#include "numbered.h"

#define NO_LIMIT INT64_MAX
#define ROWS 2

static char notices[1 << 16];
static int write_errno;

static void keep_notice(const char *message)
{
	APPEND(notices, "%s\n", message);
}

static int fail_write(int fd)
{
	errno = write_errno ?: errno;
	return write_errno;
}

static void begin(struct recorder *r, const char *path, int intervals)
{
	*r = (struct recorder){ path, PRESENT_REFUSE, NO_LIMIT, keep_notice };
	*notices = '\0';
	write_errno = 0;
	before_write = fail_write;
	assert_ok(recorder_prepare(r, "host", &error));
	for (int number = 0; number <= intervals; number++)
		add_numbered(r, number, ROWS);
}

static struct contents end(struct recorder *r)
{
	assert_ok(recorder_finish(r, &error));
	recorder_close(r);
	return read_all(r->path);
}

static sqlite3 *hold(const char *path, const char *begin_sql)
{
	sqlite3 *db;

	assert_int_equal(sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL), 0);
	assert_int_equal(sqlite3_exec(db, begin_sql, NULL, NULL, NULL), 0);
	assert_int_equal(sqlite3_exec(db, "SELECT max(id) FROM readings", NULL, NULL, NULL), 0);
	return db;
}

static void let_a_minute_pass(struct recorder *r)
{
	r->blocked_ns -= r->blocked_ns ? 60 * NS_PER_S : 0;
}

/* The truth is the test's own list of the intervals that ended while writes failed. */
static void test_only_intervals_with_a_full_disk_are_lost(void **state)
{
	assert_int_equal(mkdir("other", 0700), 0);
	for (int seed = 1; seed <= 6; seed++) {
		struct sentence first = format_text("%d", seed), name = first;
		bool full[MAX_NUMBER] = {};
		sqlite3 *reader = NULL;
		struct contents found;
		struct recorder r;
		int last = 300, missing = 0;

		srand48(seed);
		begin(&r, first.text, 0);
		for (int number = 1; number <= last; number++) {
			struct sentence moved = format_text("%s%d-%d", number % 2 ? "other/" : "",
							    seed, number);
			long event = lrand48() % 60;

			if (event < 3 || number == last)
				write_errno = write_errno || number == last ? 0 : ENOSPC;
			else if (event == 3 && !reader)
				reader = hold(name.text, "BEGIN");
			else if (event < 7 && !sqlite3_close(reader))
				reader = NULL;
			else if (event < 12)
				let_a_minute_pass(&r);
			else if (event == 12 && !rename(name.text, moved.text))
				name = moved;
			else if (event == 13 && !write_errno)
				assert_int_equal(unlink(name.text), 0);
			full[number] = write_errno;
			add_numbered(&r, number, ROWS);
		}
		assert_ok(recorder_finish(&r, &error));
		recorder_close(&r);
		sqlite3_close(reader);
		found = read_all(name.text);
		for (int number = 1; number <= last; number++) {
			assert_true(found.has[number] || full[number]);
			missing += !found.has[number];
		}
		assert_int_equal(r.lost, missing);
		assert_true(missing && found.gaps);
	}
}

static void test_a_failed_write_names_its_cause_once(void **state)
{
	static const struct {
		int err;
		const char *words;
	} causes[] = { { ENOSPC, "the disk is full" },
		       { EDQUOT, "quota is used up" },
		       { EFBIG, "ulimit -f" },
		       { EIO, "Input/output error" } };

	for_each(cause, causes, ARRAY_SIZE(causes)) {
		struct contents found;
		struct recorder r;
		const char *told;

		begin(&r, cause->words + strcspn(cause->words, " ") + 1, 2);
		write_errno = cause->err;
		for (int number = 3; number <= 5; number++)
			add_numbered(&r, number, ROWS);
		told = strstr(notices, cause->words);
		assert_true(told && !strstr(told + 1, cause->words));
		assert_true(recorder_finish(&r, &error) && strstr(error.message, cause->words));
		write_errno = 0;
		add_numbered(&r, 6, ROWS);
		assert_non_null(strstr(notices, "written again; 3 intervals were lost"));
		found = end(&r);
		assert_true(found.intervals == 3 && found.has[6] && found.gaps == 1);
	}
}

static void test_a_reader_that_stays_keeps_the_old_file(void **state)
{
	struct recorder r, second = { "day", PRESENT_APPEND };
	struct stat status;
	sqlite3 *reader;

	begin(&r, "day", 3);
	assert_int_equal(chmod("day", 0604), 0);
	reader = hold("day", "BEGIN");
	add_numbered(&r, 4, ROWS);
	assert_int_equal(read_all("day").last, 3);
	let_a_minute_pass(&r);
	add_numbered(&r, 5, ROWS);
	assert_int_equal(read_all("day").intervals, 5);
	assert_int_equal(sqlite3_exec(reader, "SELECT * FROM readings; COMMIT", NULL, NULL, NULL),
			 0);
	sqlite3_close(reader);
	assert_true(!stat("day", &status) && (status.st_mode & 0777) == 0604);
	assert_true(recorder_prepare(&second, "host", &error) &&
		    strstr(error.message, "another laws"));
	recorder_close(&second);

	reader = hold("day", "BEGIN IMMEDIATE");
	add_numbered(&r, 6, ROWS);
	assert_int_equal(end(&r).intervals, 6);
	sqlite3_close(reader);
}

/* A client with an exclusive lock prevents even a copy. */
static void test_the_queue_is_bounded(void **state)
{
	struct snapshot big = numbered(0, 500);
	struct contents found;
	struct recorder r;
	sqlite3 *client;
	int number = 0;

	for_each(row, big.rows, big.nr_rows) {
		free(row->name);
		row->name = memset(must(calloc(16000, 1)), 'x', 15999);
	}
	begin(&r, "day", 0);
	client = hold("day", "BEGIN EXCLUSIVE");
	r.max_bytes = 1; /* so that every reading is a keyframe, of 8 MB */
	while (++number <= 6)
		assert_ok(recorder_add(&r, &big, &big, &error));
	assert_true(r.lost == 2 && r.queue.bytes <= 32 << 20 && strstr(notices, "keeps it locked"));
	assert_true(recorder_finish(&r, &error) && strstr(error.message, "6 intervals were lost"));
	recorder_close(&r);
	sqlite3_close(client);
	found = read_all("day");
	assert_int_equal(found.last, 0);
	snapshot_free(&big);
}

/* The reader's file has no name now, so the new file's journal looks to it like that of a crash. */
static void test_a_reader_survives_the_change_of_file(void **state)
{
	struct recording reading;
	struct recorder r;
	sqlite3 *reader;

	begin(&r, "day", 5);
	assert_ok(recording_open(&reading, "day", &error));
	reader = hold("day", "BEGIN");
	add_numbered(&r, 6, ROWS);
	assert_ok(recorder_finish(&r, &error));
	sqlite3_close(reader);
	sqlite3_exec(r.db, "PRAGMA synchronous = OFF; BEGIN; DELETE FROM readings", NULL, NULL,
		     NULL);
	assert_int_equal(access("day-journal", F_OK), 0);
	assert_int_equal(read_rest(&reading).intervals, 5);
	recording_close(&reading);
	recorder_close(&r);
}

static void test_another_file_of_the_same_name_is_left_alone(void **state)
{
	struct recorder r, other;

	begin(&other, "other", 1);
	end(&other);
	begin(&r, "day", 3);
	assert_int_equal(rename("other", "day"), 0);
	add_numbered(&r, 4, ROWS);
	assert_non_null(strstr(notices, "/day.1; to remove"));
	assert_int_equal(end(&r).intervals, 4);
	assert_int_equal(read_all("day").intervals, 1);
}

static void test_an_overwritten_file_is_given_up(void **state)
{
	struct contents found;
	struct recorder r;

	begin(&r, "day", 3);
	assert_int_equal(truncate("day", 0), 0);
	add_numbered(&r, 4, ROWS);
	add_numbered(&r, 5, ROWS);
	assert_true(strstr(notices, "day was overwritten") && strstr(notices, "/day.1\n"));
	found = end(&r);
	assert_true(found.first == 3 && found.intervals == 2 && !r.lost);
}

static void test_a_deleted_folder_is_awaited(void **state)
{
	struct contents found;
	struct recorder r;

	assert_int_equal(mkdir("folder", 0700), 0);
	begin(&r, "folder/day", 3);
	assert_int_equal(unlink("folder/day") || rmdir("folder"), 0);
	add_numbered(&r, 4, ROWS);
	assert_non_null(strstr(notices, "No such file or directory; create its folder"));
	assert_int_equal(mkdir("folder", 0700), 0);
	add_numbered(&r, 5, ROWS);
	found = end(&r);
	assert_true(found.first == 0 && found.intervals == 4 && found.gaps == 1);
}

static int move_folder_once(int fd)
{
	rename("folder", "moved");
	return 0;
}

static void test_a_folder_may_move_in_the_middle_of_a_write(void **state)
{
	struct recorder r;

	assert_int_equal(mkdir("folder", 0700), 0);
	begin(&r, "folder/day", 3);
	before_write = move_folder_once;
	add_numbered(&r, 4, ROWS);
	add_numbered(&r, 5, ROWS);
	end(&r);
	assert_int_equal(read_all("moved/day").intervals, 5);
}

static void test_the_lock_of_an_earlier_release_is_respected(void **state)
{
	struct recorder r;
	int fd;

	begin(&r, "day", 1);
	end(&r);
	fd = open("day", O_RDONLY | O_CLOEXEC);
	assert_int_equal(flock(fd, LOCK_EX), 0);
	r = (struct recorder){ "day", PRESENT_APPEND };
	assert_true(recorder_prepare(&r, "host", &error) && strstr(error.message, "another laws"));
	recorder_close(&r);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FOLDER_TEST(test_only_intervals_with_a_full_disk_are_lost),
		FOLDER_TEST(test_a_failed_write_names_its_cause_once),
		FOLDER_TEST(test_a_reader_that_stays_keeps_the_old_file),
		FOLDER_TEST(test_the_queue_is_bounded),
		FOLDER_TEST(test_a_reader_survives_the_change_of_file),
		FOLDER_TEST(test_another_file_of_the_same_name_is_left_alone),
		FOLDER_TEST(test_an_overwritten_file_is_given_up),
		FOLDER_TEST(test_a_deleted_folder_is_awaited),
		FOLDER_TEST(test_a_folder_may_move_in_the_middle_of_a_write),
		FOLDER_TEST(test_the_lock_of_an_earlier_release_is_respected),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
