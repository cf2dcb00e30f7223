/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_CLI_LIVE_H
#define LAWS_CLI_LIVE_H

/* Taking readings of this host, and waiting between them. */
#include <signal.h>

#include "cli/options.h"
#include "collect/guess.h"
#include "collect/ledger.h"

struct live {
	const struct options *options;
	struct ledger ledger;
	struct sampler *sampler; /* or NULL */
	struct guess guess;	 /* in place of the ledger, with --no-module */
	struct calibration calibration;
	sigset_t old_mask;
};

/* Completes the question's scope, and takes the first reading. Call live_end() even if this fails. */
enum status live_begin(struct live *live, const struct options *options, struct question *question,
		       struct snapshot *first, struct error *error);

/* @snapshot must hold nothing. After a failure it has what is known without the module. */
enum status live_read(struct live *live, const struct snapshot *earlier, struct snapshot *snapshot,
		      struct error *error);

/*
 * Sleeps until the CLOCK_MONOTONIC time @deadline_ns and returns 0, or returns a signal that came
 * first: SIGCHLD, or one that asks us to stop.
 */
int live_wait(int64_t deadline_ns, siginfo_t *info);

/* When the next of a series of readings is due, given when the last one was. */
int64_t live_deadline(int64_t last_ns, int64_t period_ns);

void live_end(struct live *live);

#endif /* LAWS_CLI_LIVE_H */
