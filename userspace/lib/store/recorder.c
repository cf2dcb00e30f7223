// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/codec.h"
#include "store/database.h"
#include "store/recorder.h"
#include "store/recording.h"

/*
 * A keyframe (the column "whole") is a reading that stands alone. The others are deltas
 * from the previous reading. Each keyframe starts a group, the unit in which readings are
 * dropped and sought.
 */
#define GROUP_READINGS 120
#define MIN_GROUPS 8
#define SPARE_PAGES 4

static const char schema[] =
	"BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;"
	"CREATE TABLE readings (id INTEGER PRIMARY KEY, unix_ns INTEGER NOT NULL,"
	" whole INTEGER NOT NULL, follows INTEGER NOT NULL, host BLOB NOT NULL,"
	" owners BLOB NOT NULL);"
	"CREATE INDEX groups ON readings (id, unix_ns) WHERE whole;"
	"COMMIT";

struct blob {
	char *bytes;
	size_t size;
};

static enum status already_exists(const struct recorder *r, struct error *error)
{
	return fail(
		error, STATUS_FAILED,
		"%.300s already exists; choose another name, add to it with --append, or replace it with --force",
		r->path);
}

static enum status cannot_create(const struct recorder *r, struct error *error)
{
	return fail(error, STATUS_FAILED, "cannot write to %.300s: %m; choose another path with -o",
		    r->path);
}

/* Keeps a second recorder out. flock() does not interfere with SQLite's own POSIX locks. */
static enum status take_lock(struct recorder *r, const char *path, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return cannot_create(r, error);
	if (r->lock)
		close(r->lock - 1);
	r->lock = fd + 1;
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail(
			error, STATUS_FAILED,
			"another laws process is recording to %.300s; stop it, or choose another name",
			r->path);
	return STATUS_OK;
}

static enum status open_for_append(struct recorder *r, const char *host, struct error *error)
{
	struct recording recording;
	enum status status = recording_open(&recording, r->path, error)			  ?:
				     recording_seek(&recording, recording.last_ns, error) ?:
				     recording_next(&recording, error);

	if (!status && strcmp(recording.now.host, host) != 0)
		status = fail(
			error, STATUS_FAILED,
			"%.300s was recorded on %s, so this host cannot append to it; choose another name",
			r->path, recording.now.host);
	recording_close(&recording);
	if (status)
		return status;
	return take_lock(r, r->path, error) ?: database_open(&r->db, r->path, true, error);
}

enum status recorder_prepare(struct recorder *r, const char *host, struct error *error)
{
	struct stat status;

	if (lstat(r->path, &status))
		return errno == ENOENT ? STATUS_OK : cannot_create(r, error);
	if (r->if_present == PRESENT_REFUSE)
		return already_exists(r, error);
	if (r->if_present == PRESENT_APPEND)
		return open_for_append(r, host, error);
	if (!S_ISREG(status.st_mode))
		return fail(error, STATUS_FAILED,
			    "%.300s is not a regular file; choose another name", r->path);
	return take_lock(r, r->path, error);
}

static int execute(const struct recorder *r, const char *sql)
{
	return sqlite3_exec(r->db, sql, NULL, NULL, NULL);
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

/*
 * Drops the oldest groups, but never the newest, until @bytes more would fit. SQLite reuses
 * the freed pages, so the file stops growing.
 */
static int make_room(const struct recorder *r, int64_t bytes)
{
	static const char used_sql[] =
		"SELECT (page_count - freelist_count + ?1) * page_size"
		" FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
	static const char second_group_sql[] =
		"SELECT id FROM readings WHERE whole ORDER BY id LIMIT 1 OFFSET 1";
	int64_t used, second, ignored;
	int code;

	do {
		code = database_query(r->db, used_sql, SPARE_PAGES, &used);
		if (code || used + bytes + bytes / 64 <= r->max_bytes)
			break;
		code = database_query(r->db, second_group_sql, 0, &second);
		if (code || !second)
			break;
		code = database_query(r->db, "DELETE FROM readings WHERE id < ?1", second,
				      &ignored);
	} while (!code);
	return code;
}

static int insert(struct recorder *r, const struct snapshot *previous,
		  const struct snapshot *snapshot)
{
	static const struct snapshot empty;
	bool keyframe = !previous || r->group_readings >= GROUP_READINGS ||
			r->group_bytes > r->max_bytes / MIN_GROUPS;
	struct blob host = encode(host_sections, keyframe ? &empty : previous, snapshot);
	struct blob rows = encode(row_sections, keyframe ? &empty : previous, snapshot);
	int64_t bytes = (int64_t)(host.size + rows.size);
	sqlite3_stmt *statement = NULL;
	int code = execute(r, "BEGIN IMMEDIATE") ?: make_room(r, bytes);

	if (!code)
		code = sqlite3_prepare_v2(r->db,
					  "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?)", -1,
					  &statement, NULL);
	if (!code) {
		sqlite3_bind_int64(statement, 1, (int64_t)snapshot->wall_ns);
		sqlite3_bind_int(statement, 2, keyframe);
		sqlite3_bind_int(statement, 3, !!previous);
		sqlite3_bind_blob64(statement, 4, host.bytes, host.size, SQLITE_STATIC);
		sqlite3_bind_blob64(statement, 5, rows.bytes, rows.size, SQLITE_STATIC);
		sqlite3_step(statement);
		code = sqlite3_finalize(statement) ?: execute(r, "COMMIT");
	}
	r->group_readings = keyframe ? 1 : r->group_readings + 1;
	r->group_bytes = keyframe ? bytes : r->group_bytes + bytes;
	free(host.bytes);
	free(rows.bytes);
	return code;
}

static enum status cannot_add(const struct recorder *r, int code, const char *advice,
			      struct error *error)
{
	return fail(error, STATUS_FAILED, "cannot write to %.300s: %s; %s", r->path,
		    (code & 0xff) == SQLITE_FULL ? "the disk is full" : sqlite3_errstr(code),
		    advice);
}

/*
 * Gives the finished file its real name. A journal left by an older file of that name is
 * removed first, or SQLite would apply it to the new file.
 */
static enum status publish(const struct recorder *r, const char *temp_path, struct error *error)
{
	char journal[PATH_MAX + 16];

	snprintf(journal, sizeof(journal), "%s-journal", r->path);
	if (r->if_present != PRESENT_REPLACE && !access(r->path, F_OK))
		return already_exists(r, error);
	unlink(journal);
	if (r->if_present != PRESENT_REPLACE &&
	    !renameat2(AT_FDCWD, temp_path, AT_FDCWD, r->path, RENAME_NOREPLACE))
		return STATUS_OK;
	if (r->if_present != PRESENT_REPLACE && errno == EEXIST)
		return already_exists(r, error);
	/* This also serves file systems that do not support RENAME_NOREPLACE. */
	return rename(temp_path, r->path) ? cannot_create(r, error) : STATUS_OK;
}

/*
 * The file is built under a temporary name, so the real name always holds a readable
 * recording.
 */
static enum status create(struct recorder *r, const struct snapshot *first, struct error *error)
{
	char temp_path[PATH_MAX + 16], *sql;
	mode_t mask = umask(0);
	enum status status;
	int fd, code;

	umask(mask);
	snprintf(temp_path, sizeof(temp_path), "%s.XXXXXX", r->path);
	fd = mkostemp(temp_path, O_CLOEXEC);
	if (fd < 0)
		return cannot_create(r, error);
	fchmod(fd, 0666 & ~mask);
	close(fd);

	sql = must(sqlite3_mprintf(schema, APPLICATION_ID, FORMAT_VERSION));
	code = database_connect(&r->db, temp_path, true) ?:
		       execute(r, sql)			 ?:
							   insert(r, NULL, first);
	sqlite3_free(sql);
	sqlite3_close(r->db);
	r->db = NULL;
	if (code)
		status = cannot_add(r, code, "choose another path with -o", error);
	else
		status = take_lock(r, temp_path, error) ?: publish(r, temp_path, error);
	if (status)
		unlink(temp_path);
	return status ?: database_open(&r->db, r->path, true, error);
}

enum status recorder_add(struct recorder *r, const struct snapshot *previous,
			 const struct snapshot *snapshot, struct error *error)
{
	int code;

	if (!r->db)
		return create(r, snapshot, error);
	code = insert(r, previous, snapshot);
	if (code)
		return cannot_add(
			r, code,
			"the earlier readings are kept. Free some space or lower --max-size, then continue with --append",
			error);
	return STATUS_OK;
}

void recorder_close(struct recorder *r)
{
	sqlite3_close(r->db);
	if (r->lock)
		close(r->lock - 1);
	r->db = NULL;
	r->lock = 0;
}
