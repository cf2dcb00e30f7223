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
	uint64_t last_id;
	bool rows_missing;
};

/* There must be no gap between the two. */
void sum_add(struct sum *sum, const struct snapshot *start, const struct snapshot *end);

/* Completes the two snapshots, which are then the caller's to free. */
void sum_finish(struct sum *sum);

/* Gives @snapshot the rows so far. Each keeps its id from one call to the next. */
void sum_copy_rows(const struct sum *sum, struct snapshot *snapshot);

/* Frees a sum, finished or not, and leaves it zeroed. */
void sum_free(struct sum *sum);

/* For sum.c. */
void sum_add_rows(struct sum *sum, const struct snapshot *start, const struct snapshot *end);
void sum_finish_rows(struct sum *sum);
void sum_free_rows(struct sum *sum);

#endif /* LAWS_MODEL_SUM_H */
