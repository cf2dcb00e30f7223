/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_SCALE_H
#define LAWS_SNAPSHOT_SCALE_H

/* Changing a reading so that more, or less, has happened since an earlier one. */
#include "snapshot/snapshot.h"

/*
 * Makes a window stand for the @gap_ns before it too, in which there was @weight times its work, as
 * far as the CPUs and the links had room, and no hooks. The clocks of the two are left as they are.
 */
void scale_to_cover_gap(const struct snapshot *start, struct snapshot *end, uint64_t gap_ns,
			double weight);

/* Keeps every rate, and takes the counts down to the time that was really watched. */
void scale_to_watched(const struct snapshot *start, struct snapshot *end);

#endif /* LAWS_SNAPSHOT_SCALE_H */
