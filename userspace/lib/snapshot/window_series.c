// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "snapshot/window_series.h"

/* If a device's counters fell, the series' counters fall too, so the interval is still unknown. */
static struct flow extend_flow(const struct flow *total, const struct flow *from, struct flow to)
{
	struct flow flow;

	if (!from || !flow_delta(*from, to, &flow))
		return (struct flow){};
	if (total)
		flow_add(&flow, *total);
	return flow;
}

/* Unlike a sum, a series has exactly the devices that exist now, including spare ones. */
static void extend_devices(struct snapshot *total, const struct snapshot *start,
			   const struct snapshot *end)
{
	struct link_sample *links = duplicate(end->links, end->nr_links, sizeof(*links));
	struct port_sample *ports = duplicate(end->ports, end->nr_ports, sizeof(*ports));

	for_each(to, links, end->nr_links) {
		const struct link_sample *old = matching_link(total, to);
		const struct link_sample *from = matching_link(start, to);

		to->flow = extend_flow(old ? &old->flow : NULL,
				       from && from->counted ? &from->flow : NULL, to->flow);
	}
	for_each(to, ports, end->nr_ports) {
		const struct port_sample *old = matching_port(total, to);
		const struct port_sample *from = matching_port(start, to);

		to->flow = extend_flow(old ? &old->flow : NULL, from ? &from->flow : NULL,
				       to->flow);
		to->netdev = extend_flow(old ? &old->netdev : NULL,
					 from && from->has_netdev ? &from->netdev : NULL,
					 to->netdev);
	}
	free(total->links);
	free(total->ports);
	total->links = links;
	total->ports = ports;
	total->nr_links = end->nr_links;
	total->nr_ports = end->nr_ports;
}

void window_series_add(struct window_series *series, const struct snapshot *start,
		       const struct snapshot *end)
{
	struct snapshot *total = &series->sum.end, without_devices = *end;

	without_devices.nr_links = without_devices.nr_ports = 0;
	snapshot_sum_add(&series->sum, start, &without_devices);
	extend_devices(total, start, end);
	total->has_rdma = end->has_rdma;
	total->has_udp = end->has_udp;
	total->has_stack = end->has_stack;
	/* A nonzero value marks the snapshot as coming from a budgeted source. */
	total->estimated_ns = total->estimated_ns ?: 1;
	total->time_ns = end->time_ns;
	total->reader_ns = end->reader_ns;
}

void window_series_read(const struct window_series *series, struct snapshot *snapshot)
{
	snapshot_copy(snapshot, &series->sum.end);
	snapshot_sum_copy_rows(&series->sum, snapshot);
}

void window_series_free(struct window_series *series)
{
	snapshot_sum_free(&series->sum);
}
