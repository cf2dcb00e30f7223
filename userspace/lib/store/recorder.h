/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_RECORDER_H
#define LAWS_STORE_RECORDER_H

/* Writing a recording. Each reading is a transaction of its own. */
#include "snapshot/snapshot.h"

enum if_present {
	PRESENT_REFUSE,
	PRESENT_REPLACE,
	PRESENT_APPEND,
};

struct recorder {
	const char *path;
	enum if_present if_present;
	int64_t max_bytes;

	/* The rest starts as zero. */
	struct sqlite3 *db;
	int lock;			     /* a descriptor, plus one */
	int64_t group_readings, group_bytes; /* since the last whole reading */
};

/* Fails early if the file cannot be had. It is made, or replaced, only with its first reading. */
enum status recorder_prepare(struct recorder *recorder, const char *host, struct error *error);

/* @previous is the last one that was added, or NULL. */
enum status recorder_add(struct recorder *recorder, const struct snapshot *previous,
			 const struct snapshot *snapshot, struct error *error);
void recorder_close(struct recorder *recorder);

#endif /* LAWS_STORE_RECORDER_H */
