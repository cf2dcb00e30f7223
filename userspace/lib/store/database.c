// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/database.h"
#include "store/files/paths.h"

#define BUSY_TIMEOUT_MS 30000

#define PAGE_COUNT_OFFSET 28
#define MAX_MISSING_SHARE 16 /* one part in so many */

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

int database_errno(sqlite3 *db, int code)
{
	int err = sqlite3_system_errno(db);

	if (code == SQLITE_READONLY_DIRECTORY)
		return EACCES;
	if ((code & 0xff) == SQLITE_FULL)
		return ENOSPC;
	if ((code & 0xff) != SQLITE_IOERR && (code & 0xff) != SQLITE_CANTOPEN)
		return 0;
	if (!err)
		sqlite3_file_control(db, "main", SQLITE_FCNTL_LAST_ERRNO, &err);
	return err;
}

static const char *advice_for(int err)
{
	if (err == EACCES || err == EPERM)
		return "check its permissions, and try again";
	if (err == EMFILE || err == ENFILE)
		return "close other files, or raise 'ulimit -n'";
	return "copy it to a local disk, and read the copy";
}

enum status database_error(sqlite3 *db, int code, const char *path, struct error *error)
{
	int err = database_errno(db, code);

	if ((code & 0xff) == SQLITE_NOTADB)
		return not_a_recording(path, error);
	if ((code & 0xff) == SQLITE_CORRUPT || (code & 0xff) == SQLITE_ERROR)
		return fail(
			error, STATUS_FAILED,
			"%.300s is truncated or damaged; copy it again from the host that made it",
			path);
	if ((code & 0xff) == SQLITE_BUSY)
		return fail(
			error, STATUS_FAILED,
			"cannot read %.300s: it stayed locked for %d s; resume the program that is writing to it, or read a copy",
			path, BUSY_TIMEOUT_MS / 1000);
	return fail(error, STATUS_FAILED, "cannot read %.300s: %s; %s", path,
		    err ? strerror(err) : sqlite3_errstr(code), advice_for(err));
}

static int identify(sqlite3 *db, int64_t *id, int64_t *version)
{
	return database_query(db, "PRAGMA application_id", 0, id) ?:
		       database_query(db, "PRAGMA user_version", 0, version);
}

/* Returns 0 or an errno. */
static int copy_file(const char *path, const char *suffix, const char *to)
{
	char source[PATH_MAX], target[PATH_MAX];
	ssize_t sent = -1;
	int in, out, err;

	snprintf(source, sizeof(source), "%s%s", path, suffix);
	snprintf(target, sizeof(target), "%s%s", to, suffix);
	in = open(source, O_RDONLY | O_CLOEXEC);
	out = in < 0 ? -1 : open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	while (in >= 0 && out >= 0 && (sent = sendfile(out, in, NULL, INT_MAX)) > 0)
		;
	err = sent ? errno : 0;
	close(in);
	close(out);
	return err;
}

/*
 * A recorder that is killed in mid-write leaves a hot journal, and rolling that back needs
 * write access. Readers must not modify the recording, so this rolls back a temporary copy,
 * which is unlinked once it is open.
 */
static enum status open_recovered(sqlite3 **db, const char *path, struct error *error)
{
	char dir[PATH_MAX - 32], copy[PATH_MAX], journal[PATH_MAX];
	struct path real = path_follow(path);
	int64_t ignored;
	int err;

	snprintf(dir, sizeof(dir), "%s/laws-XXXXXX", temporary_folder());
	err = mkdtemp(dir) ? 0 : errno;
	if (!err) {
		snprintf(copy, sizeof(copy), "%s/copy", dir);
		snprintf(journal, sizeof(journal), "%s/copy-journal", dir);
		err = copy_file(real.text, "-journal", copy);
		/* If the journal has gone, the file is complete again. */
		if (err == ENOENT)
			err = 0;
		else if (!err && !(err = copy_file(real.text, "", copy)))
			path = copy;
		sqlite3_close(*db);
		if (!database_connect(db, path, path == copy))
			identify(*db, &ignored, &ignored);
		unlink(journal);
		unlink(copy);
		rmdir(dir);
	}
	if (!err)
		return STATUS_OK;
	return fail(
		error, STATUS_FAILED,
		"the last write to %.250s was interrupted, and copying it and its journal to %.100s to undo that failed: %s; check that you can read both, or set TMPDIR to a folder that has room",
		real.text, temporary_folder(), strerror(err));
}

/*
 * tar and rsync note a file's size before they read it, so the header in their copy can count pages
 * that a write added in between. A file that ends within a page, or lacks more, was cut short.
 */
static bool lacks_only_newest_pages(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	off_t size = lseek(fd, 0, SEEK_END), missing;
	uint32_t pages = 0;

	if (pread(fd, &pages, sizeof(pages), PAGE_COUNT_OFFSET) != sizeof(pages))
		pages = 0;
	close(fd);
	missing = (off_t)be32toh(pages) * PAGE_BYTES - size;
	return size % PAGE_BYTES == 0 && missing > 0 && missing <= size / MAX_MISSING_SHARE;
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

enum status database_open(sqlite3 **db, const char *path, bool *short_file, struct error *error)
{
	enum status status = check_file(path, error);
	int64_t id = 0, version = 0;
	int code;

	*db = NULL;
	*short_file = false;
	if (status)
		return status;
	code = database_connect(db, path, false) ?: identify(*db, &id, &version);
	if (code == SQLITE_READONLY_ROLLBACK) {
		if (open_recovered(db, path, error))
			return STATUS_FAILED;
		code = identify(*db, &id, &version);
	}
	if (code == SQLITE_CORRUPT && lacks_only_newest_pages(path)) {
		/* This also makes SQLite take the file's real size over the header's. */
		sqlite3_db_config(*db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
		*short_file = true;
		code = identify(*db, &id, &version);
	}
	if (code)
		return database_error(*db, code, path, error);
	if (id != APPLICATION_ID || version < 1)
		return not_a_recording(path, error);
	if (version > FORMAT_VERSION)
		return fail(
			error, STATUS_FAILED,
			"%.300s has format version %lld, but this release reads only up to version %d; use a newer laws",
			path, (long long)version, FORMAT_VERSION);
	return STATUS_OK;
}
