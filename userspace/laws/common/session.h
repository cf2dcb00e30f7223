/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_COMMON_SESSION_H
#define LAWS_COMMON_SESSION_H

/* A series of intervals, from this host or from a recording. */
#include "laws/options.h"
#include "source/live.h"
#include "source/replay.h"

struct session {
	const struct options *options;
	struct query query;
	struct source_config config;
	struct live live;
	struct replay replay;
	struct snapshot start, end;
	struct evaluation evaluation; /* of those two, after session_next() */
};

struct source_config session_config(const struct options *options, const char *path);

/* Call session_end() whether or not this succeeds. */
enum status session_begin(struct session *session, const struct options *options,
			  struct error *error);

/*
 * Moves on by one interval, at once. A live reading that fails gives a gap. At the end of a
 * recording nothing changes but session_is_over().
 */
enum status session_next(struct session *session, struct error *error);

/* Moves a recording back by one interval, if there is one. */
enum status session_previous(struct session *session, struct error *error);

static inline bool session_is_live(const struct session *session)
{
	return !session->options->nr_files;
}

static inline bool session_is_over(const struct session *session)
{
	return session->replay.ended;
}

void session_end(struct session *session);

#endif /* LAWS_COMMON_SESSION_H */
