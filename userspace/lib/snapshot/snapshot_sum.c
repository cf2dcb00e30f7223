// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "snapshot/snapshot_sum.h"

static void add_cpu(struct snapshot *total, const struct cpu_sample *from,
		    const struct cpu_sample *to)
{
	struct cpu_sample *cpu = snapshot_cpu(total, to->nr) ?: snapshot_add_cpu(total, to->nr);

	add_deltas(&cpu->counts, &from->counts, &to->counts, sizeof(cpu->counts));
	cpu->core = to->core;
	cpu->reserved = to->reserved;
	cpu->watched_ns += delta(from->watched_ns, to->watched_ns);
	/* A steal time of 0 means unknown, so the sum starts from 1. */
	cpu->steal_ns = (cpu->steal_ns ?: 1) +
			(from->steal_ns ? delta(from->steal_ns, to->steal_ns) : 0);
}

/* Returns false if a counter fell. */
static bool add_flow(struct flow *sum, struct flow start, struct flow end)
{
	struct flow flow;
	bool steady = flow_delta(start, end, &flow);

	flow_add(sum, flow);
	return steady;
}

static void add_link(struct snapshot *total, const struct snapshot *start,
		     const struct link_sample *to, uint32_t id)
{
	const struct link_sample *from = matching_link(start, to);
	struct link_sample *link = FIND(l, total->links, total->nr_links, l->index == id);
	struct link_sample before = link ? *link : (struct link_sample){ .counted = true };

	link = link ?: PUSH(total->links, total->nr_links);
	*link = *to;
	link->index = id;
	link->flow = before.flow;
	link->counted &= before.counted && from && from->counted &&
			 add_flow(&link->flow, from->flow, to->flow);
	/* A port or a VF may come and go. What it moved while it was there still counts. */
	link->counted |= link->spare;
}

static void add_verbs(struct snapshot *total, const struct snapshot *start,
		      const struct verbs_sample *to)
{
	const struct verbs_sample *from = matching_verbs(start, to);
	struct verbs_sample *verbs = matching_verbs(total, to) ?:
								 PUSH(total->verbs, total->nr_verbs);

	memcpy(verbs->name, to->name, sizeof(verbs->name));
	add_deltas(verbs->counter, from ? from->counter : NULL, to->counter, sizeof(to->counter));
	add_deltas(verbs->sizes, from ? from->sizes : NULL, to->sizes, sizeof(to->sizes));
}

static void add_port(struct snapshot *total, const struct snapshot *start,
		     const struct port_sample *to)
{
	const struct port_sample *from = matching_port(start, to);
	struct port_sample *port = matching_port(total, to);
	bool steady;

	if (!from)
		return;
	if (!port) {
		port = PUSH(total->ports, total->nr_ports);
		*port = *to;
		port->flow = port->netdev = (struct flow){};
	}
	steady = add_flow(&port->flow, from->flow, to->flow);
	port->has_bytes &= steady && from->has_bytes && to->has_bytes;
	port->has_packets &= steady && from->has_packets && to->has_packets;
	port->has_netdev &= add_flow(&port->netdev, from->netdev, to->netdev) && from->has_netdev &&
			    to->has_netdev;
}

/* Whatever is not a counter is taken from the latest snapshot. */
static void copy_metadata(struct snapshot *total, const struct snapshot *end)
{
	total->has_rdma = end->has_rdma && (total->has_rdma || !total->has_ledger);
	total->has_udp = end->has_udp && (total->has_udp || !total->has_ledger);
	total->has_stack = end->has_stack && (total->has_stack || !total->has_ledger);
	total->has_ledger = true;
	total->sampled_only |= end->sampled_only;
	total->link_chosen |= end->link_chosen;
	total->hidden_ports = end->hidden_ports ?: total->hidden_ports;
	total->sampling = end->sampling;
	total->calibration = end->calibration;
	total->wall_ns = end->wall_ns;
	memcpy(total->host, end->host, sizeof(total->host));
	if (*end->tier)
		memcpy(total->tier, end->tier, sizeof(total->tier));
	for (size_t id = 0; id < MAX_STATES; id++)
		if (*end->states[id].name)
			total->states[id] = end->states[id];
	free(total->hooks);
	free(total->settings);
	total->hooks = duplicate(end->hooks, total->nr_hooks = end->nr_hooks, sizeof(*end->hooks));
	total->settings = duplicate(end->settings, total->nr_settings = end->nr_settings,
				    sizeof(*end->settings));
}

void snapshot_sum_add(struct snapshot_sum *sum, const struct snapshot *start,
		      const struct snapshot *end)
{
	struct snapshot *total = &sum->end;

	copy_metadata(total, end);
	total->has_rdma &= start->has_rdma;
	total->time_ns += delta(start->time_ns, end->time_ns);
	total->watched_ns += delta(start->watched_ns, end->watched_ns);
	total->estimated_ns += delta(start->estimated_ns, end->estimated_ns);
	total->links_time_ns += delta(start->links_time_ns, end->links_time_ns);
	/* A reader_ns of 0 means unknown, so a known sum starts from 1. */
	if (end->reader_ns)
		total->reader_ns = (total->reader_ns ?: 1) +
				   delta(start->reader_ns, end->reader_ns);
	total->has_stack &= start->has_stack;
	add_stack_delta(&total->stack, start, end);
	add_sample_deltas(&total->samples, &total->nr_samples, start, end);
	add_peer_deltas(&total->peer_groups, &total->nr_peer_groups, start, end);
	total->lost_probes += delta(start->lost_probes, end->lost_probes);
	for_each(cpu, end->cpus, end->nr_cpus)
		add_cpu(total, matching_cpu(start, cpu->nr), cpu);
	link_tracker_update(&sum->links, start, false);
	link_tracker_update(&sum->links, end, true);
	for (size_t i = 0; i < end->nr_links; i++)
		if (link_is_on_path(&end->links[i]))
			add_link(total, start, &end->links[i], sum->links.links[i].id);
	for_each(verbs, end->verbs, end->nr_verbs)
		add_verbs(total, start, verbs);
	for_each(port, end->ports, end->nr_ports)
		add_port(total, start, port);
	snapshot_sum_add_rows(sum, start, end);
}

static int by_device(const void *left, const void *right)
{
	const struct port_sample *x = left, *y = right;

	return strverscmp(x->device, y->device) ?: ORDER(x->number, y->number);
}

void snapshot_sum_finish(struct snapshot_sum *sum)
{
	struct snapshot *start = &sum->start;

	if (sum->end.nr_ports)
		qsort(sum->end.ports, sum->end.nr_ports, sizeof(*sum->end.ports), by_device);
	/* The start has the same devices as the end, with all counters at zero. */
	snapshot_copy(start, &sum->end);
	start->time_ns = start->watched_ns = start->links_time_ns = start->lost_probes = 0;
	start->nr_verbs = start->nr_samples = start->estimated_ns = 0;
	start->nr_peer_groups = 0;
	start->reader_ns = !!start->reader_ns;
	start->stack = (struct stack_counts){};
	for_each(cpu, start->cpus, start->nr_cpus)
		*cpu = (struct cpu_sample){ cpu->nr, .steal_ns = 1 };
	for_each(link, start->links, start->nr_links)
		link->flow = (struct flow){};
	for_each(port, start->ports, start->nr_ports)
		port->flow = port->netdev = (struct flow){};
	snapshot_sum_finish_rows(sum);
}
