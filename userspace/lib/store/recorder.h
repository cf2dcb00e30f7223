/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_RECORDER_H
#define LAWS_STORE_RECORDER_H

/* Writes a recording. Each reading is its own transaction, so a crash loses at most one. */
#include "snapshot/snapshot.h"

/* What to do if the file exists. */
enum if_present {
	PRESENT_REFUSE,
	PRESENT_REPLACE,
	PRESENT_APPEND,
};

struct recorder {
	const char *path;
	enum if_present if_present;
	int64_t max_bytes;

	/* The remaining members are private, and must start as zero. */
	struct sqlite3 *db;
	int lock;			     /* the locked file descriptor plus one, or 0 */
	int64_t group_readings, group_bytes; /* since the last keyframe */
};

/*
 * Checks early that the file can be used. It is not created or replaced until the first
 * reading.
 */
enum status recorder_prepare(struct recorder *recorder, const char *host, struct error *error);

/* @previous is the snapshot that was added last, or NULL for the first. */
enum status recorder_add(struct recorder *recorder, const struct snapshot *previous,
			 const struct snapshot *snapshot, struct error *error);
void recorder_close(struct recorder *recorder);

#endif /* LAWS_STORE_RECORDER_H */
