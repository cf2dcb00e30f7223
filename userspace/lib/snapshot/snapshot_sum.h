/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_SNAPSHOT_SUM_H
#define LAWS_SNAPSHOT_SNAPSHOT_SUM_H

/* Many stretches of time as one: two snapshots whose difference is the sum of theirs. */
#include "snapshot/snapshot.h"

/* Zero it to begin. */
struct snapshot_sum {
	struct snapshot start, end;
	void *rows; /* a search tree */
	size_t nr_processes, nr_cgroups;
	uint64_t last_id;
	bool rows_missing;
};

/* There must be no gap between the two. */
void snapshot_sum_add(struct snapshot_sum *sum, const struct snapshot *start,
		      const struct snapshot *end);

/* Completes the two snapshots, which are then the caller's to free. */
void snapshot_sum_finish(struct snapshot_sum *sum);

/* Gives @snapshot the rows so far. Each keeps its id from one call to the next. */
void snapshot_sum_copy_rows(const struct snapshot_sum *sum, struct snapshot *snapshot);

/* Frees a sum, finished or not, and leaves it zeroed. */
void snapshot_sum_free(struct snapshot_sum *sum);

/* For sum.c. */
void snapshot_sum_add_rows(struct snapshot_sum *sum, const struct snapshot *start,
			   const struct snapshot *end);
void snapshot_sum_finish_rows(struct snapshot_sum *sum);
void snapshot_sum_free_rows(struct snapshot_sum *sum);

#endif /* LAWS_SNAPSHOT_SNAPSHOT_SUM_H */
