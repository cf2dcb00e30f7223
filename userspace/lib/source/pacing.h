/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_PACING_H
#define LAWS_SOURCE_PACING_H

/* Waiting between snapshots. All times are nanoseconds on CLOCK_MONOTONIC. */
#include <signal.h>

#include "util/base.h"

/* SIGINT, SIGTERM and SIGCHLD. They must be blocked for pacing_wait() to see them. */
sigset_t pacing_signals(void);

/* Sleeps until @deadline_ns and returns 0, or returns a signal that arrives first. */
int pacing_wait(int64_t deadline_ns, siginfo_t *info);

/* Returns the deadline that follows @last_ns in a periodic series. */
int64_t pacing_next(int64_t last_ns, int64_t period_ns);

#endif /* LAWS_SOURCE_PACING_H */
