/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_ROWS_H
#define LAWS_SNAPSHOT_ROWS_H

/* What each of the module's rows did between two snapshots. */
#include "snapshot/snapshot.h"

/*
 * Returns, for free(), one rise for each row of @end; or NULL if the two do not have the same
 * tables. Time that showed no owner has been shared out, so the shared row's is zero. Rows of
 * devices have had their share of it too.
 */
struct counts *row_deltas(const struct snapshot *start, const struct snapshot *end);

static inline bool is_device_row(const struct row_sample *row)
{
	return row->kind >= LAWS_ROW_DEVICE && row->kind <= LAWS_ROW_DEVICE_OVERFLOW;
}

/* The rows that add up to the host. */
static inline bool is_owner_row(const struct row_sample *row)
{
	return row->kind >= LAWS_ROW_PROCESS && row->kind <= LAWS_ROW_SHARED;
}

/* The row of a process's cgroup, or the overflow row in its place; for any other, itself. */
const struct row_sample *row_cgroup_row(const struct snapshot *snapshot,
					const struct row_sample *row);

/* Its cgroup's path, or NULL. */
const char *row_cgroup(const struct snapshot *snapshot, const struct row_sample *row);

/* Whether the last part of a cgroup's path is this name, or that of its service. */
bool cgroup_name_matches(const char *last_part, const char *name);

/* Whether a cgroup, which may be NULL, is @ancestor or lies under it. */
bool cgroup_is_within(const char *path, const char *ancestor);

/* @part of a time, which is rounded down. */
struct state_time state_time_share(struct state_time time, double part, double local_part);

#endif /* LAWS_SNAPSHOT_ROWS_H */
