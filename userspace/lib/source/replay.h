/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_REPLAY_H
#define LAWS_SOURCE_REPLAY_H

/* The intervals of a recording that the options ask for. */
#include "source/config.h"
#include "store/recording.h"

struct replay {
	struct source_config config;
	struct recording recording;
	int64_t from_ns, to_ns; /* an interval is in range if its middle is */
	int64_t skip_to_ns;
	int64_t gap_from_ns; /* if not 0, the latest reading ends a gap that has yet to be given */
	bool primed;	     /* the recording is at a reading that can start an interval */
	bool over;	     /* it is past the range */
	bool ended;	     /* and there was no last interval to give */
};

/* Completes the question's scope. Call replay_close() whether or not this succeeds. */
enum status replay_open(struct replay *replay, const struct source_config *config,
			struct scope *scope, struct error *error);
void replay_close(struct replay *replay);

/* The next interval will be the first in range after this Unix time. */
enum status replay_rewind(struct replay *replay, int64_t when_ns, struct error *error);

/*
 * Gives the two ends of the next interval, which joins enough of them to last @period_ns; or sets
 * "ended". The two must hold nothing, and still do unless there is an interval.
 */
enum status replay_next(struct replay *replay, int64_t period_ns, struct snapshot *start,
			struct snapshot *end, struct error *error);

/* A copy of the recording's latest reading, with the link that the options choose. */
void replay_copy(const struct replay *replay, struct snapshot *to);

/* The error for a range that holds no interval. */
enum status replay_is_empty(const struct replay *replay, struct error *error);

#endif /* LAWS_SOURCE_REPLAY_H */
