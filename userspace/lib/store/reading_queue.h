/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_READING_QUEUE_H
#define LAWS_STORE_READING_QUEUE_H

/* Encoded readings on their way into a recording. */
#include "snapshot/snapshot.h"

struct sqlite3;

/* Starts zeroed. */
struct reading_queue {
	struct queued_reading *readings;
	size_t count;
	int64_t bytes;
	int64_t group_readings, group_bytes; /* since the last keyframe */
	int64_t last_id, last_ns;	     /* of the file's last reading; 0 if it has none */
};

/* If @previous is NULL, the reading follows a gap. @max_bytes is the size limit of the file. */
void reading_queue_add(struct reading_queue *queue, const struct snapshot *previous,
		       const struct snapshot *snapshot, int64_t max_bytes);

/*
 * Writes all the readings in one transaction, and keeps them. Returns an SQLite result code, which
 * is SQLITE_MISMATCH if another program has changed the end of the file.
 */
int reading_queue_write(const struct reading_queue *queue, struct sqlite3 *db, int64_t max_bytes);

/* Empties the queue once its readings are in the file. */
void reading_queue_confirm(struct reading_queue *queue);

/* Keeps only the oldest @count readings. Returns the number of intervals that this drops. */
uint64_t reading_queue_truncate(struct reading_queue *queue, size_t count);

#endif /* LAWS_STORE_READING_QUEUE_H */
