/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_SNAPSHOT_SUM_H
#define LAWS_SNAPSHOT_SNAPSHOT_SUM_H

/*
 * Adds up separate intervals, such as the busy periods of a recording, so that they can be analyzed
 * as one. The result is a pair of snapshots whose difference is the sum of all the intervals.
 */
#include "snapshot/link_tracker.h"

/* Starts zeroed. */
struct snapshot_sum {
	struct snapshot start, end; /* valid after snapshot_sum_finish() */
	struct link_tracker links;  /* a link in the sum has its id as its index */
	void *rows;		    /* a tsearch() tree of the rows so far */
	size_t nr_processes, nr_cgroups;
	uint64_t last_id;
	bool rows_missing; /* some interval had no rows, so the sum's rows are incomplete */
};

/* The interval must not be a gap. */
void snapshot_sum_add(struct snapshot_sum *sum, const struct snapshot *start,
		      const struct snapshot *end);
void snapshot_sum_finish(struct snapshot_sum *sum);

/* Copies the rows of an unfinished sum to @snapshot. A row keeps its id from one call to the next. */
void snapshot_sum_copy_rows(const struct snapshot_sum *sum, struct snapshot *snapshot);

/* Frees a sum, finished or not, and leaves it zeroed. */
void snapshot_sum_free(struct snapshot_sum *sum);

/* Private: snapshot_sum.c calls these in snapshot_sum_rows.c. */
void snapshot_sum_add_rows(struct snapshot_sum *sum, const struct snapshot *start,
			   const struct snapshot *end);
void snapshot_sum_finish_rows(struct snapshot_sum *sum);

#endif /* LAWS_SNAPSHOT_SNAPSHOT_SUM_H */
