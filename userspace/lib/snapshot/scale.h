/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_SCALE_H
#define LAWS_SNAPSHOT_SCALE_H

/* Scales what happened between two snapshots up or down, by changing the later snapshot. */
#include "snapshot/snapshot.h"

/*
 * Scales up the window from @start to @end so that it also covers the @gap_ns before it. The gap is
 * assumed to hold @weight times the window's work, up to what the CPUs and the links could have
 * done, and no cost of hooks. The two snapshots' time_ns and wall_ns do not change.
 */
void scale_to_cover_gap(const struct snapshot *start, struct snapshot *end, uint64_t gap_ns,
			double weight);

/* Scales the counts down to the time that was really watched. Every rate stays the same. */
void scale_to_watched(const struct snapshot *start, struct snapshot *end);

#endif /* LAWS_SNAPSHOT_SCALE_H */
