/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_LIVE_H
#define LAWS_SOURCE_LIVE_H

/* Taking readings of this host, and waiting between them. */
#include <signal.h>

#include "source/config.h"
#include "source/budgeted_source.h"
#include "source/sampled_source.h"
#include "collect/ledger.h"
#include "source/self_time.h"

struct live {
	const struct source_config *config;
	struct ledger ledger;
	struct self_time reader;
	struct sampler *sampler;     /* or NULL */
	struct sampled_source guess; /* in place of the ledger, with --no-module */
	struct calibration calibration;
	sigset_t old_mask;
	bool budgeted;
	struct windows windows; /* if so */
};

/* Completes the question's scope, and takes the first reading. Call live_end() even if this fails. */
enum status live_begin(struct live *live, const struct source_config *config, struct scope *scope,
		       struct snapshot *first, struct error *error);

/* The same, but what is watched goes to @sink as it comes, and live_read() takes no snapshots. */
enum status live_feed(struct live *live, const struct source_config *config, struct sink sink,
		      struct error *error);

/* @snapshot must hold nothing. After a failure it has what is known without the module. */
enum status live_read(struct live *live, const struct snapshot *earlier, struct snapshot *snapshot,
		      struct error *error);

/* False between a budget's windows, when a reading would say nothing. */
bool live_has_news(const struct live *live);

/* Says that the next reading is the last, and must reach to its own time. */
void live_finish(struct live *live);

/* Opens or closes a window if that is due. Returns when to call it again, at the latest. */
int64_t live_tend(struct live *live);

/* As live_wait(), but it tends the windows meanwhile. */
int live_sleep(struct live *live, int64_t deadline_ns, siginfo_t *info);

/*
 * Sleeps until the CLOCK_MONOTONIC time @deadline_ns and returns 0, or returns a signal that came
 * first: SIGCHLD, or one that asks us to stop.
 */
int live_wait(int64_t deadline_ns, siginfo_t *info);

/* When the next of a series of readings is due, given when the last one was. */
int64_t live_deadline(int64_t last_ns, int64_t period_ns);

void live_end(struct live *live);

/* For windows.c: a reading with the module's own counters, and one that does not ask it. */
enum status live_take_reading(struct live *live, struct snapshot *snapshot, struct error *error);
void live_read_without_module(struct live *live, struct snapshot *snapshot);

#endif /* LAWS_SOURCE_LIVE_H */
