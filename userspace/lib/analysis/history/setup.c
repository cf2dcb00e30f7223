// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/history/setup.h"
#include "analysis/owners/owners.h"
#include "util/format.h"

#define MAX_FACTS 2048
#define MAX_LISTED_RENAMES 2
#define CARRIER_SHARE 0.1 /* of the bytes on all links */
#define PARTLY 0.05	  /* a CPU that missed this share of an interval went on or off in it */

/* One part of the setup. It keeps its value while a snapshot does not have it. */
struct fact {
	uint32_t link; /* its id, or 0 for the host */
	struct setting setting;
};

/* FNV-1a. The setup's hash is the sum of its facts', so their order does not matter. */
static uint64_t hash_of(const struct fact *fact)
{
	struct sentence text = format_text("%u %s=%s.", fact->link, fact->setting.name,
					   fact->setting.value);
	uint64_t hash = 0xcbf29ce484222325;

	for (const char *c = text.text; *c; c++)
		hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
	return hash ^ hash >> 32;
}

/* A fact that was unknown until now is taken to have always been so. */
static void learn(struct setup *s, const struct fact *fact)
{
	struct history *h = s->history;
	uint64_t hash = hash_of(fact);

	if (s->nr_facts == MAX_FACTS)
		return;
	*PUSH(s->facts, s->nr_facts) = *fact;
	s->hash += hash;
	for_each(period, h->periods, h->nr_periods)
		period->setup += hash;
}

static void note_change(struct setup *s, const char *words)
{
	if (strlen(s->change) + strlen(words) < sizeof(s->change) - sizeof("; and more; "))
		APPEND(s->change, "%s%s", *s->change ? "; " : "", words);
	else if (!strstr(s->change, "and more"))
		APPEND(s->change, "%sand more", *s->change ? "; " : "");
}

/* @link is NULL for a fact about the host. */
static void observe(struct setup *s, const struct carrier *link, const char *name,
		    const char *value)
{
	struct fact new = { link ? link->id : 0 };
	struct fact *old = FIND(f, s->facts, s->nr_facts,
				f->link == new.link && !strcmp(f->setting.name, name));

	if (old && !strcmp(old->setting.value, value))
		return;
	APPEND(new.setting.name, "%s", name);
	APPEND(new.setting.value, "%s", value);
	if (!old)
		return learn(s, &new);
	note_change(s, format_text("%s%s%s went from %s to %s", link ? link->name : "",
				   link ? " " : "", name, old->setting.value, value)
			       .text);
	s->hash += hash_of(&new) - hash_of(old);
	*old = new;
}

static void observe_settings(struct setup *s, const struct tracked_link *link,
			     const struct snapshot *snapshot)
{
	struct carrier device = { link->id };
	size_t length = strlen(link->sample.name);

	memcpy(device.name, link->sample.name, sizeof(device.name));
	for_each(setting, snapshot->settings, snapshot->nr_settings)
		if (!strncmp(setting->name, device.name, length) && setting->name[length] == ' ')
			observe(s, &device, setting->name + length + 1, setting->value);
}

static void observe_link(struct setup *s, struct carrier *carrier, const struct snapshot *snapshot)
{
	const struct tracked_link *link = FIND(l, s->tracker.links, s->tracker.nr_present,
					       l->id == carrier->id && !l->sample.spare);

	if (link)
		memcpy(carrier->name, link->sample.name, sizeof(carrier->name));
	observe(s, carrier, "state", link ? "present" : "absent");
	if (!link)
		return;
	if (!s->speed_is_given)
		observe(s, carrier, "speed",
			isnan(link->sample.speed) ? "unknown" :
						    format_bit_rate(link->sample.speed).text);
	observe_settings(s, link, snapshot);
	/* A bond's features are those of its ports. */
	for_each(port, s->tracker.links, s->tracker.nr_present)
		if (port->sample.master && port->sample.master == link->sample.id)
			observe_settings(s, port, snapshot);
}

static void observe_snapshot(struct setup *s, const struct snapshot *snapshot)
{
	for_each(setting, snapshot->settings, snapshot->nr_settings)
		if (!strchr(setting->name, ' '))
			observe(s, NULL, setting->name, setting->value);
	for_each(carrier, s->carriers, s->nr_carriers)
		observe_link(s, carrier, snapshot);
	free(s->settings);
	s->nr_settings = snapshot->nr_settings;
	s->settings = duplicate(snapshot->settings, s->nr_settings, sizeof(*s->settings));
}

static void note_renames(struct setup *s, const struct snapshot *snapshot)
{
	struct history *h = s->history;

	for_each(link, s->tracker.links, s->tracker.nr_present)
		if (*link->former_name && !link->sample.spare &&
		    h->nr_renames++ < MAX_LISTED_RENAMES)
			APPEND(h->renames, "%s%s became %s by %s", *h->renames ? ", and " : "",
			       link->former_name, link->sample.name,
			       format_local_time((int64_t)snapshot->wall_ns).text);
}

static void move_to(struct setup *s, const struct snapshot *snapshot, bool same_boot)
{
	link_tracker_update(&s->tracker, snapshot, same_boot);
	note_renames(s, snapshot);
	if (s->tracker.changed || s->nr_settings != snapshot->nr_settings ||
	    (s->nr_settings &&
	     memcmp(s->settings, snapshot->settings, s->nr_settings * sizeof(*s->settings)) != 0))
		observe_snapshot(s, snapshot);
}

/* Returns whether a CPU was online for only a part of the interval. */
static bool observe_cpus(struct setup *s, const struct snapshot *start, const struct snapshot *end)
{
	double watched = (double)delta(start->watched_ns, end->watched_ns);
	unsigned int online = 0;
	bool partly = false;
	char count[16] = "";

	for_each(cpu, end->cpus, end->nr_cpus) {
		double share = (double)delta(matching_cpu(start, cpu->nr)->watched_ns,
					     cpu->watched_ns) /
			       watched;

		if (s->cpus->given && !s->cpus->has[cpu->nr])
			continue;
		online += share > 0.5;
		partly |= share > PARTLY && share < 1 - PARTLY;
	}
	APPEND(count, "%u", online);
	observe(s, NULL, "the number of CPUs", count);
	observe(s, NULL, "the source", end->sampled_only ? "samples" : "the module");
	return partly;
}

/* A cgroup that is not running has no limits to read. */
static void observe_limits(struct setup *s, const struct owner *owner)
{
	if (!owner || owner->kind != OWNER_CGROUP || counts_are_zero(&owner->counts))
		return;
	observe(s, NULL, "the CPU quota",
		owner->limits.quota > 0 ? format_number(owner->limits.quota).text : "none");
	observe(s, NULL, "the size of the cpuset",
		owner->limits.cpus ? format_whole(owner->limits.cpus).text : "all CPUs");
}

static struct carrier *add_carrier(struct setup *s, const struct tracked_link *link,
				   const struct snapshot *start)
{
	struct carrier *carrier = &s->carriers[s->nr_carriers++];

	*carrier = (struct carrier){ link->id };
	APPEND(carrier->name, "%s", link->sample.name);
	if (link->since > 1 && link->since >= s->period_update)
		observe(s, carrier, "state", "absent");
	observe_link(s, carrier, start);
	return carrier;
}

/* The tracker is still at @start, so a link that changes in this interval is seen to change. */
static void find_carriers(struct setup *s, struct point *point, const struct snapshot *start,
			  const struct measurements *m)
{
	const struct measurements *host = m->host;
	const struct snapshot *end = m->interval->end;

	for_each(load, host->links, host->interval->nr_links) {
		const struct link_usage *usage = load->usage;
		bool limits = m->limiting && !strcmp(m->limiting->usage->name, usage->name);
		const struct link_sample *to, *from;
		const struct tracked_link *link;
		struct carrier *carrier;

		if (!limits &&
		    !(usage->rx_bytes + usage->tx_bytes > CARRIER_SHARE * host->link_bytes))
			continue;
		to = FIND(l, end->links, end->nr_links, !strcmp(l->name, usage->name));
		from = to ? matching_link(start, to) : NULL;
		if (!from)
			continue;
		link = &s->tracker.links[from - start->links];
		carrier = FIND(c, s->carriers, s->nr_carriers, c->id == link->id);
		if (!carrier && s->nr_carriers == MAX_CARRIERS)
			continue;
		carrier = carrier ?: add_carrier(s, link, start);
		point->carriers |= 1U << (carrier - s->carriers);
		if (limits)
			point->limiting = (uint8_t)(carrier - s->carriers + 1);
	}
}

/* Changes that follow each other with no whole interval between them begin only one period. */
static bool begin_period(struct setup *s, uint64_t when_ns)
{
	struct history *h = s->history;
	struct period *period = &h->periods[h->nr_periods - 1];
	struct sentence words;

	if (!*s->change)
		return false;
	if (s->period_is_used) {
		period = PUSH(h->periods, h->nr_periods);
		period->first = h->count;
	}
	if (!period->change)
		period->change_ns = (int64_t)when_ns;
	words = format_text("%s", s->change);
	*s->change = '\0';
	APPEND(s->change, "%s", period->change ?: "");
	note_change(s, words.text);
	free(period->change);
	period->change = h->nr_periods <= MAX_LISTED_PERIODS ?
				 must(strdup(period->change ? s->change : words.text)) :
				 NULL;
	period->setup = s->hash;
	*s->change = '\0';
	s->period_is_used = false;
	s->period_update = s->tracker.nr_updates;
	return true;
}

static void follow_interval(struct setup *s, struct point *point, const struct snapshot *start,
			    const struct measurements *m)
{
	const struct snapshot *end = m->interval->end;

	if (!s->tracker.nr_updates || point->number != s->last_number + 1)
		move_to(s, start, false);
	point->changing = observe_cpus(s, start, end);
	if (point->has_traffic)
		find_carriers(s, point, start, m);
	begin_period(s, start->wall_ns);

	move_to(s, end, true);
	observe_limits(s, m->interval->owner);
	point->changing |= begin_period(s, end->wall_ns);
	s->period_is_used |= !point->changing;
	s->last_number = point->number;
}

void setup_add_point(struct setup *s, struct point point, const struct snapshot *start,
		     const struct measurements *m)
{
	struct history *h = s->history;

	if (!h->nr_periods)
		PUSH(h->periods, h->nr_periods);
	if (point.known)
		follow_interval(s, &point, start, m);
	history_add(h, point);
}

void setup_free(struct setup *s)
{
	link_tracker_free(&s->tracker);
	free(s->facts);
	free(s->settings);
}
