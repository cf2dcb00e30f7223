/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COLLECT_SAMPLER_ROW_SAMPLES_H
#define LAWS_COLLECT_SAMPLER_ROW_SAMPLES_H

/*
 * Counts the samples of each process, and puts them in the module's rows. There they follow the
 * same rules as the module's own counters: they only grow, and a dropped row's go to its heir.
 */
#include "snapshot/snapshot.h"

#define MAX_SAMPLED_PROCESSES 4096 /* between two reads; further processes are not counted */

/* Starts zeroed. */
struct row_samples {
	void *processes; /* a tsearch() tree of the samples since the last read */
	size_t nr_processes;
	struct sampled_row *rows; /* as of the last read, sorted by id */
	size_t nr_rows;
};

/* Ignores work that is not the task's own, such as a softirq that interrupted it. */
void row_samples_add(struct row_samples *samples, uint32_t pid, struct work work);

/* Fills in counts.samples of each row. The samples of a process that has no row are discarded. */
void row_samples_read(struct row_samples *samples, struct snapshot *snapshot);

void row_samples_free(struct row_samples *samples);

#endif /* LAWS_COLLECT_SAMPLER_ROW_SAMPLES_H */
