// SPDX-License-Identifier: GPL-2.0-only
#include "store/codec.h"
#include "store/database.h"
#include "store/recording.h"
#include "util/clock.h"

#define READINGS_PER_LOCK 128
#define FINISHED_AFTER_NS (3600 * NS_PER_S)

/* The columns that recording_seek() selects. */
enum {
	ID,
	WHOLE,
	FOLLOWS,
	HOST,
	OWNERS
};

enum status recording_open(struct recording *r, const char *path, struct error *error)
{
	enum status status;

	*r = (struct recording){ .path = path, .after_seek = true };
	status = database_open(&r->db, path, false, error);
	if (status)
		return status;
	if (database_query(r->db, "SELECT max(id) FROM readings", 0, &r->last_id) ||
	    database_query(r->db, "SELECT unix_ns FROM readings WHERE id = ?1", r->last_id,
			   &r->last_ns) ||
	    database_query(r->db, "SELECT unix_ns FROM readings ORDER BY id LIMIT 1", 0,
			   &r->first_ns))
		return database_error(r->db, path, error);
	if (r->first_ns < 0 || r->last_ns < 0)
		return fail(
			error, STATUS_FAILED,
			"%.300s is damaged: its timestamps are before 1970; copy it again from the host that made it",
			path);
	return recording_seek(r, 0, error);
}

void recording_close(struct recording *r)
{
	sqlite3_finalize(r->next);
	sqlite3_close(r->db);
	snapshot_free(&r->now);
	*r = (struct recording){};
}

enum status recording_seek(struct recording *r, int64_t when_ns, struct error *error)
{
	/*
	 * The clock may have been set back, so find the first keyframe that is too late and take
	 * the one before it.
	 */
	static const char group[] =
		"SELECT max(id) - 1 FROM readings WHERE whole AND id < coalesce("
		"(SELECT min(id) FROM readings WHERE whole AND unix_ns > ?1), 9e18)";
	char sql[128] = "";

	sqlite3_finalize(r->next);
	r->next = NULL;
	r->after_seek = true;
	r->ended = false;
	APPEND(sql,
	       "SELECT id, whole, follows, host%s FROM readings WHERE id > ? ORDER BY id LIMIT 1",
	       r->skip_rows ? "" : ", owners");
	if (database_query(r->db, group, when_ns, &r->id) ||
	    sqlite3_prepare_v2(r->db, sql, -1, &r->next, NULL))
		return database_error(r->db, r->path, error);
	return STATUS_OK;
}

enum status recording_skip(struct recording *r, int64_t id, struct error *error)
{
	int64_t keyframe;

	if (database_query(r->db, "SELECT max(id) FROM readings WHERE whole AND id <= ?1", id,
			   &keyframe))
		return database_error(r->db, r->path, error);
	if (keyframe > 1 && keyframe - 1 > r->id) {
		r->id = keyframe - 1;
		r->after_seek = true;
	}
	return STATUS_OK;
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
 * Locking the file for each reading takes nearly half of a scan's time. A reader that is suspended
 * with the lock would stop a recorder, so only a scan of a finished recording keeps it.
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

enum status recording_next(struct recording *r, struct error *error)
{
	bool valid = true;

	keep_lock(r);
	sqlite3_bind_int64(r->next, 1, r->id);
	r->ended = r->id >= r->last_id || sqlite3_step(r->next) != SQLITE_ROW;
	if (!r->ended)
		valid = sqlite3_column_int64(r->next, ID) > r->id && apply_reading(r);
	if (sqlite3_reset(r->next))
		return database_error(r->db, r->path, error);
	if (!valid)
		return fail(
			error, STATUS_FAILED,
			"%.300s is damaged at reading %lld; copy it again, or skip the damaged part with --from or --to",
			r->path, (long long)r->id);
	return STATUS_OK;
}
