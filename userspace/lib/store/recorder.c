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

/* A whole reading begins a group, which is the unit of dropping and of seeking. */
#define GROUP_READINGS 120
#define MIN_GROUPS 8
#define SPARE_PAGES 4

#define STRING(number) #number
#define DIGITS(number) STRING(number)

static const char schema[] =
	"BEGIN;"
	"PRAGMA application_id = " DIGITS(
		APPLICATION_ID) ";"
				"PRAGMA user_version = " DIGITS(
					FORMAT_VERSION) ";"
							"CREATE TABLE readings (id INTEGER PRIMARY KEY, unix_ns INTEGER NOT NULL, whole INTEGER NOT NULL,"
							" follows INTEGER NOT NULL, host BLOB NOT NULL, owners BLOB NOT NULL);"
							"CREATE INDEX groups ON readings (id, unix_ns) WHERE whole;"
							"COMMIT";

struct blob {
	char *bytes;
	size_t size;
};

static enum status exists_already(const struct recorder *r, struct error *error)
{
	return fail(error, STATUS_FAILED,
		    "%.300s exists already; choose another name, or give --append or --force",
		    r->path);
}

static enum status cannot_make(const struct recorder *r, struct error *error)
{
	return fail(error, STATUS_FAILED,
		    "cannot write to %.300s: %m; choose another place with -o", r->path);
}

/* This lock is of another kind than SQLite's, and keeps a second recorder out. */
static enum status take_lock(struct recorder *r, const char *path, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return cannot_make(r, error);
	if (r->lock)
		close(r->lock - 1);
	r->lock = fd + 1;
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail(error, STATUS_FAILED,
			    "another laws is recording to %.300s; stop it, or choose another name",
			    r->path);
	return STATUS_OK;
}

static enum status check_host(const struct recorder *r, const char *host, struct error *error)
{
	struct recording recording;
	enum status status = recording_open(&recording, r->path, error)			  ?:
				     recording_seek(&recording, recording.last_ns, error) ?:
				     recording_next(&recording, error);

	if (!status && strcmp(recording.now.host, host) != 0)
		status = fail(error, STATUS_FAILED,
			      "%.300s is a recording of %s, not of this host; choose another name",
			      r->path, recording.now.host);
	recording_close(&recording);
	return status;
}

enum status recorder_prepare(struct recorder *r, const char *host, struct error *error)
{
	struct stat status;

	if (lstat(r->path, &status))
		return errno == ENOENT ? STATUS_OK : cannot_make(r, error);
	if (r->if_present == PRESENT_REFUSE)
		return exists_already(r, error);
	if (r->if_present == PRESENT_REPLACE && !S_ISREG(status.st_mode))
		return fail(error, STATUS_FAILED,
			    "%.300s is not a regular file; choose another name", r->path);
	if (r->if_present == PRESENT_REPLACE)
		return take_lock(r, r->path, error);
	return check_host(r, host, error)	    ?:
		       take_lock(r, r->path, error) ?:
						      database_open(&r->db, r->path, true, error);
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

/* Pages that are freed are used again, so the file stops growing. The newest group always stays. */
static int make_room(const struct recorder *r, int64_t bytes)
{
	int64_t page, pages, free_pages, second, ignored;
	int code = database_ask(r->db, "PRAGMA page_size", 0, &page);

	while (!code) {
		code = database_ask(r->db, "PRAGMA page_count", 0, &pages) ?:
			       database_ask(r->db, "PRAGMA freelist_count", 0, &free_pages);
		if (code ||
		    (pages - free_pages + SPARE_PAGES) * page + bytes + bytes / 64 <= r->max_bytes)
			break;
		code = database_ask(
			r->db, "SELECT id FROM readings WHERE whole ORDER BY id LIMIT 1 OFFSET 1",
			0, &second);
		if (code || !second)
			break;
		code = database_ask(r->db, "DELETE FROM readings WHERE id < ?1", second, &ignored);
	}
	return code;
}

static int insert(struct recorder *r, const struct snapshot *previous,
		  const struct snapshot *snapshot)
{
	static const struct snapshot nothing;
	bool whole = !previous || r->group_readings >= GROUP_READINGS ||
		     r->group_bytes > r->max_bytes / MIN_GROUPS;
	struct blob host = encode(host_sections, whole ? &nothing : previous, snapshot);
	struct blob rows = encode(row_sections, whole ? &nothing : previous, snapshot);
	int64_t bytes = (int64_t)(host.size + rows.size);
	sqlite3_stmt *statement = NULL;
	int code = sqlite3_exec(r->db, "BEGIN IMMEDIATE", NULL, NULL, NULL) ?:
			   make_room(r, bytes)				    ?:
			   sqlite3_prepare_v2(r->db,
					      "INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?)",
					      -1, &statement, NULL);

	if (!code) {
		sqlite3_bind_int64(statement, 1, (int64_t)snapshot->wall_ns);
		sqlite3_bind_int(statement, 2, whole);
		sqlite3_bind_int(statement, 3, !!previous);
		sqlite3_bind_blob64(statement, 4, host.bytes, host.size, SQLITE_STATIC);
		sqlite3_bind_blob64(statement, 5, rows.bytes, rows.size, SQLITE_STATIC);
		sqlite3_step(statement);
		code = sqlite3_finalize(statement) ?:
						     sqlite3_exec(r->db, "COMMIT", NULL, NULL, NULL);
	}
	r->group_readings = whole ? 1 : r->group_readings + 1;
	r->group_bytes = whole ? bytes : r->group_bytes + bytes;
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

/* A journal that an older file of this name left would be played into the new one. */
static enum status publish(const struct recorder *r, const char *draft, struct error *error)
{
	char journal[PATH_MAX + 16];

	snprintf(journal, sizeof(journal), "%s-journal", r->path);
	if (r->if_present != PRESENT_REPLACE && !access(r->path, F_OK))
		return exists_already(r, error);
	unlink(journal);
	if (r->if_present != PRESENT_REPLACE &&
	    !renameat2(AT_FDCWD, draft, AT_FDCWD, r->path, RENAME_NOREPLACE))
		return STATUS_OK;
	if (r->if_present != PRESENT_REPLACE && errno == EEXIST)
		return exists_already(r, error);
	/* Some file systems cannot promise not to replace. */
	return rename(draft, r->path) ? cannot_make(r, error) : STATUS_OK;
}

/* It is made under another name, so that whatever has the real one can be read. */
static enum status create(struct recorder *r, const struct snapshot *first, struct error *error)
{
	char draft[PATH_MAX + 16];
	mode_t mask = umask(0);
	enum status status;
	int fd, code;

	umask(mask);
	snprintf(draft, sizeof(draft), "%s.XXXXXX", r->path);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return cannot_make(r, error);
	fchmod(fd, 0666 & ~mask);
	close(fd);

	code = database_connect(&r->db, draft, true)		     ?:
		       sqlite3_exec(r->db, schema, NULL, NULL, NULL) ?:
								       insert(r, NULL, first);
	sqlite3_close(r->db);
	r->db = NULL;
	status = code ? cannot_add(r, code, "choose another place with -o", error) :
		 take_lock(r, draft, error) ?:
					      publish(r, draft, error);
	if (status)
		unlink(draft);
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
			"it keeps what came before. Make room or lower --max-size, and go on with --append",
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
