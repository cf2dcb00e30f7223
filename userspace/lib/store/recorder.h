/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_RECORDER_H
#define LAWS_STORE_RECORDER_H

/*
 * Writes a recording. Once it has begun, nothing stops it:
 *
 * - While a reader holds the file's lock, readings wait in memory. If that goes on, the recorder
 *   continues in a copy of the file, and leaves the old one to the reader.
 * - If a write fails, the interval is lost. The next write that succeeds leaves a gap there.
 * - If the file is moved, the recorder follows it. If it is deleted, the recorder restores it.
 */
#include "snapshot/snapshot.h"
#include "store/files/paths.h"
#include "store/reading_queue.h"

/* What to do if the file exists. */
enum if_present {
	PRESENT_REFUSE,
	PRESENT_REPLACE,
	PRESENT_APPEND,
};

struct recorder {
	const char *path; /* the recorder changes this if the file gets another name */
	enum if_present if_present;
	int64_t max_bytes;
	void (*notify)(const char *message); /* if set, it is told of each trouble and its end */

	uint64_t lost; /* intervals that could not be stored */

	/* The remaining members are private, and must start as zero. */
	struct sqlite3 *db; /* NULL if there is no file yet */
	struct path name;   /* the file's real path */
	int lock;	    /* a locked descriptor of the file plus one, or 0 */
	struct reading_queue queue;
	bool started;	      /* the file has been created or added to */
	struct error failure; /* if not empty, why the latest interval was lost */
	int64_t blocked_ns;   /* the monotonic time since which readers have held the lock, or 0 */
	int64_t waited_ns;    /* the monotonic time of the last wait for them that was in vain */
	bool copy_failed;     /* the last attempt to leave the readers behind failed */
};

/*
 * Checks early that the file can be used. A new file is created with the first snapshot, and an
 * old one is replaced with the first interval.
 */
enum status recorder_prepare(struct recorder *recorder, const char *host, struct error *error);

/* @previous is the snapshot that was added last, or NULL for the first. Only the start can fail. */
enum status recorder_add(struct recorder *recorder, const struct snapshot *previous,
			 const struct snapshot *snapshot, struct error *error);

/* Writes the readings that still wait. Fails if the end of the recording is lost. */
enum status recorder_finish(struct recorder *recorder, struct error *error);
void recorder_close(struct recorder *recorder);

/* Whether the file is on a file system that a reboot empties, such as tmpfs. */
bool recorder_is_in_memory(const struct recorder *recorder);

#endif /* LAWS_STORE_RECORDER_H */
