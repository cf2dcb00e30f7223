/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COMMON_RECORDING_REPORT_H
#define LAWS_COMMON_RECORDING_REPORT_H

/* One report on a recording: of its busy periods, in the light of all of it. */
#include "laws/common/session.h"
#include "analysis/comparison.h"
#include "snapshot/snapshot_sum.h"

/* It points into itself, so it cannot be moved. */
struct recording_report {
	struct query query;
	struct replay replay;
	struct history history;
	struct snapshot_sum sum;
	struct evaluation evaluation;
};

/* Also fills in @run, unless that is NULL. Call recording_report_free() whether or not this succeeds. */
enum status recording_report_make(struct recording_report *summary, const struct options *options,
				  const char *path, struct run *run, struct error *error);
void recording_report_free(struct recording_report *summary);

#endif /* LAWS_COMMON_RECORDING_REPORT_H */
