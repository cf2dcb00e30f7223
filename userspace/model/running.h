/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_RUNNING_H
#define LAWS_MODEL_RUNNING_H

/*
 * Windows joined into one series of readings, any two of which can be subtracted. The module's own
 * cannot, since its rows end with each watch, and links count between watches too.
 */
#include "model/sum.h"

/* Zero it to begin. */
struct running {
	struct sum sum;
};

/* There must be no gap between the two. They may be the same, for a first reading. */
void running_add(struct running *running, const struct snapshot *start, const struct snapshot *end);

/* A reading as of the last end, but with no epoch. @snapshot must hold nothing. */
void running_read(const struct running *running, struct snapshot *snapshot);

/* Leaves it ready to begin again. */
void running_free(struct running *running);

#endif /* LAWS_MODEL_RUNNING_H */
