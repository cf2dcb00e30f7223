// SPDX-License-Identifier: GPL-2.0-only
/*
 * A recording uses SQLite's rollback journal, in which a reader blocks the writer. A write-ahead log
 * would not block, but it grows for as long as a reader stays, is left behind when the file is moved
 * or copied, and does not work on network file systems or in a read-only folder.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/database.h"
#include "store/recorder_file.h"
#include "store/recording.h"
#include "util/format.h"

/* A short wait lets readers finish, and keeps new ones out. It is not repeated at once. */
#define WAIT_MS 100
#define WAIT_PAUSE_NS (2 * NS_PER_S)

/* Readers may block a larger file for longer, so that copying it never writes faster than this. */
#define MIN_PATIENCE_NS NS_PER_S
#define COPY_BYTES_PER_S 4e6

#define MAX_QUEUED_BYTES (32 << 20)

static void PRINTF_LIKE(2, 3) notify(const struct recorder *r, const char *fmt, ...)
{
	struct sentence message;

	FORMAT_ARGS(message.text, sizeof(message.text), fmt);
	if (r->notify)
		r->notify(message.text);
}

static enum status check_appendable(struct recording *old, const char *host, struct error *error)
{
	enum status status = recording_seek(old, old->last_id, error) ?: recording_next(old, error);

	if (!status && old->torn)
		return fail(
			error, STATUS_FAILED,
			"%.300s was copied during a write, lost its journal or has a damaged end, so it can be read but not added to; choose another name",
			old->path);
	if (!status && strcmp(old->now.host, host) != 0)
		return fail(
			error, STATUS_FAILED,
			"%.300s was recorded on %s, so this host cannot append to it; choose another name",
			old->path, old->now.host);
	return status;
}

static enum status open_for_append(struct recorder *r, const char *host, struct error *error)
{
	struct recording old = {};
	enum status status = recorder_file_lock(r, error);

	status = status ?: recording_open(&old, r->path, error);
	status = status ?: check_appendable(&old, host, error);
	r->queue.last_id = old.last_id;
	r->queue.last_ns = old.last_ns;
	recording_close(&old);
	return status ?: recorder_file_connect(r, error);
}

static enum status find_real_name(struct recorder *r, struct error *error)
{
	struct path file = path_follow(r->path);

	if (!realpath(path_folder(file.text).text, r->name.text))
		return recorder_file_errno(r, errno, error);
	APPEND(r->name.text, "%s%s", r->name.text[1] ? "/" : "", basename(file.text));
	if (strlen(basename(file.text)) + strlen("-journal") > NAME_MAX)
		return fail(
			error, STATUS_FAILED,
			"the name %.300s leaves no room for the suffix of its journal; choose a shorter one",
			r->path);
	return STATUS_OK;
}

enum status recorder_prepare(struct recorder *r, const char *host, struct error *error)
{
	struct stat status;

	if (r->if_present == PRESENT_REFUSE && !lstat(r->path, &status))
		return recorder_file_errno(r, EEXIST, error);
	if (find_real_name(r, error))
		return STATUS_FAILED;
	if (lstat(r->name.text, &status))
		return errno == ENOENT ? STATUS_OK : recorder_file_errno(r, errno, error);
	if (!S_ISREG(status.st_mode))
		return fail(error, STATUS_FAILED,
			    "%.300s is not a regular file; choose another name", r->path);
	/* An empty file, such as mktemp makes, has nothing to keep. */
	if (r->if_present == PRESENT_APPEND && !status.st_size)
		r->if_present = PRESENT_REPLACE;
	if (r->if_present == PRESENT_APPEND)
		return open_for_append(r, host, error);
	return recorder_file_lock(r, error);
}

/* What waits in the queue depends on the readings in the file, so it goes too. */
static enum status abandon_file(struct recorder *r, const char *reason, struct error *error)
{
	recorder_file_close(r);
	notify(r, "%.300s %s; recording continues in a new file", r->path, reason);
	return fail(error, STATUS_FAILED, "%.300s %s", r->path, reason);
}

/*
 * A move to another file system ends with a deletion, and its copy may lack the newest readings.
 * Without room to restore the file, the recorder lets go of it, which frees its space.
 */
static enum status restore_file(struct recorder *r, struct error *error)
{
	struct path old = {};

	if (access(path_folder(r->name.text).text, W_OK))
		return recorder_file_errno(r, errno, error);
	APPEND(old.text, "%s", r->path);
	recorder_file_choose_free_name(r);
	if (recorder_file_copy(r, false, 0, error))
		return abandon_file(
			r, "was deleted or moved to another file system, and could not be restored",
			error);
	notify(r,
	       "%.300s was deleted, replaced or moved to another file system, so the whole recording was restored as %.300s; to remove a recording, stop the recorder first",
	       old.text, r->path);
	return STATUS_OK;
}

static enum status find_file(struct recorder *r, bool *changed, struct error *error)
{
	enum whereabouts where = recorder_file_follow(r);

	*changed = where != FILE_IN_PLACE;
	if (where == FILE_MOVED)
		notify(r, "the recording was moved, and continues in %.300s", r->path);
	return where == FILE_DELETED ? restore_file(r, error) : STATUS_OK;
}

/*
 * Some SQLite clients turn on the write-ahead log of any file that they open. That cannot be undone
 * while one is connected, but the readings can still be moved from the log into the file.
 */
static void avoid_log(sqlite3 *db)
{
	sqlite3_busy_timeout(db, 0);
	sqlite3_wal_checkpoint(db, NULL);
	sqlite3_exec(db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
}

static int write_queue(struct recorder *r)
{
	bool waits = !r->blocked_ns || monotonic_ns() - r->waited_ns > WAIT_PAUSE_NS;
	int code;

	sqlite3_busy_timeout(r->db, waits ? WAIT_MS : 0);
	code = reading_queue_write(&r->queue, r->db, r->max_bytes);
	if (!code) {
		reading_queue_confirm(&r->queue);
		avoid_log(r->db);
	}
	if ((code & 0xff) != SQLITE_BUSY) {
		r->blocked_ns = 0;
		r->copy_failed = false;
		return code;
	}
	r->blocked_ns = r->blocked_ns ?: monotonic_ns();
	r->waited_ns = waits ? monotonic_ns() : r->waited_ns;
	return SQLITE_BUSY;
}

/* The old file takes up space until its reader ends, so a routine copy leaves as much again free. */
static bool leave_readers_behind(struct recorder *r, bool finishing)
{
	int64_t size = recorder_file_size(r);
	double patience_ns = MIN_PATIENCE_NS + (double)size / COPY_BYTES_PER_S * NS_PER_S;
	bool urgent = finishing || (r->queue.bytes > MAX_QUEUED_BYTES / 2 && !r->copy_failed);
	struct error ignored;

	if (!urgent && (double)(monotonic_ns() - r->blocked_ns) < patience_ns)
		return false;
	r->copy_failed = recorder_file_copy(r, true, urgent ? r->queue.bytes : size, &ignored);
	r->blocked_ns = monotonic_ns();
	return !r->copy_failed;
}

static bool is_ruined(int code)
{
	code &= 0xff;
	return code == SQLITE_MISMATCH || code == SQLITE_CORRUPT || code == SQLITE_NOTADB ||
	       code == SQLITE_ERROR;
}

static enum status add_to_file(struct recorder *r, bool finishing, struct error *error)
{
	bool changed;
	int code;

	if (find_file(r, &changed, error))
		return STATUS_FAILED;
	code = write_queue(r);
	/* A write also fails if the file is moved in the middle of it. */
	if (code && find_file(r, &changed, error))
		return STATUS_FAILED;
	if (code && (changed || (code == SQLITE_BUSY && leave_readers_behind(r, finishing))))
		code = write_queue(r);
	if (!code || (code == SQLITE_BUSY && !finishing && r->queue.bytes <= MAX_QUEUED_BYTES))
		return STATUS_OK;
	if (is_ruined(code) && r->started)
		return abandon_file(r, "was overwritten or damaged by another program", error);
	return recorder_file_error(r, r->db, code, error);
}

static enum status create_file(struct recorder *r, bool replace, struct error *error)
{
	r->queue.last_id = r->queue.last_ns = 0;
	if (r->started)
		recorder_file_choose_free_name(r);
	if (recorder_file_create(r, replace, false, error))
		return STATUS_FAILED;
	reading_queue_confirm(&r->queue);
	if (r->started)
		notify(r, "the new file is %.300s", r->path);
	return STATUS_OK;
}

/* An old file is kept until there is an interval, in case the run ends before it has really begun. */
static enum status start(struct recorder *r, const struct snapshot *previous,
			 const struct snapshot *snapshot, struct error *error)
{
	bool replace = r->if_present == PRESENT_REPLACE;
	enum status status = *r->name.text ? STATUS_OK : find_real_name(r, error);

	reading_queue_add(&r->queue, previous, snapshot, r->max_bytes);
	if (!status && replace && r->lock && !previous)
		return recorder_file_create(r, true, true, error);
	status = status ?: r->db ? add_to_file(r, false, error) : create_file(r, replace, error);
	r->started = !status;
	return status;
}

/* After a loss, the interval is stored with both of its ends, so that it is not part of the gap. */
static enum status add_interval(struct recorder *r, const struct snapshot *previous,
				const struct snapshot *snapshot, struct error *error)
{
	size_t earlier = r->queue.count;
	enum status status;

	if (previous && (*r->failure.message || !r->db))
		reading_queue_add(&r->queue, NULL, previous, r->max_bytes);
	reading_queue_add(&r->queue, previous, snapshot, r->max_bytes);
	status = r->db ? add_to_file(r, false, error) : create_file(r, false, error);
	if (status)
		reading_queue_truncate(&r->queue, earlier);
	if (status && !r->db)
		r->lost += reading_queue_truncate(&r->queue, 0);
	return status;
}

enum status recorder_add(struct recorder *r, const struct snapshot *previous,
			 const struct snapshot *snapshot, struct error *error)
{
	bool had_file = r->db;
	struct error failure;
	enum status status;

	if (!r->started)
		return start(r, previous, snapshot, error);
	status = add_interval(r, previous, snapshot, &failure);
	if (status && had_file && !r->db)
		status = add_interval(r, previous, snapshot, &failure);

	if (status && strcmp(failure.message, r->failure.message) != 0)
		notify(r, "%s. Until then the recording has a gap, and laws keeps trying",
		       failure.message);
	if (!status && *r->failure.message)
		notify(r, "%.300s can be written again; %" PRIu64 " interval%s lost so far",
		       r->path, r->lost, r->lost == 1 ? " was" : "s were");
	r->lost += !!status;
	r->failure = status ? failure : (struct error){};
	return STATUS_OK;
}

enum status recorder_finish(struct recorder *r, struct error *error)
{
	struct error failure = r->failure;

	if (r->db && r->queue.count)
		add_to_file(r, true, &failure);
	r->lost += reading_queue_truncate(&r->queue, 0);
	if (!*failure.message)
		return STATUS_OK;
	return fail(error, STATUS_FAILED,
		    "%s. The end of the recording is missing; in all, %" PRIu64
		    " interval%s lost. To continue, use --append",
		    failure.message, r->lost, r->lost == 1 ? " was" : "s were");
}

void recorder_close(struct recorder *r)
{
	recorder_file_close(r);
	reading_queue_truncate(&r->queue, 0);
}
