// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/database.h"

#define BUSY_TIMEOUT_MS 30000

int database_connect(sqlite3 **db, const char *path, bool writable)
{
	char literal[PATH_MAX + 2];
	int code;

	/* The "./" stops SQLite from treating names such as ":memory:" and "file:x" specially. */
	snprintf(literal, sizeof(literal), "%s%s", *path == '/' ? "" : "./", path);
	code = sqlite3_open_v2(literal, db, writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY,
			       NULL);
	must(*db);
	sqlite3_extended_result_codes(*db, true);
	sqlite3_busy_timeout(*db, BUSY_TIMEOUT_MS);
	/* The file is untrusted, so it must not be able to run SQL of its own. */
	sqlite3_db_config(*db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(*db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_db_config(*db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	return code;
}

int database_query(sqlite3 *db, const char *sql, int64_t argument, int64_t *result)
{
	sqlite3_stmt *statement;
	int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);

	*result = 0;
	if (code)
		return code;
	if (sqlite3_bind_parameter_count(statement))
		sqlite3_bind_int64(statement, 1, argument);
	if (sqlite3_step(statement) == SQLITE_ROW)
		*result = sqlite3_column_int64(statement, 0);
	return sqlite3_finalize(statement);
}

static enum status not_a_recording(const char *path, struct error *error)
{
	return fail(
		error, STATUS_FAILED,
		"%.300s is not a recording; if it is compressed, decompress it first. 'laws record -o FILE' makes a recording",
		path);
}

enum status database_error(sqlite3 *db, const char *path, struct error *error)
{
	int code = sqlite3_errcode(db) & 0xff, err = sqlite3_system_errno(db);

	if (code == SQLITE_NOTADB)
		return not_a_recording(path, error);
	if (code == SQLITE_CORRUPT || code == SQLITE_ERROR)
		return fail(
			error, STATUS_FAILED,
			"%.300s is truncated or damaged; copy it again from the host that made it",
			path);
	return fail(error, STATUS_FAILED,
		    "cannot read %.300s: %s; check its permissions, and try again", path,
		    err ? strerror(err) : sqlite3_errmsg(db));
}

static int connect_and_identify(sqlite3 **db, const char *path, bool writable, int64_t *id)
{
	return database_connect(db, path, writable) ?:
		       database_query(*db, "PRAGMA application_id", 0, id);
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
 * A recorder that is killed in mid-write leaves a hot journal, and rolling that back needs
 * write access. Readers must not modify the recording, so this rolls back a temporary copy,
 * which is unlinked once it is open.
 */
static int open_recovered(sqlite3 **db, const char *path, int64_t *id)
{
	char dir[PATH_MAX - 32], copy[PATH_MAX], journal[PATH_MAX], *real = realpath(path, NULL);
	int code = SQLITE_READONLY;

	snprintf(dir, sizeof(dir), "%s/laws-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	if (real && mkdtemp(dir)) {
		snprintf(copy, sizeof(copy), "%s/copy", dir);
		snprintf(journal, sizeof(journal), "%s/copy-journal", dir);
		if (copy_file(real, "-journal", copy) && copy_file(real, "", copy)) {
			sqlite3_close(*db);
			code = connect_and_identify(db, copy, true, id);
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
		return fail(error, STATUS_FAILED, "cannot read %.300s: %m; check the path", path);
	if (!S_ISREG(status.st_mode))
		return fail(
			error, STATUS_FAILED,
			"%.300s is not a regular file; give the path of a recording, not of a directory, pipe or device",
			path);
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
	code = connect_and_identify(db, path, writable, &id);
	if (code == SQLITE_READONLY_ROLLBACK && !writable)
		code = open_recovered(db, path, &id);
	if (code || database_query(*db, "PRAGMA user_version", 0, &version))
		return database_error(*db, path, error);
	if (id != APPLICATION_ID || version < 1)
		return not_a_recording(path, error);
	if (version > FORMAT_VERSION)
		return fail(
			error, STATUS_FAILED,
			"%.300s has format version %lld, but this release reads only up to version %d; use a newer laws",
			path, (long long)version, FORMAT_VERSION);
	return STATUS_OK;
}
