// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "snapshot/link_tracker.h"

#define MAX_ABSENT 64

/* The signs that two readings are of one link. Each outweighs all the lesser ones together. */
enum {
	SAME_INDEX = 1,
	SAME_NAME = 2,
	SAME_MODEL = 4, /* the same driver and speed */
	UNBROKEN = 8,	/* the same device, with no reboot in between */
};

static bool is_same_speed(double x, double y)
{
	return x == y || (isnan(x) && isnan(y));
}

/* After a reboot, the monotonic clock and the counters start again from zero. */
static bool is_unbroken(const struct link_tracker *t, const struct tracked_link *old,
			const struct link_sample *link, const struct snapshot *s, bool same_boot)
{
	struct flow flow;

	return old < t->links + t->nr_present && is_same_link(&old->sample, link) &&
	       (same_boot ||
		(s->time_ns >= t->time_ns && flow_delta(old->sample.flow, link->flow, &flow)));
}

static bool is_unchanged(const struct link_tracker *t, const struct snapshot *s, bool same_boot)
{
	if (s->nr_links != t->nr_present)
		return false;
	for (size_t i = 0; i < s->nr_links; i++) {
		const struct link_sample *old = &t->links[i].sample, *link = &s->links[i];

		if (!is_unbroken(t, &t->links[i], link, s, same_boot) ||
		    strcmp(old->name, link->name) != 0 || old->spare != link->spare ||
		    !is_same_speed(old->speed, link->speed))
			return false;
	}
	return true;
}

static struct tracked_link describe(const struct snapshot *s, const struct link_sample *link)
{
	struct tracked_link result = { .sample = *link };
	char name[sizeof(s->settings->name)] = "";
	const struct setting *driver;

	APPEND(name, "%s driver", link->name);
	driver = FIND(x, s->settings, s->nr_settings, !strcmp(x->name, name));
	APPEND(result.driver, "%s", driver ? driver->value : "");
	return result;
}

/* Returns 0 if they are different links. */
static int likeness(const struct tracked_link *old, const struct tracked_link *new, bool unbroken)
{
	const struct link_sample *x = &old->sample, *y = &new->sample;
	bool drivers_known = *old->driver && *new->driver;

	if (drivers_known && strcmp(old->driver, new->driver) != 0)
		return 0;
	if (unbroken)
		return UNBROKEN;
	if (x->virtual != y->virtual || x->loopback != y->loopback)
		return 0;
	/* A virtual device's ifindex and speed say nothing about it. */
	if (y->virtual)
		return strcmp(x->name, y->name) ? 0 : SAME_NAME;
	return (x->index && x->index == y->index ? SAME_INDEX : 0) +
	       (strcmp(x->name, y->name) ? 0 : SAME_NAME) +
	       (drivers_known && is_same_speed(x->speed, y->speed) ? SAME_MODEL : 0);
}

/* Takes the old entry's id, which marks that entry as used. */
static void inherit(struct tracked_link *new, struct tracked_link *old)
{
	new->id = old->id;
	new->since = old->since;
	if (strcmp(old->sample.name, new->sample.name) != 0)
		APPEND(new->former_name, "%s", old->sample.name);
	if (!*new->driver)
		APPEND(new->driver, "%s", old->driver);
	old->id = 0;
}

/* Pairs the most alike first, so that two links which swap names stay apart. */
static void match(struct link_tracker *t, struct tracked_link *links, const struct snapshot *s,
		  bool same_boot)
{
	for (int wanted = UNBROKEN; wanted; wanted--) {
		for_each(new, links, s->nr_links) {
			for (size_t i = 0; !new->id &&i < t->count; i++) {
				struct tracked_link *old = &t->links[i];

				if (old->id && likeness(old, new,
							is_unbroken(t, old, &new->sample, s,
								    same_boot)) == wanted)
					inherit(new, old);
			}
		}
	}
}

static void rebuild(struct link_tracker *t, const struct snapshot *s, bool same_boot)
{
	struct tracked_link *links = NULL;
	size_t count = 0;

	for_each(link, s->links, s->nr_links)
		*PUSH(links, count) = describe(s, link);
	match(t, links, s, same_boot);
	for_each(new, links, count) {
		if (new->id)
			continue;
		new->id = ++t->last_id;
		new->since = t->nr_updates;
	}
	for_each(old, t->links, t->count)
		if (old->id && count < s->nr_links + MAX_ABSENT)
			*PUSH(links, count) = *old;
	free(t->links);
	t->links = links;
	t->count = count;
	t->nr_present = s->nr_links;
}

void link_tracker_update(struct link_tracker *t, const struct snapshot *s, bool same_boot)
{
	for_each(link, t->links, t->nr_present)
		*link->former_name = '\0';
	t->nr_updates++;
	t->changed = !is_unchanged(t, s, same_boot);
	if (t->changed)
		rebuild(t, s, same_boot);
	for_each(link, t->links, t->nr_present)
		link->sample = s->links[link - t->links];
	t->time_ns = s->time_ns;
}

const struct tracked_link *link_tracker_find(const struct link_tracker *t, const char *name)
{
	return FIND(link, t->links, t->nr_present, !strcmp(link->sample.name, name));
}

void link_tracker_free(struct link_tracker *t)
{
	free(t->links);
	*t = (struct link_tracker){};
}
