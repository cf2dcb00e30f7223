/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COMMON_RECORDING_REPORT_H
#define LAWS_COMMON_RECORDING_REPORT_H

/*
 * One report for a whole recording. It finds the busy intervals, adds them up in a snapshot_sum,
 * and analyzes that sum. The history of all intervals supplies the background work and the spread.
 */
#include "analysis/comparison.h"
#include "laws/options.h"
#include "snapshot/snapshot_sum.h"

/* It contains pointers to itself, so it must not be moved. */
struct recording_report {
	struct query query;
	struct history history;
	struct snapshot_sum sum;
	struct evaluation evaluation;
};

/* Also fills in @run for a comparison, unless NULL. Call recording_report_free() even on failure. */
enum status recording_report_make(struct recording_report *result, const struct options *options,
				  const char *path, struct run *run, struct error *error);
void recording_report_free(struct recording_report *result);

#endif /* LAWS_COMMON_RECORDING_REPORT_H */
