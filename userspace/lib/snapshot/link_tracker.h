/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_LINK_TRACKER_H
#define LAWS_SNAPSHOT_LINK_TRACKER_H

/*
 * Gives each link an id that lasts through a series of snapshots. A name does not last, because
 * links are renamed. An ifindex does not either, because a reboot or a driver's reload changes it.
 */
#include "snapshot/snapshot.h"

struct tracked_link {
	uint32_t id;			  /* from 1, in the order of their first appearance */
	uint64_t since;			  /* the update that first had it, from 1 */
	struct link_sample sample;	  /* the latest */
	char driver[64];		  /* empty if unknown */
	char former_name[LINK_NAME_SIZE]; /* empty unless the latest update renamed it */
};

/* Starts zeroed. */
struct link_tracker {
	/* The latest snapshot's links, in its order, and then some that are gone but may return. */
	struct tracked_link *links;
	size_t nr_present, count;
	bool changed; /* the latest update changed the list, a name or a speed */

	uint64_t nr_updates, time_ns;
	uint32_t last_id;
};

/* @same_boot says that the host is known not to have rebooted since the previous update. */
void link_tracker_update(struct link_tracker *tracker, const struct snapshot *snapshot,
			 bool same_boot);

/* Returns NULL unless the latest snapshot has a link of this name. */
const struct tracked_link *link_tracker_find(const struct link_tracker *tracker, const char *name);

void link_tracker_free(struct link_tracker *tracker);

#endif /* LAWS_SNAPSHOT_LINK_TRACKER_H */
