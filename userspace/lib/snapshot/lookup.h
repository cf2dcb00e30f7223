/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_SNAPSHOT_LOOKUP_H
#define LAWS_SNAPSHOT_LOOKUP_H

/* Finds a later snapshot's device or CPU in an earlier snapshot. A missing device gives NULL. */
#include <string.h>

#include "snapshot/snapshot.h"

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

/* Never returns NULL: a CPU that has not been watched has zero in every counter. */
static inline const struct cpu_sample *matching_cpu(const struct snapshot *in, unsigned int nr)
{
	static const struct cpu_sample never_watched;

	return snapshot_cpu(in, nr) ?: &never_watched;
}

#endif /* LAWS_SNAPSHOT_LOOKUP_H */
