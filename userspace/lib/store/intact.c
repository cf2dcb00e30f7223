// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

#include "store/codec.h"
#include "store/intact.h"

/* How many of the oldest groups a recorder may have dropped while the file was copied. */
#define MAX_TORN_GROUPS 8

static bool is_damage(int code)
{
	return (code & 0xff) == SQLITE_CORRUPT;
}

/* With no known sections, the decoder only checks the syntax, so it needs no earlier reading. */
static bool is_well_formed(sqlite3_stmt *row, int column)
{
	static const struct section none[1];
	static struct snapshot unused;
	const void *bytes = sqlite3_column_blob(row, column);

	return codec_apply(bytes, (size_t)sqlite3_column_bytes(row, column), none, &unused);
}

/* Checks the readings from @from to @to. If one is torn, @good is the one before it. */
static int check(sqlite3 *db, int64_t from, int64_t to, int64_t *good)
{
	sqlite3_stmt *row;
	int code = sqlite3_prepare_v2(
		db, "SELECT id, host, owners FROM readings WHERE id > ? ORDER BY id LIMIT 1", -1,
		&row, NULL);

	for (*good = from - 1; !code && *good < to;) {
		bool whole;

		sqlite3_bind_int64(row, 1, *good);
		whole = sqlite3_step(row) == SQLITE_ROW &&
			sqlite3_column_int64(row, 0) == *good + 1 && is_well_formed(row, 1) &&
			is_well_formed(row, 2);
		code = sqlite3_reset(row) ?: whole ? SQLITE_OK : SQLITE_CORRUPT;
		*good += !code;
	}
	sqlite3_finalize(row);
	return code;
}

static int next_keyframe(sqlite3 *db, int64_t after, int64_t *id)
{
	return database_query(db, "SELECT min(id) FROM readings WHERE whole AND id > ?1", after,
			      id);
}

static int find_first(sqlite3 *db, struct intact *intact)
{
	int code = database_query(db, "SELECT min(id) FROM readings", 0, &intact->first_id);
	int64_t next, good;

	if (!code && intact->first_id <= 1)
		return intact->first_id < 0 ? SQLITE_CORRUPT : SQLITE_OK;
	if (is_damage(code)) {
		intact->torn = true;
		code = next_keyframe(db, 0, &intact->first_id);
	}
	for (int group = 0; !code && group < MAX_TORN_GROUPS; group++) {
		code = next_keyframe(db, intact->first_id, &next);
		if (code || !next)
			return code;
		code = check(db, intact->first_id, next - 1, &good);
		if (!is_damage(code))
			return code;
		intact->torn = true;
		intact->first_id = next;
		code = SQLITE_OK;
	}
	return code;
}

/* Only a file at its size limit reuses pages, which can tear more than its last reading. */
static int find_last(sqlite3 *db, struct intact *intact)
{
	int64_t last, from = intact->first_id;
	int code = database_query(db, "SELECT max(id) FROM readings", 0, &last);

	if (!code && last < from)
		return SQLITE_CORRUPT;
	if (!code && !last)
		return SQLITE_OK;
	if (!code) {
		from = MAX(from, last - GROUP_READINGS);
		code = check(db, intact->first_id > 1 ? from : last, last, &intact->last_id);
	}
	if (!is_damage(code))
		return code;
	intact->torn = true;
	code = check(db, from, INT64_MAX, &intact->last_id);
	return is_damage(code) && intact->last_id > intact->first_id ? SQLITE_OK : code;
}

int intact_find(sqlite3 *db, struct intact *intact)
{
	*intact = (struct intact){};
	return find_first(db, intact) ?: find_last(db, intact);
}
