/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SOURCE_REPLAY_LINK_H
#define LAWS_SOURCE_REPLAY_LINK_H

/* Follows the link that --link names through a recording, whatever it was called at the time. */
#include "store/recording.h"

struct link_names {
	struct link_name {
		int64_t until; /* the number of the first snapshot that has the next name */
		uint32_t id;
		char name[LINK_NAME_SIZE];
	} * list; /* oldest first; empty if no link had the name */
	size_t count;
};

/*
 * Reads to the end of the recording. If several links had @name, it takes the one that had it last.
 * The caller frees the list.
 */
enum status link_names_find(struct link_names *names, struct recording *recording, const char *name,
			    struct error *error);

/* The link's name in the snapshot with this number. The list must not be empty. */
const char *link_name_at(const struct link_names *names, int64_t number);

#endif /* LAWS_SOURCE_REPLAY_LINK_H */
