/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_LOOKUP_H
#define LAWS_SNAPSHOT_LOOKUP_H

/* What an earlier snapshot has of a device in a later one; NULL if it has nothing. */
#include <string.h>

#include "snapshot/snapshot.h"

/* The element of an array for which @test holds, or NULL. */
#define FIND(it, array, count, test)              \
	({                                        \
		typeof(*(array)) *(it) = (array); \
		size_t left = (count);            \
		for (; left && !(test); left--)   \
			(it)++;                   \
		left ? (it) : NULL;               \
	})

static inline struct link_sample *matching_link(const struct snapshot *in,
						const struct link_sample *link)
{
	return FIND(l, in->links, in->nr_links, is_same_link(l, link));
}

static inline struct verbs_sample *matching_verbs(const struct snapshot *in,
						  const struct verbs_sample *verbs)
{
	return FIND(v, in->verbs, in->nr_verbs, !strcmp(v->name, verbs->name));
}

static inline struct port_sample *matching_port(const struct snapshot *in,
						const struct port_sample *port)
{
	return FIND(p, in->ports, in->nr_ports,
		    p->number == port->number && !strcmp(p->device, port->device));
}

/* A CPU's counters begin at zero, so this is never NULL. */
static inline const struct cpu_sample *matching_cpu(const struct snapshot *in, unsigned int nr)
{
	static const struct cpu_sample never_watched;

	return snapshot_cpu(in, nr) ?: &never_watched;
}

#endif /* LAWS_SNAPSHOT_LOOKUP_H */
