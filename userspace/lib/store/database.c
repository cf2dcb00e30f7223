// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/database.h"

#define PATIENCE_MS 30000

int database_connect(sqlite3 **db, const char *path, bool writable)
{
	char plain[PATH_MAX + 2];
	int code;

	/* SQLite gives a meaning to names such as ":memory:" and "file:x". */
	snprintf(plain, sizeof(plain), "%s%s", *path == '/' ? "" : "./", path);
	code = sqlite3_open_v2(plain, db, writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY,
			       NULL);
	must(*db);
	sqlite3_extended_result_codes(*db, true);
	sqlite3_busy_timeout(*db, PATIENCE_MS);
	/* A file from elsewhere must not be able to run its own queries. */
	sqlite3_db_config(*db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(*db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(*db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	return code;
}

int database_ask(sqlite3 *db, const char *sql, int64_t argument, int64_t *answer)
{
	sqlite3_stmt *statement;
	int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);

	*answer = 0;
	if (code)
		return code;
	if (sqlite3_bind_parameter_count(statement))
		sqlite3_bind_int64(statement, 1, argument);
	if (sqlite3_step(statement) == SQLITE_ROW)
		*answer = sqlite3_column_int64(statement, 0);
	return sqlite3_finalize(statement);
}

static enum status not_a_recording(const char *path, struct error *error)
{
	return fail(
		error, STATUS_FAILED,
		"%.300s is not a recording; if it is compressed, unpack it, or make one with 'laws record -o FILE'",
		path);
}

enum status database_fault(sqlite3 *db, const char *path, struct error *error)
{
	int code = sqlite3_errcode(db) & 0xff;

	if (code == SQLITE_NOTADB)
		return not_a_recording(path, error);
	if (code == SQLITE_CORRUPT || code == SQLITE_ERROR)
		return fail(
			error, STATUS_FAILED,
			"%.300s is cut short or damaged; copy it again from the host that made it",
			path);
	return fail(error, STATUS_FAILED,
		    "cannot read %.300s: %s; check its permissions, and try again", path,
		    sqlite3_system_errno(db) ? strerror(sqlite3_system_errno(db)) :
					       sqlite3_errmsg(db));
}

static bool copy_file(const char *path, const char *suffix, const char *to)
{
	char source[PATH_MAX], target[PATH_MAX];
	ssize_t sent = -1;
	int in, out;

	snprintf(source, sizeof(source), "%s%s", path, suffix);
	snprintf(target, sizeof(target), "%s%s", to, suffix);
	in = open(source, O_RDONLY | O_CLOEXEC);
	out = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	while (in >= 0 && out >= 0 && (sent = sendfile(out, in, NULL, INT_MAX)) > 0)
		;
	close(in);
	close(out);
	return !sent;
}

/*
 * A recorder that is killed while it writes leaves a journal, and undoing that takes the right to
 * write. A reader changes nothing, and undoes it in a copy that has no name once it is open.
 */
static int open_recovered(sqlite3 **db, const char *path)
{
	char dir[PATH_MAX - 32], copy[PATH_MAX], journal[PATH_MAX], *real = realpath(path, NULL);
	int code = SQLITE_READONLY;
	int64_t ignored;

	snprintf(dir, sizeof(dir), "%s/laws-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (real && mkdtemp(dir)) {
		snprintf(copy, sizeof(copy), "%s/copy", dir);
		snprintf(journal, sizeof(journal), "%s/copy-journal", dir);
		if (copy_file(real, "-journal", copy) && copy_file(real, "", copy)) {
			sqlite3_close(*db);
			code = database_connect(db, copy, true) ?:
				       database_ask(*db, "PRAGMA application_id", 0, &ignored);
		}
		unlink(journal);
		unlink(copy);
		rmdir(dir);
	}
	free(real);
	return code;
}

static enum status check_file(const char *path, struct error *error)
{
	struct stat status;

	if (stat(path, &status))
		return fail(error, STATUS_FAILED, "cannot read %.300s: %m; check the name", path);
	if (!S_ISREG(status.st_mode))
		return fail(error, STATUS_FAILED,
			    "%.300s is not a regular file; name a recording on a disk", path);
	if (!status.st_size)
		return fail(error, STATUS_FAILED,
			    "%.300s is empty; copy it again from the host that made it", path);
	return STATUS_OK;
}

enum status database_open(sqlite3 **db, const char *path, bool writable, struct error *error)
{
	enum status status = check_file(path, error);
	int64_t id, version;
	int code;

	*db = NULL;
	if (status)
		return status;
	code = database_connect(db, path, writable) ?:
		       database_ask(*db, "PRAGMA application_id", 0, &id);
	if (code == SQLITE_READONLY_ROLLBACK && !writable)
		code = open_recovered(db, path);
	if (code || database_ask(*db, "PRAGMA application_id", 0, &id) ||
	    database_ask(*db, "PRAGMA user_version", 0, &version))
		return database_fault(*db, path, error);
	if (id != APPLICATION_ID || version < 1)
		return not_a_recording(path, error);
	if (version > FORMAT_VERSION)
		return fail(
			error, STATUS_FAILED,
			"%.300s has format %lld, and this release reads only %d; use a newer laws",
			path, (long long)version, FORMAT_VERSION);
	return STATUS_OK;
}
