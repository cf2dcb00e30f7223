/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_HISTORY_SETUP_H
#define LAWS_ANALYSIS_HISTORY_SETUP_H

/*
 * Follows a host's setup through a recording, and starts a period whenever it changes. The setup is
 * the online CPUs, the settings, a cgroup's limits, and the links that have carried traffic with
 * their speeds. Other links are ignored, so that an unused port may flap.
 */
#include "analysis/measurements.h"
#include "snapshot/link_tracker.h"

#define MAX_CARRIERS 32

/* Start with only the first three members set. */
struct setup {
	struct history *history;
	const struct cpu_list *cpus;
	bool speed_is_given; /* the user's speed replaces those that the links state */

	struct link_tracker tracker;
	struct carrier {
		uint32_t id;
		char name[LINK_NAME_SIZE];
	} carriers[MAX_CARRIERS];
	size_t nr_carriers;

	struct fact *facts; /* the current setup */
	size_t nr_facts;
	uint64_t hash;
	struct setting *settings; /* a copy of those that were last looked at */
	size_t nr_settings;

	uint32_t last_number;	/* of the snapshot that the tracker has last seen */
	uint64_t period_update; /* the tracker's update at which the period began */
	bool period_is_used;	/* the period has an interval in which nothing changed */
	char change[200];	/* what has changed since the last call to begin a period */
};

/* Adds @point to the history. @m is the measurements of its interval, which began at @start. */
void setup_add_point(struct setup *setup, struct point point, const struct snapshot *start,
		     const struct measurements *m);
void setup_free(struct setup *setup);

#endif /* LAWS_ANALYSIS_HISTORY_SETUP_H */
