// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "store/codec.h"
#include "store/intact.h"
#include "store/recording.h"
#include "util/clock.h"

#define READINGS_PER_LOCK 128
#define FINISHED_AFTER_NS (3600 * NS_PER_S)
#define MAX_RECONNECTS 5

#define TIME_OF_READING "SELECT unix_ns FROM readings WHERE id = ?1"

/* The columns that recording_next() selects. */
enum {
	ID,
	WHOLE,
	FOLLOWS,
	HOST,
	OWNERS
};

static void disconnect(struct recording *r)
{
	sqlite3_finalize(r->next);
	sqlite3_close(r->db);
	r->next = NULL;
	r->db = NULL;
}

/*
 * Decides whether to repeat a query that returned @code, and otherwise sets @status. A reader cannot
 * get past a journal that no writer of its own file holds. That happens if the recorder is killed,
 * or has gone on in a copy of the file. Opening the name again deals with both.
 */
static bool should_retry(struct recording *r, int code, enum status *status, struct error *error)
{
	bool short_file;
	int64_t last_ns;

	*status = code ? database_error(r->db, code, r->path, error) : STATUS_OK;
	r->reconnects = code ? r->reconnects + 1 : 0;
	if (code != SQLITE_READONLY_ROLLBACK || r->reconnects > MAX_RECONNECTS)
		return false;
	disconnect(r);
	*status = database_open(&r->db, r->path, &short_file, error);
	if (!*status && r->last_id &&
	    !database_query(r->db, TIME_OF_READING, r->last_id, &last_ns) && last_ns != r->last_ns)
		*status = fail(error, STATUS_FAILED,
			       "%.300s was replaced while it was being read; try again", r->path);
	return !*status;
}

static int find_ends(struct recording *r)
{
	struct intact intact = {};
	int code = sqlite3_exec(r->db, "BEGIN", NULL, NULL, NULL) ?: intact_find(r->db, &intact);

	code = code ?: database_query(r->db, TIME_OF_READING, intact.first_id, &r->first_ns);
	code = code ?: database_query(r->db, TIME_OF_READING, intact.last_id, &r->last_ns);
	sqlite3_exec(r->db, "ROLLBACK", NULL, NULL, NULL);
	if (code)
		return code;
	r->first_id = intact.first_id;
	r->last_id = intact.last_id;
	r->torn |= intact.torn;
	return SQLITE_OK;
}

enum status recording_open(struct recording *r, const char *path, struct error *error)
{
	enum status status;

	*r = (struct recording){ .path = path, .after_seek = true };
	status = database_open(&r->db, path, &r->torn, error);
	while (!status && should_retry(r, find_ends(r), &status, error))
		;
	if (!status && (r->first_ns < 0 || r->last_ns < 0))
		return fail(
			error, STATUS_FAILED,
			"%.300s is damaged: its timestamps are before 1970; copy it again from the host that made it",
			path);
	return status ?: recording_seek(r, 0, error);
}

void recording_close(struct recording *r)
{
	disconnect(r);
	snapshot_free(&r->now);
	*r = (struct recording){};
}

enum status recording_seek(struct recording *r, int64_t id, struct error *error)
{
	sqlite3_finalize(r->next);
	r->next = NULL;
	r->after_seek = true;
	r->ended = false;
	r->id = MAX(r->first_id - 1, 0);
	return recording_skip(r, id, error);
}

enum status recording_skip(struct recording *r, int64_t id, struct error *error)
{
	static const char sql[] = "SELECT max(id) FROM readings WHERE whole AND id <= ?1";
	enum status status = STATUS_OK;
	int64_t keyframe = 0;

	while (id - 1 > r->id &&
	       should_retry(r, database_query(r->db, sql, id, &keyframe), &status, error))
		;
	if (!status && keyframe > 1 && keyframe - 1 > r->id) {
		r->id = keyframe - 1;
		r->after_seek = true;
	}
	return status;
}

static int read_times(const struct recording *r, int64_t after, struct reading_times *times)
{
	sqlite3_stmt *row;
	int code = sqlite3_prepare_v2(
		r->db, "SELECT id, unix_ns FROM readings WHERE id > ? ORDER BY id", -1, &row, NULL);

	times->count = 0;
	if (code)
		return code;
	sqlite3_bind_int64(row, 1, after);
	while (times->count < ARRAY_SIZE(times->list) && after < r->last_id &&
	       sqlite3_step(row) == SQLITE_ROW && sqlite3_column_int64(row, 0) > after) {
		after = sqlite3_column_int64(row, 0);
		times->list[times->count++] =
			(struct reading_time){ after, MAX(sqlite3_column_int64(row, 1), 0) };
	}
	return sqlite3_finalize(row);
}

static int read_times_past_damage(const struct recording *r, int64_t after,
				  struct reading_times *times)
{
	static const char sql[] =
		"SELECT min(id) FROM readings WHERE whole AND id - 1 > ?1 AND id > ?1";
	int64_t keyframe;
	int code;

	while (((code = read_times(r, after, times)) & 0xff) == SQLITE_CORRUPT) {
		if (times->count)
			return SQLITE_OK;
		code = database_query(r->db, sql, after, &keyframe);
		if (code || keyframe <= after + 1)
			break;
		after = keyframe - 1;
	}
	return code;
}

enum status recording_times(struct recording *r, int64_t after, struct reading_times *times,
			    struct error *error)
{
	enum status status;

	after = MAX(after, r->first_id - 1);
	while (should_retry(r, read_times_past_damage(r, after, times), &status, error))
		;
	return status;
}

static bool apply_column(struct recording *r, int column, const struct section *sections)
{
	const void *bytes = sqlite3_column_blob(r->next, column);

	return codec_apply(bytes, (size_t)sqlite3_column_bytes(r->next, column), sections, &r->now);
}

/*
 * Returns false if the reading is damaged. Ids have gaps only where a recorder dropped a
 * group while we were reading, and a keyframe follows such a gap.
 */
static bool apply_reading(struct recording *r)
{
	int64_t id = sqlite3_column_int64(r->next, ID);
	bool keyframe = sqlite3_column_int(r->next, WHOLE);
	bool adjacent = !r->after_seek && id - 1 == r->id;

	r->follows = adjacent && sqlite3_column_int(r->next, FOLLOWS);
	r->after_seek = false;
	r->id = id;
	if (keyframe)
		snapshot_free(&r->now);
	return (keyframe || adjacent) && apply_column(r, HOST, host_sections) &&
	       (sqlite3_column_count(r->next) <= OWNERS || apply_column(r, OWNERS, row_sections));
}

/*
 * Locking the file for each reading takes nearly half of a scan's time. But a recorder cannot write
 * while a reader has the lock, so only a scan of a finished recording keeps it.
 */
static void keep_lock(const struct recording *r)
{
	if (!r->scanning || unix_ns() - r->last_ns < FINISHED_AFTER_NS)
		return;
	if (sqlite3_get_autocommit(r->db))
		sqlite3_exec(r->db, "BEGIN", NULL, NULL, NULL);
	else if (r->id % READINGS_PER_LOCK == 0)
		sqlite3_exec(r->db, "COMMIT", NULL, NULL, NULL);
}

static int read_next(struct recording *r, bool *valid)
{
	char sql[128] = "";
	int code = SQLITE_OK;

	if (!r->next) {
		APPEND(sql,
		       "SELECT id, whole, follows, host%s FROM readings WHERE id > ? ORDER BY id LIMIT 1",
		       r->skip_rows ? "" : ", owners");
		code = sqlite3_prepare_v2(r->db, sql, -1, &r->next, NULL);
	}
	if (code)
		return code;
	keep_lock(r);
	sqlite3_bind_int64(r->next, 1, r->id);
	r->ended = r->id >= r->last_id || sqlite3_step(r->next) != SQLITE_ROW;
	if (!r->ended)
		*valid = sqlite3_column_int64(r->next, ID) > r->id && apply_reading(r);
	return sqlite3_reset(r->next);
}

enum status recording_next(struct recording *r, struct error *error)
{
	enum status status;
	bool valid = true;

	while (should_retry(r, read_next(r, &valid), &status, error))
		;
	if (status)
		return status;
	if (!valid)
		return fail(
			error, STATUS_FAILED,
			"%.300s is damaged at reading %lld; copy it again, or skip the damaged part with --from or --to",
			r->path, (long long)r->id);
	return STATUS_OK;
}
