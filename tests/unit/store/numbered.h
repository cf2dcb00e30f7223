/* SPDX-License-Identifier: GPL-2.0-only */
/* Recordings in a temporary folder, of snapshots whose every counter shows the snapshot's number. */
#ifndef LAWS_UNIT_NUMBERED_H
#define LAWS_UNIT_NUMBERED_H

#include "../unit.h"

#include <fcntl.h>
#include <ftw.h>
#include <sqlite3.h>
#include <unistd.h>

#include "store/recorder.h"
#include "store/recording.h"
#include "util/format.h"

#define MIDNIGHT_NS (1798156800 * NS_PER_S)
#define STEP_NS (10 * NS_PER_S)
#define MAX_NUMBER 2000

static struct path folder;
static struct error error;

/* SQLite lets a test replace its system calls. This one runs before each write, and may fail it. */
static int (*before_write)(int fd);

static ssize_t hooked_pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
	return before_write && before_write(fd) ? -1 : pwrite(fd, bytes, size, offset);
}

static int enter_folder(void **state)
{
	sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);

	vfs->xSetSystemCall(vfs, "pwrite", (sqlite3_syscall_ptr)hooked_pwrite);
	vfs->xSetSystemCall(vfs, "pwrite64", (sqlite3_syscall_ptr)hooked_pwrite);
	before_write = NULL;
	folder = (struct path){};
	APPEND(folder.text, "%s/laws-test-XXXXXX", temporary_folder());
	return !mkdtemp(folder.text) || chdir(folder.text);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static int remove_folder(void **state)
{
	return chdir("/") || nftw(folder.text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, enter_folder, remove_folder)

#define assert_ok(status) assert_string_equal((status) ? error.message : "", "")

static inline uint64_t counter_of(int number, size_t row)
{
	return (uint64_t)number * (uint64_t)number * 1000003 * (row + 1);
}

static inline struct snapshot numbered(int number, size_t nr_rows)
{
	struct snapshot s = { "host",
			      true,
			      1,
			      .time_ns = (number + 1) * STEP_NS,
			      .watched_ns = number,
			      .wall_ns = MIDNIGHT_NS + number * STEP_NS };

	for (size_t i = 0; i < nr_rows; i++) {
		struct row_sample *row = PUSH(s.rows, s.nr_rows);

		*row = (struct row_sample){ i + 1, 0, LAWS_ROW_PROCESS, must(strdup("worker")) };
		for (size_t id = 0; id < MAX_STATES; id++)
			row->counts.state[id].all = counter_of(number, i);
	}
	return s;
}

/* Adds the interval that ends with this number, or the first snapshot if it is 0. */
static inline void add_numbered(struct recorder *recorder, int number, size_t nr_rows)
{
	struct snapshot previous = numbered(number - 1, nr_rows), now = numbered(number, nr_rows);

	assert_ok(recorder_add(recorder, number ? &previous : NULL, &now, &error));
	sqlite3_busy_timeout(recorder->db, 0);
	sqlite3_exec(recorder->db, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
	snapshot_free(&previous);
	snapshot_free(&now);
}

struct contents {
	bool has[MAX_NUMBER]; /* the interval that ends with this number */
	int first, last, intervals, gaps;
	bool torn;
};

/* Reads on to the end, and fails the test if any counter is wrong. */
static inline struct contents read_rest(struct recording *recording)
{
	struct contents found = { .first = -1, .last = -1, .torn = recording->torn };

	for (;;) {
		const struct snapshot *s = &recording->now;
		int number;

		assert_ok(recording_next(recording, &error));
		if (recording->ended)
			return found;
		number = (int)s->watched_ns;
		assert_in_range(number, found.last + 1, MAX_NUMBER - 1);
		for (size_t i = 0; i < s->nr_rows; i++)
			for (size_t id = 0; id < MAX_STATES; id++)
				assert_int_equal(s->rows[i].counts.state[id].all,
						 counter_of(number, i));
		if (found.first < 0)
			found.first = number;
		else if (recording->follows)
			assert_int_equal(number, found.last + 1);
		else
			found.gaps++;
		found.has[number] = recording->follows;
		found.intervals += recording->follows;
		found.last = number;
	}
}

static inline struct contents read_all(const char *path)
{
	struct recording recording;
	struct contents found;

	assert_ok(recording_open(&recording, path, &error));
	found = read_rest(&recording);
	recording_close(&recording);
	return found;
}

#endif /* LAWS_UNIT_NUMBERED_H */
