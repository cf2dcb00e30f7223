/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_REPLAY_H
#define LAWS_SOURCE_REPLAY_H

/* What a source can do only if it reads a recording: go back, and read a chosen snapshot. */
#include "source/source.h"
#include "store/recording.h"

/* Moves back by one interval, if there is an earlier one. */
enum status replay_previous(struct source *source, struct error *error);

/*
 * Goes back to before the first interval, for a scan. The file may then stay locked, so do not wait
 * for anything before closing it. Reading is faster with @skip_rows.
 */
enum status replay_restart(struct source *source, bool skip_rows, struct error *error);

/* Returns the number of the snapshot that was read last. */
uint32_t replay_position(const struct source *source);

/*
 * Skips forward to the snapshot with this number, and replaces @snapshot with it. The result is
 * empty if a running recorder has dropped that snapshot in the meantime.
 */
enum status replay_read(struct source *source, uint32_t number, struct snapshot *snapshot,
			struct error *error);

/*
 * A step of opening the source: reads on from the current position until it has found the
 * processes or cgroup that the user named, and completes @scope.
 */
enum status replay_search(struct recording *recording, const struct source_config *config,
			  struct scope *scope, struct error *error);

#endif /* LAWS_SOURCE_REPLAY_H */
