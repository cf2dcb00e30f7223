/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_DATABASE_H
#define LAWS_STORE_DATABASE_H

/* The SQLite file behind a recording: what its writer and its reader share. */
#include <sqlite3.h>

#include "util/base.h"

#define APPLICATION_ID 0x4c415753 /* "LAWS" */
#define FORMAT_VERSION 1

/* Opens a recording and checks that it is one. Call sqlite3_close() whether or not this succeeds. */
enum status database_open(sqlite3 **db, const char *path, bool writable, struct error *error);

/* Opens a file that is there already, whatever it holds. Returns SQLite's code. */
int database_connect(sqlite3 **db, const char *path, bool writable);

/* The first column of the first row, or 0 if there is none. Each "?1" is @argument. */
int database_ask(sqlite3 *db, const char *sql, int64_t argument, int64_t *answer);

/* Why the latest call on @db failed, as an error in reading @path. */
enum status database_fault(sqlite3 *db, const char *path, struct error *error);

#endif /* LAWS_STORE_DATABASE_H */
