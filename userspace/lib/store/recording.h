/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_RECORDING_H
#define LAWS_STORE_RECORDING_H

/* Reading a recording, which may still be growing. No lock is held between calls. */
#include "snapshot/snapshot.h"

struct recording {
	const char *path;
	int64_t first_ns, last_ns; /* Unix time, of what it held when it was opened */
	bool skip_rows;		   /* for the caller to set before a seek */

	/* The latest reading. */
	struct snapshot now;
	int64_t id;
	bool follows; /* the one before it is the start of its interval */
	bool ended;   /* there was none */

	struct sqlite3 *db;
	struct sqlite3_stmt *next;
	int64_t last_id;
	bool fresh; /* nothing has been read since the seek */
};

/* Call recording_close() whether or not this succeeds. */
enum status recording_open(struct recording *recording, const char *path, struct error *error);
void recording_close(struct recording *recording);

/* The next reading will be from no later than this time, or the first. */
enum status recording_seek(struct recording *recording, int64_t when_ns, struct error *error);

/* Passes over as many readings as it can without passing the one with this id. */
enum status recording_skip(struct recording *recording, int64_t id, struct error *error);
enum status recording_next(struct recording *recording, struct error *error);

/* Whether this file starts as a recording does. */
bool is_recording(const char *path);

#endif /* LAWS_STORE_RECORDING_H */
