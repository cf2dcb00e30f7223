/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_CLI_SUMMARY_H
#define LAWS_CLI_SUMMARY_H

/* One report on a recording: of its busy periods, in the light of all of it. */
#include "cli/replay.h"
#include "model/change.h"
#include "model/sum.h"

/* It points into itself, so it cannot be moved. */
struct summary {
	struct question question;
	struct replay replay;
	struct history history;
	struct sum sum;
	struct analysis analysis;
};

/* Also fills in @run, unless that is NULL. Call summary_free() whether or not this succeeds. */
enum status summary_make(struct summary *summary, const struct options *options, const char *path,
			 struct run *run, struct error *error);
void summary_free(struct summary *summary);

#endif /* LAWS_CLI_SUMMARY_H */
