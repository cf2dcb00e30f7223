/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_SUM_H
#define LAWS_MODEL_SUM_H

/* Many stretches of time as one: two snapshots whose difference is the sum of theirs. */
#include "model/snapshot.h"

/* Zero it to begin. */
struct sum {
	struct snapshot start, end;
	void *rows; /* a search tree */
	size_t nr_processes, nr_cgroups;
	bool rows_missing;
};

/* There must be no gap between the two. */
void sum_add(struct sum *sum, const struct snapshot *start, const struct snapshot *end);

/* Completes the two snapshots, which are then the caller's to free. */
void sum_finish(struct sum *sum);

/* For those two. */
void sum_add_rows(struct sum *sum, const struct snapshot *start, const struct snapshot *end);
void sum_finish_rows(struct sum *sum);

#endif /* LAWS_MODEL_SUM_H */
