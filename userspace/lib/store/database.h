/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_DATABASE_H
#define LAWS_STORE_DATABASE_H

/* Opens the SQLite file behind a recording, for both the writer and the reader. */
#include <sqlite3.h>

#include "util/base.h"

#define APPLICATION_ID 0x4c415753 /* "LAWS" */
#define FORMAT_VERSION 1

/*
 * A keyframe (the column "whole") is a reading that stands alone. The others are deltas from the
 * previous reading. Each keyframe starts a group, the unit in which readings are dropped and sought.
 */
#define GROUP_READINGS 120

#define PAGE_BYTES 4096

/*
 * Opens a file for reading, and checks that it is a recording. @short_file is set if its last few
 * pages are missing. Call sqlite3_close() even if this fails.
 */
enum status database_open(sqlite3 **db, const char *path, bool *short_file, struct error *error);

/* Opens an existing file without checking its contents. Returns an SQLite result code. */
int database_connect(sqlite3 **db, const char *path, bool writable);

/*
 * Runs @sql with "?1" bound to @argument, and sets @result to the first column of the first
 * row, or to 0 if there is no row. Returns an SQLite result code.
 */
int database_query(sqlite3 *db, const char *sql, int64_t argument, int64_t *result);

/* The errno behind the result @code of the last call on @db, or 0 if there is none. */
int database_errno(sqlite3 *db, int code);

/* Turns the result @code of the last call on @db into a message about reading @path. */
enum status database_error(sqlite3 *db, int code, const char *path, struct error *error);

#endif /* LAWS_STORE_DATABASE_H */
