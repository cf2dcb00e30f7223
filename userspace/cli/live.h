/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_CLI_LIVE_H
#define LAWS_CLI_LIVE_H

/* Measuring this host: what report, stat and top share. */
#include <signal.h>

#include "cli/options.h"
#include "collect/ledger.h"

struct live {
	const struct options *options;
	struct ledger ledger;
	sigset_t old_mask;
	struct snapshot start, end;
	struct scope scope;
	enum view view;

	/* Of the latest two readings, after live_next(). */
	struct interval interval;
	struct report host;
	struct owner owner; /* these two if there is a scope */
	struct part part;
	const struct report *report; /* the host's or the scope's */
	struct table table;
};

/* Takes the first reading. Call live_end() whether or not this succeeds. */
enum status live_begin(struct live *live, const struct options *options, struct error *error);

/* Takes another reading and reports on the time since the last. On failure that is a gap. */
enum status live_next(struct live *live, struct error *error);

/*
 * Sleeps until the CLOCK_MONOTONIC time @deadline_ns and returns 0, or returns a signal that came
 * first: SIGCHLD, or one that asks us to stop.
 */
int live_wait(int64_t deadline_ns, siginfo_t *info);

/* When the next of a series of readings is due, given when the last one was. */
int64_t live_deadline(int64_t last_ns, int64_t period_ns);

/* Makes the table anew, for another view. */
void live_show(struct live *live, enum view view);

void live_end(struct live *live);

#endif /* LAWS_CLI_LIVE_H */
