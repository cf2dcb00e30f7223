// SPDX-License-Identifier: GPL-2.0-only
#include "store/codec.h"
#include "store/database.h"
#include "store/recording.h"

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

	*r = (struct recording){ .path = path, .fresh = true };
	status = database_open(&r->db, path, false, error);
	if (status)
		return status;
	if (database_ask(r->db, "SELECT max(id) FROM readings", 0, &r->last_id) ||
	    database_ask(r->db, "SELECT unix_ns FROM readings WHERE id = ?1", r->last_id,
			 &r->last_ns) ||
	    database_ask(r->db, "SELECT unix_ns FROM readings ORDER BY id LIMIT 1", 0,
			 &r->first_ns))
		return database_fault(r->db, path, error);
	if (r->first_ns < 0 || r->last_ns < 0)
		return fail(error, STATUS_FAILED,
			    "%.300s is damaged: its times are before 1970; copy it again", path);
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
	/* The clock may have been set back, so take the group before the first that is too late. */
	static const char group[] =
		"SELECT max(id) - 1 FROM readings WHERE whole AND id < coalesce("
		"(SELECT min(id) FROM readings WHERE whole AND unix_ns > ?1), 9e18)";
	char sql[128] = "";

	sqlite3_finalize(r->next);
	r->next = NULL;
	r->fresh = true;
	r->ended = false;
	append(sql, sizeof(sql),
	       "SELECT id, whole, follows, host%s FROM readings WHERE id > ? ORDER BY id LIMIT 1",
	       r->skip_rows ? "" : ", owners");
	if (database_ask(r->db, group, when_ns, &r->id) ||
	    sqlite3_prepare_v2(r->db, sql, -1, &r->next, NULL))
		return database_fault(r->db, r->path, error);
	return STATUS_OK;
}

enum status recording_skip(struct recording *r, int64_t id, struct error *error)
{
	int64_t whole;

	if (database_ask(r->db, "SELECT max(id) FROM readings WHERE whole AND id <= ?1", id,
			 &whole))
		return database_fault(r->db, r->path, error);
	if (whole > 1 && whole - 1 > r->id) {
		r->id = whole - 1;
		r->fresh = true;
	}
	return STATUS_OK;
}

static bool apply_column(struct recording *r, int column, const struct section *sections)
{
	const void *bytes = sqlite3_column_blob(r->next, column);

	return codec_apply(bytes, (size_t)sqlite3_column_bytes(r->next, column), sections, &r->now);
}

/* Readings are missing only where a recorder has dropped a group while we read. */
static bool take_reading(struct recording *r)
{
	int64_t id = sqlite3_column_int64(r->next, ID);
	bool whole = sqlite3_column_int(r->next, WHOLE), next = !r->fresh && id - 1 == r->id;

	r->follows = next && sqlite3_column_int(r->next, FOLLOWS);
	r->fresh = false;
	r->id = id;
	if (whole)
		snapshot_free(&r->now);
	return (whole || next) && apply_column(r, HOST, host_sections) &&
	       (sqlite3_column_count(r->next) <= OWNERS || apply_column(r, OWNERS, row_sections));
}

enum status recording_next(struct recording *r, struct error *error)
{
	bool sound = true;

	sqlite3_bind_int64(r->next, 1, r->id);
	r->ended = r->id >= r->last_id || sqlite3_step(r->next) != SQLITE_ROW;
	if (!r->ended)
		sound = sqlite3_column_int64(r->next, ID) > r->id && take_reading(r);
	if (sqlite3_reset(r->next))
		return database_fault(r->db, r->path, error);
	if (!sound)
		return fail(
			error, STATUS_FAILED,
			"%.300s is damaged at reading %lld; copy it again, or read around that with --from or --to",
			r->path, (long long)r->id);
	return STATUS_OK;
}
