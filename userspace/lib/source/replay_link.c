// SPDX-License-Identifier: GPL-2.0-only
#include "snapshot/link_tracker.h"
#include "source/replay_link.h"

static void add_name(struct link_names *names, int64_t until, uint32_t id, const char *name)
{
	struct link_name *entry = PUSH(names->list, names->count);

	*entry = (struct link_name){ until, id };
	APPEND(entry->name, "%s", name);
}

static void keep_only(struct link_names *names, uint32_t id)
{
	size_t kept = 0;

	for_each(entry, names->list, names->count)
		if (entry->id == id)
			names->list[kept++] = *entry;
	names->count = kept;
}

enum status link_names_find(struct link_names *names, struct recording *recording, const char *name,
			    struct error *error)
{
	struct link_tracker tracker = {};
	struct tracked_link wanted = {};
	enum status status;

	while (!(status = recording_next(recording, error)) && !recording->ended) {
		const struct tracked_link *named;
		const struct link_sample *sample;

		link_tracker_update(&tracker, &recording->now, recording->follows);
		if (!tracker.changed)
			continue;
		sample = snapshot_named_link(&recording->now, name);
		named = sample ? link_tracker_find(&tracker, sample->name) : NULL;
		for_each(link, tracker.links, tracker.nr_present) {
			if (*link->former_name)
				add_name(names, recording->id, link->id, link->former_name);
			if (named ? link == named : link->id == wanted.id)
				wanted = *link;
		}
	}
	keep_only(names, wanted.id);
	if (wanted.id)
		add_name(names, INT64_MAX, wanted.id, wanted.sample.name);
	link_tracker_free(&tracker);
	return status;
}

const char *link_name_at(const struct link_names *names, int64_t number)
{
	size_t low = 0, high = names->count - 1;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (number < names->list[middle].until)
			high = middle;
		else
			low = middle + 1;
	}
	return names->list[low].name;
}
