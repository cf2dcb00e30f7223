// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "store/database.h"
#include "store/recorder_file.h"
#include "store/files/staged_file.h"
#include "util/format.h"

/* SQLite locks the 512 bytes at 1 GiB, and stores nothing in the rest of that page. */
#define RECORDER_LOCK_BYTE (0x40000000 + 1024)

static const char schema[] =
	"PRAGMA page_size = %d; BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;"
	"CREATE TABLE readings (id INTEGER PRIMARY KEY, unix_ns INTEGER NOT NULL,"
	" whole INTEGER NOT NULL, follows INTEGER NOT NULL, host BLOB NOT NULL,"
	" owners BLOB NOT NULL);"
	"CREATE INDEX groups ON readings (id, unix_ns) WHERE whole;"
	"COMMIT";

static enum status cannot_write(const struct recorder *r, const char *cause, const char *advice,
				struct error *error)
{
	return fail(error, STATUS_FAILED, "cannot write to %.300s: %s; %s", r->path, cause, advice);
}

enum status recorder_file_errno(const struct recorder *r, int err, struct error *error)
{
	switch (err) {
	case EEXIST:
		return fail(
			error, STATUS_FAILED,
			"%.300s already exists; choose another name, add to it with --append, or replace it with --force",
			r->path);
	case ENOSPC:
		return cannot_write(r, "the disk is full", "free some space", error);
	case EDQUOT:
		return cannot_write(r, "the disk quota is used up",
				    "free some space, or raise the quota", error);
	case EFBIG:
		return cannot_write(r, "it is as large as 'ulimit -f' or the file system allows",
				    "record with a smaller --max-size", error);
	case EACCES:
		return cannot_write(
			r, strerror(err),
			"the recorder must be able to write to the file and to its folder", error);
	case ENOENT:
		return cannot_write(r, strerror(err), "create its folder", error);
	default:
		return cannot_write(r, strerror(err),
				    "check its file system, or choose another path with -o", error);
	}
}

enum status recorder_file_error(const struct recorder *r, sqlite3 *db, int code,
				struct error *error)
{
	int err = database_errno(db, code);

	if ((code & 0xff) == SQLITE_BUSY)
		return cannot_write(r, "another program keeps it locked",
				    "resume or end that program, which 'lslocks' names", error);
	if (err)
		return recorder_file_errno(r, err, error);
	return cannot_write(r, sqlite3_errstr(code),
			    "check its file system, or choose another path with -o", error);
}

/*
 * 9p, NFS and SMB turn flock() into a lock on every byte, which would shut out SQLite. It is only
 * tried, because earlier releases hold it while they record.
 */
static enum status take_lock(const struct recorder *r, int fd, short type, struct error *error)
{
	struct flock byte = { .l_type = type, .l_start = RECORDER_LOCK_BYTE, .l_len = 1 };
	bool taken = flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;

	flock(fd, LOCK_UN);
	if (!taken && !fcntl(fd, F_OFD_SETLK, &byte))
		return STATUS_OK;
	if (taken || errno == EAGAIN || errno == EACCES)
		return fail(
			error, STATUS_FAILED,
			"another laws process is recording to %.300s; stop it, or choose another name",
			r->path);
	return fail(
		error, STATUS_FAILED,
		"the file system of %.300s cannot hold a recording safely, because it cannot lock files (%m); record to a local disk, and copy the file afterwards",
		r->path);
}

enum status recorder_file_lock(struct recorder *r, struct error *error)
{
	int fd = open(r->name.text, O_RDWR | O_CLOEXEC);
	short type = fd < 0 ? F_RDLCK : F_WRLCK;

	/* A write-protected file can still be replaced. */
	if (fd < 0 && r->if_present == PRESENT_REPLACE)
		fd = open(r->name.text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return recorder_file_errno(r, errno, error);
	r->lock = fd + 1;
	return take_lock(r, fd, type, error);
}

static enum status connect_to(struct recorder *r, const char *path, struct error *error)
{
	sqlite3 *db;
	int code = database_connect(&db, path, true), chunk = PAGE_BYTES;

	if (code) {
		recorder_file_error(r, db, code, error);
		sqlite3_close(db);
		return STATUS_FAILED;
	}
	/* The file then grows before its header does, so a killed recorder never leaves it short. */
	sqlite3_file_control(db, "main", SQLITE_FCNTL_CHUNK_SIZE, &chunk);
	sqlite3_close(r->db);
	r->db = db;
	return STATUS_OK;
}

enum status recorder_file_connect(struct recorder *r, struct error *error)
{
	return connect_to(r, r->name.text, error);
}

/* SQLite would apply a journal that an older file of this name has left. */
static void remove_journal(struct path name)
{
	APPEND(name.text, "-journal");
	unlink(name.text);
}

static int write_first_readings(const struct recorder *r, sqlite3 *to)
{
	char *sql = must(sqlite3_mprintf(schema, PAGE_BYTES, APPLICATION_ID, FORMAT_VERSION));
	int code = sqlite3_exec(to, sql, NULL, NULL, NULL);

	sqlite3_free(sql);
	return code ?: reading_queue_write(&r->queue, to, r->max_bytes);
}

static int write_copy(const struct recorder *r, sqlite3 *to)
{
	sqlite3_backup *backup = sqlite3_backup_init(to, "main", r->db, "main");
	int code;

	if (!backup)
		return sqlite3_extended_errcode(to);
	code = sqlite3_backup_step(backup, -1);
	sqlite3_backup_finish(backup);
	return code == SQLITE_DONE ? SQLITE_OK : code;
}

struct new_file {
	int (*write)(const struct recorder *r, sqlite3 *to);
	mode_t mode; /* unless it replaces a file */
	bool replace, trial;
};

static enum status fill(const struct recorder *r, const char *path, const struct new_file *file,
			struct error *error)
{
	sqlite3 *db;
	int code = database_connect(&db, path, true) ?: file->write(r, db);

	if (code)
		recorder_file_error(r, db, code, error);
	sqlite3_close(db);
	return code ? STATUS_FAILED : STATUS_OK;
}

static enum status publish(const struct recorder *r, struct staged_file *staged, bool replace,
			   struct error *error)
{
	if (!replace && !access(r->name.text, F_OK))
		return recorder_file_errno(r, EEXIST, error);
	remove_journal(r->name);
	return staged_publish(staged, replace) ? STATUS_OK : recorder_file_errno(r, errno, error);
}

/* The file is built under a temporary name, so the real name always holds a readable recording. */
static enum status install(struct recorder *r, const struct new_file *file, struct error *error)
{
	struct staged_file staged = { r->name };
	int fd = staged_open(&staged, path_folder(r->name.text).text, file->mode);
	enum status status;

	if (fd < 0)
		return recorder_file_errno(r, errno, error);
	status = take_lock(r, fd, F_WRLCK, error) ?: fill(r, staged.temporary.text, file, error);
	if (!status && !file->trial)
		status = publish(r, &staged, file->replace, error);
	staged_discard(&staged);
	if (status || file->trial) {
		close(fd);
		return status;
	}
	recorder_file_close(r);
	r->lock = fd + 1;
	return recorder_file_connect(r, error);
}

enum status recorder_file_create(struct recorder *r, bool replace, bool trial, struct error *error)
{
	return install(
		r, &(struct new_file){ write_first_readings, default_file_mode(), replace, trial },
		error);
}

enum status recorder_file_copy(struct recorder *r, bool replace, int64_t spare_bytes,
			       struct error *error)
{
	struct statfs disk;
	struct stat old;

	if (fstat(r->lock - 1, &old) || statfs(path_folder(r->name.text).text, &disk))
		return recorder_file_errno(r, errno, error);
	/* Some file systems do not state their size. */
	if (disk.f_blocks &&
	    (double)disk.f_bavail * (double)disk.f_bsize < (double)(old.st_size + spare_bytes))
		return recorder_file_errno(r, ENOSPC, error);
	return install(r, &(struct new_file){ write_copy, old.st_mode & 0777, replace }, error);
}

/* NFS and FUSE give a deleted file such a name for as long as it is open. */
static bool is_deleted_name(const char *path)
{
	return !strncmp(basename(path), ".nfs", strlen(".nfs")) ||
	       !strncmp(basename(path), ".fuse_hidden", strlen(".fuse_hidden"));
}

enum whereabouts recorder_file_follow(struct recorder *r)
{
	int fd = r->lock - 1;
	struct path now = {};
	struct error ignored;

	if (readlink(format_text("/proc/self/fd/%d", fd).text, now.text, sizeof(now.text) - 1) >
		    0 &&
	    strcmp(now.text, r->name.text) != 0 && path_names_fd(now.text, fd) &&
	    !is_deleted_name(now.text) && !connect_to(r, now.text, &ignored)) {
		remove_journal(now);
		r->name = now;
		r->path = r->name.text;
		return FILE_MOVED;
	}
	return path_names_fd(r->name.text, fd) ? FILE_IN_PLACE : FILE_DELETED;
}

void recorder_file_choose_free_name(struct recorder *r)
{
	struct path taken = r->name;
	struct stat status;

	for (unsigned int number = 1; !lstat(r->name.text, &status); number++) {
		r->name = taken;
		APPEND(r->name.text, ".%u", number);
		r->path = r->name.text;
	}
}

int64_t recorder_file_size(const struct recorder *r)
{
	struct stat status;

	return fstat(r->lock - 1, &status) ? 0 : status.st_size;
}

bool recorder_is_in_memory(const struct recorder *r)
{
	struct statfs disk;

	return !statfs(path_folder(r->name.text).text, &disk) &&
	       (disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC);
}

void recorder_file_close(struct recorder *r)
{
	sqlite3_close(r->db);
	if (r->lock)
		close(r->lock - 1);
	r->db = NULL;
	r->lock = 0;
}
