// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "snapshot/lookup.h"
#include "snapshot/window_series.h"

/* Where a device's counters fell, these do, so that the interval is unknown as it would have been. */
static struct flow carry(const struct flow *total, const struct flow *from, struct flow to)
{
	struct flow flow;

	if (!from || !flow_delta(*from, to, &flow))
		return (struct flow){};
	if (total)
		flow_add(&flow, *total);
	return flow;
}

/* Unlike a sum, this has the devices that there are now, spare ones too. */
static void carry_devices(struct snapshot *total, const struct snapshot *start,
			  const struct snapshot *end)
{
	struct link_sample *links = duplicate(end->links, end->nr_links, sizeof(*links));
	struct port_sample *ports = duplicate(end->ports, end->nr_ports, sizeof(*ports));

	for_each(to, links, end->nr_links) {
		const struct link_sample *old = matching_link(total, to);
		const struct link_sample *from = matching_link(start, to);

		to->flow = carry(old ? &old->flow : NULL,
				 from && from->counted ? &from->flow : NULL, to->flow);
	}
	for_each(to, ports, end->nr_ports) {
		const struct port_sample *old = matching_port(total, to);
		const struct port_sample *from = matching_port(start, to);

		to->flow = carry(old ? &old->flow : NULL, from ? &from->flow : NULL, to->flow);
		to->netdev = carry(old ? &old->netdev : NULL,
				   from && from->has_netdev ? &from->netdev : NULL, to->netdev);
	}
	free(total->links);
	free(total->ports);
	total->links = links;
	total->ports = ports;
	total->nr_links = end->nr_links;
	total->nr_ports = end->nr_ports;
}

void window_series_add(struct window_series *running, const struct snapshot *start,
		       const struct snapshot *end)
{
	struct snapshot *total = &running->sum.end, rest = *end;

	rest.nr_links = rest.nr_ports = 0;
	snapshot_sum_add(&running->sum, start, &rest);
	carry_devices(total, start, end);
	total->has_rdma = end->has_rdma;
	total->has_stack = end->has_stack;
	total->estimated_ns = total->estimated_ns ?: 1;
	total->time_ns = end->time_ns;
	total->reader_ns = end->reader_ns;
}

void window_series_read(const struct window_series *running, struct snapshot *snapshot)
{
	snapshot_copy(snapshot, &running->sum.end);
	snapshot_sum_copy_rows(&running->sum, snapshot);
}

void window_series_free(struct window_series *running)
{
	snapshot_sum_free(&running->sum);
}
