/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_WINDOW_SERIES_H
#define LAWS_SNAPSHOT_WINDOW_SERIES_H

/*
 * Joins a budget's windows into cumulative counters, as if the module had been watching all the
 * time. Any two snapshots of the series can be subtracted. The module's own snapshots from
 * different windows cannot: its rows are reset with each watch, and links also count in the gaps.
 *
 * A snapshot_sum is read once, when it is finished. A series can be read after every window.
 */
#include "snapshot/snapshot_sum.h"

/* Starts zeroed. */
struct window_series {
	struct snapshot_sum sum;
};

/* The interval must not be a gap. To start a series, pass the same snapshot as both ends. */
void window_series_add(struct window_series *series, const struct snapshot *start,
		       const struct snapshot *end);

/* Gives the counters so far. @snapshot must be empty, and the caller sets its epoch. */
void window_series_read(const struct window_series *series, struct snapshot *snapshot);

/* Frees the series and leaves it zeroed. */
void window_series_free(struct window_series *series);

#endif /* LAWS_SNAPSHOT_WINDOW_SERIES_H */
