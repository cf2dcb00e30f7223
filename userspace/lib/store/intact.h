/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_STORE_INTACT_H
#define LAWS_STORE_INTACT_H

/*
 * Finds the readings that a file holds whole. A copy made during a write, or a file that lost its
 * journal after a crash, mixes pages from before and after that write. A recorder changes only the
 * newest readings and, at the size limit, the oldest, so only the two ends can be torn.
 */
#include "store/database.h"

struct intact {
	int64_t first_id, last_id; /* both 0 if the file has no readings */
	bool torn;		   /* readings at an end were left out */
};

/*
 * Call this in a transaction. Returns an SQLite result code. Damage in the middle of the file shows
 * only when that part is read.
 */
int intact_find(sqlite3 *db, struct intact *intact);

#endif /* LAWS_STORE_INTACT_H */
