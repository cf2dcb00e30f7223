/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_RECORDER_FILE_H
#define LAWS_STORE_RECORDER_FILE_H

/*
 * The file that a recorder writes: locking, creating, copying and following it. SQLite finds a
 * journal by the file's name, so the connection is opened again whenever that name changes.
 */
#include "store/recorder.h"

/* Keeps other recorders away from the existing file. It does not connect to it. */
enum status recorder_file_lock(struct recorder *recorder, struct error *error);
enum status recorder_file_connect(struct recorder *recorder, struct error *error);

/* Makes a new file from the queued readings. A @trial only checks that this would work. */
enum status recorder_file_create(struct recorder *recorder, bool replace, bool trial,
				 struct error *error);

/*
 * Continues in a copy of the open file, under the recorder's name. It fails unless the disk would
 * still have @spare_bytes free.
 */
enum status recorder_file_copy(struct recorder *recorder, bool replace, int64_t spare_bytes,
			       struct error *error);

enum whereabouts {
	FILE_IN_PLACE,
	FILE_MOVED, /* the recorder has its new name, and is connected under it */
	FILE_DELETED,
};

enum whereabouts recorder_file_follow(struct recorder *recorder);

/* If another file has taken the recorder's name, changes that to NAME.1, NAME.2 and so on. */
void recorder_file_choose_free_name(struct recorder *recorder);

int64_t recorder_file_size(const struct recorder *recorder);
void recorder_file_close(struct recorder *recorder);

/* Explains the SQLite result @code of a write on @db. */
enum status recorder_file_error(const struct recorder *recorder, struct sqlite3 *db, int code,
				struct error *error);
enum status recorder_file_errno(const struct recorder *recorder, int err, struct error *error);

#endif /* LAWS_STORE_RECORDER_FILE_H */
