// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "store/codec.h"
#include "store/database.h"
#include "store/reading_queue.h"

#define MIN_GROUPS 8
#define SPARE_PAGES 4

struct blob {
	char *bytes;
	size_t size;
};

struct queued_reading {
	int64_t unix_ns;
	bool keyframe, follows;
	struct blob host, rows;
};

static int64_t size_of(const struct queued_reading *reading)
{
	return (int64_t)(reading->host.size + reading->rows.size);
}

static struct blob encode(const struct section *sections, const struct snapshot *old,
			  const struct snapshot *new)
{
	struct blob blob = {};
	FILE *out = must(open_memstream(&blob.bytes, &blob.size));

	codec_encode(out, sections, old, new);
	if (fclose(out))
		must(NULL);
	return blob;
}

void reading_queue_add(struct reading_queue *q, const struct snapshot *previous,
		       const struct snapshot *snapshot, int64_t max_bytes)
{
	static const struct snapshot empty;
	bool keyframe = !previous || q->group_readings >= GROUP_READINGS ||
			q->group_bytes > max_bytes / MIN_GROUPS;
	const struct snapshot *base = keyframe ? &empty : previous;
	struct queued_reading reading = { (int64_t)snapshot->wall_ns, keyframe, previous,
					  encode(host_sections, base, snapshot),
					  encode(row_sections, base, snapshot) };

	*PUSH(q->readings, q->count) = reading;
	q->bytes += size_of(&reading);
	q->group_readings = keyframe ? 1 : q->group_readings + 1;
	q->group_bytes = (keyframe ? 0 : q->group_bytes) + size_of(&reading);
}

/*
 * Drops the oldest groups, but never the newest, until @bytes more would fit. SQLite reuses
 * the freed pages, so the file stops growing.
 */
static int make_room(sqlite3 *db, int64_t bytes, int64_t max_bytes)
{
	static const char used_sql[] =
		"SELECT (page_count - freelist_count + ?1) * page_size"
		" FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
	static const char second_group_sql[] =
		"SELECT id FROM readings WHERE whole ORDER BY id LIMIT 1 OFFSET 1";
	int64_t used, second, ignored;
	int code;

	do {
		code = database_query(db, used_sql, SPARE_PAGES, &used);
		if (code || used + bytes + bytes / 64 <= max_bytes)
			break;
		code = database_query(db, second_group_sql, 0, &second);
		if (code || !second)
			break;
		code = database_query(db, "DELETE FROM readings WHERE id < ?1", second, &ignored);
	} while (!code);
	return code;
}

static int insert(sqlite3 *db, int64_t id, const struct queued_reading *reading)
{
	sqlite3_stmt *statement;
	int code = sqlite3_prepare_v2(db, "INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?)", -1,
				      &statement, NULL);

	if (code)
		return code;
	sqlite3_bind_int64(statement, 1, id);
	sqlite3_bind_int64(statement, 2, reading->unix_ns);
	sqlite3_bind_int(statement, 3, reading->keyframe);
	sqlite3_bind_int(statement, 4, reading->follows);
	sqlite3_bind_blob64(statement, 5, reading->host.bytes, reading->host.size, SQLITE_STATIC);
	sqlite3_bind_blob64(statement, 6, reading->rows.bytes, reading->rows.size, SQLITE_STATIC);
	sqlite3_step(statement);
	return sqlite3_finalize(statement);
}

/* A delta must land on the reading that it was made from. A commit can fail and yet leave rows. */
static int check_end(const struct reading_queue *q, sqlite3 *db)
{
	int64_t last_ns;
	int code = database_query(db, "SELECT unix_ns FROM readings WHERE id = ?1", q->last_id,
				  &last_ns);

	if (code || last_ns != q->last_ns)
		return code ?: SQLITE_MISMATCH;
	return database_query(db, "DELETE FROM readings WHERE id > ?1", q->last_id, &last_ns);
}

int reading_queue_write(const struct reading_queue *q, sqlite3 *db, int64_t max_bytes)
{
	int code = sqlite3_exec(db, "BEGIN EXCLUSIVE", NULL, NULL, NULL) ?: check_end(q, db);

	for (size_t i = 0; !code && i < q->count; i++)
		code = make_room(db, size_of(&q->readings[i]), max_bytes) ?:
			       insert(db, q->last_id + 1 + (int64_t)i, &q->readings[i]);
	code = code ?: sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
	if (!sqlite3_get_autocommit(db))
		sqlite3_exec(db, "ROLLBACK", NULL, NULL, NULL);
	return code;
}

void reading_queue_confirm(struct reading_queue *q)
{
	q->last_id += (int64_t)q->count;
	if (q->count)
		q->last_ns = q->readings[q->count - 1].unix_ns;
	reading_queue_truncate(q, 0);
}

uint64_t reading_queue_truncate(struct reading_queue *q, size_t count)
{
	uint64_t intervals = 0;

	while (q->count > count) {
		struct queued_reading *reading = &q->readings[--q->count];

		intervals += reading->follows;
		q->bytes -= size_of(reading);
		free(reading->host.bytes);
		free(reading->rows.bytes);
	}
	if (!q->count) {
		free(q->readings);
		q->readings = NULL;
	}
	return intervals;
}
