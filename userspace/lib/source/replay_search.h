/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_REPLAY_SEARCH_H
#define LAWS_SOURCE_REPLAY_SEARCH_H

/* Looks in a recording for the link, processes or cgroup that the user named. */
#include "source/source.h"
#include "store/recording.h"

/* Reads on from the current position until it has found them, and completes @scope. */
enum status replay_search(struct recording *recording, const struct source_config *config,
			  struct scope *scope, struct error *error);

#endif /* LAWS_SOURCE_REPLAY_SEARCH_H */
