// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "snapshot/snapshot.h"

struct peer_group *snapshot_peer_group(const struct snapshot *snapshot, const char *cgroup)
{
	return FIND(g, snapshot->peer_groups, snapshot->nr_peer_groups, !strcmp(g->cgroup, cgroup));
}

static struct peer_group *smallest_cgroup(struct peer_group *groups, size_t count)
{
	struct peer_group *smallest = groups;

	for_each(group, groups, count)
		if (!*smallest->cgroup ||
		    (*group->cgroup && group->counts.bytes < smallest->counts.bytes))
			smallest = group;
	return smallest;
}

void peer_groups_add(struct peer_group **groups, size_t *count, const char *cgroup,
		     const struct peer_counts *more)
{
	struct peer_group *group = FIND(g, *groups, *count, !strcmp(g->cgroup, cgroup));

	/* A shortened path could be taken for another cgroup's. */
	if (strlen(cgroup) >= sizeof(group->cgroup))
		return;
	if (!group) {
		group = *count < MAX_PEER_GROUPS ? PUSH(*groups, *count) :
						   smallest_cgroup(*groups, *count);
		*group = (struct peer_group){};
		snprintf(group->cgroup, sizeof(group->cgroup), "%s", cgroup);
	}
	add_deltas(&group->counts, NULL, more, sizeof(*more));
}

void add_peer_deltas(struct peer_group **sum, size_t *count, const struct snapshot *start,
		     const struct snapshot *end)
{
	for_each(to, end->peer_groups, end->nr_peer_groups) {
		const struct peer_group *from = snapshot_peer_group(start, to->cgroup);
		struct peer_counts more = {};

		add_deltas(&more, from ? &from->counts : NULL, &to->counts, sizeof(more));
		if (more.bytes || !*to->cgroup)
			peer_groups_add(sum, count, to->cgroup, &more);
	}
}
