/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_RECORDING_H
#define LAWS_STORE_RECORDING_H

/* Reads a recording, which may still be growing. Only a scan holds a lock between calls. */
#include "snapshot/snapshot.h"

struct recording {
	const char *path;
	/* The ids and Unix times of the first and last readings when it was opened. */
	int64_t first_id, last_id, first_ns, last_ns;
	bool torn;	/* incomplete readings at its ends are left out; see intact.h */
	bool skip_rows; /* set before a seek to skip the owners' rows */
	bool scanning;	/* set if the caller will not wait for anything until it closes the file */

	/* The result of recording_next(). */
	struct snapshot now;
	int64_t id;
	bool follows; /* it continues the previous reading, so the two form an interval */
	bool ended;   /* there are no more readings */

	struct sqlite3 *db;
	struct sqlite3_stmt *next;
	int reconnects;	 /* since the last query that succeeded */
	bool after_seek; /* nothing has been read since the seek */
};

/* Call recording_close() even if this fails. */
enum status recording_open(struct recording *recording, const char *path, struct error *error);
void recording_close(struct recording *recording);

/* Seeks to the last keyframe at or before the reading with this id, or else to the start. */
enum status recording_seek(struct recording *recording, int64_t id, struct error *error);

/* Skips forward to the last keyframe at or before the reading with this id, if that is ahead. */
enum status recording_skip(struct recording *recording, int64_t id, struct error *error);
enum status recording_next(struct recording *recording, struct error *error);

struct reading_times {
	struct reading_time {
		int64_t id, unix_ns;
	} list[128];
	size_t count; /* 0 at the end of the recording */
};

/* Lists some of the readings that follow the id @after, without decoding them. It skips damage. */
enum status recording_times(struct recording *recording, int64_t after, struct reading_times *times,
			    struct error *error);

/* Fails if @path is a recording or its journal. Errors call it @name. This does not use SQLite. */
enum status check_not_recording(const char *path, const char *name, struct error *error);

#endif /* LAWS_STORE_RECORDING_H */
