/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_WINDOW_SERIES_H
#define LAWS_SNAPSHOT_WINDOW_SERIES_H

/*
 * Windows joined into one series of readings, any two of which can be subtracted. The module's own
 * cannot, since its rows end with each watch, and links count between watches too.
 */
#include "snapshot/snapshot_sum.h"

/* Zero it to begin. */
struct window_series {
	struct snapshot_sum sum;
};

/* There must be no gap between the two. They may be the same, for a first reading. */
void window_series_add(struct window_series *running, const struct snapshot *start,
		       const struct snapshot *end);

/* A reading as of the last end, but with no epoch. @snapshot must hold nothing. */
void window_series_read(const struct window_series *running, struct snapshot *snapshot);

/* Leaves it ready to begin again. */
void window_series_free(struct window_series *running);

#endif /* LAWS_SNAPSHOT_WINDOW_SERIES_H */
