// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "snapshot/rows.h"
#include "snapshot/scale.h"

/* The factors for elapsed time, for work, and for the hooks' own cost. */
struct factors {
	double time, work, hooks;
};

/* The result is clamped, because a damaged recording can hold any number. */
static uint64_t multiply(uint64_t count, double factor)
{
	return (uint64_t)fmin(fmax(round((double)count * factor), 0), 0x1p63);
}

/*
 * Scales the increase of each counter in @size bytes. A NULL @start counts as zeros. A counter that
 * fell is left unchanged, so that the reset can still be detected.
 */
static void scale_counters(const void *start, void *end, size_t size, double factor)
{
	uint64_t *to = end;

	for (size_t i = 0; i < size / sizeof(*to); i++) {
		uint64_t from = start ? ((const uint64_t *)start)[i] : 0;

		if (to[i] > from)
			to[i] = from + multiply(to[i] - from, factor);
	}
}

#define SCALE(start, end, member, factor)                                                        \
	scale_counters((start) ? &(start)->member : NULL, &(end)->member, sizeof((end)->member), \
		       factor)

static struct counts scaled(const struct counts *counts, struct factors f)
{
	struct counts result = *counts;

	scale_counters(NULL, &result, sizeof(result), f.work);
	memcpy(result.samples, counts->samples, sizeof(result.samples)); /* see scale_all() */
	for (size_t id = 0; id < MAX_STATES; id++) {
		const struct state_time *from = &counts->state[id];
		struct state_time *to = &result.state[id];

		if (!from->all && !from->self)
			continue;
		to->self = multiply(from->self, f.hooks);
		to->local_self = multiply(from->local_self, f.hooks);
		to->all = multiply(delta(from->self, from->all), f.work) + to->self;
		to->local = multiply(delta(from->local_self, from->local), f.work) + to->local_self;
	}
	return result;
}

/* Replaces the increase @old, which @end contains, with @new. */
static void replace_delta(struct counts *end, const struct counts *old, const struct counts *new)
{
	counts_add(end, new);
	counts_subtract(end, old);
}

static struct counts cpu_delta(const struct snapshot *start, const struct cpu_sample *cpu)
{
	struct counts counts = cpu->counts;

	counts_subtract(&counts, &matching_cpu(start, cpu->nr)->counts);
	return counts;
}

static double busy_ns(const struct counts *counts, bool with_hooks)
{
	double sum = 0;

	for (size_t id = 0; id < MAX_STATES; id++)
		if (id != LAWS_STATE_IDLE)
			sum += (double)delta(with_hooks ? 0 : counts->state[id].self,
					     counts->state[id].all);
	return sum;
}

/*
 * Idle time is whatever remains after scaling. If a CPU's work no longer fits, the excess is taken
 * from the other CPUs' idle time. Returns the total idle time.
 */
static uint64_t scale_cpus(const struct snapshot *start, struct snapshot *end, struct factors f)
{
	double *idle = must(calloc(end->nr_cpus + 1, sizeof(*idle)));
	double total_idle = 0, positive_idle = 0;

	for (size_t i = 0; i < end->nr_cpus; i++) {
		struct cpu_sample *cpu = &end->cpus[i];
		const struct cpu_sample *from = matching_cpu(start, cpu->nr);
		struct counts old = cpu_delta(start, cpu), new = scaled(&old, f);

		replace_delta(&cpu->counts, &old, &new);
		SCALE(from, cpu, watched_ns, f.time);
		SCALE(from, cpu, steal_ns, f.time);
		idle[i] = (double)delta(from->watched_ns, cpu->watched_ns) - busy_ns(&new, true);
		total_idle += idle[i];
		positive_idle += fmax(idle[i], 0);
	}
	for (size_t i = 0; i < end->nr_cpus; i++)
		end->cpus[i].counts.state[LAWS_STATE_IDLE].all =
			matching_cpu(start, end->cpus[i].nr)->counts.state[LAWS_STATE_IDLE].all +
			multiply(1, fmax(idle[i], 0) * total_idle / positive_idle);
	free(idle);
	return multiply(1, total_idle);
}

static void scale_rows(const struct snapshot *start, struct snapshot *end, struct factors f,
		       uint64_t idle_ns)
{
	struct counts *deltas = row_deltas(start, end);

	for (size_t i = 0; deltas && i < end->nr_rows; i++) {
		struct counts new;

		if (end->rows[i].kind != LAWS_ROW_UNOWNED && counts_are_zero(&deltas[i]))
			continue;
		new = scaled(&deltas[i], f);
		if (end->rows[i].kind == LAWS_ROW_UNOWNED)
			new.state[LAWS_STATE_IDLE].all = idle_ns;
		replace_delta(&end->rows[i].counts, &deltas[i], &new);
	}
	free(deltas);
}

static void scale_devices(const struct snapshot *start, struct snapshot *end, double factor)
{
	for_each(to, end->links, end->nr_links)
		SCALE(matching_link(start, to), to, flow, factor);
	for_each(to, end->ports, end->nr_ports) {
		const struct port_sample *from = matching_port(start, to);

		SCALE(from, to, flow, factor);
		SCALE(from, to, netdev, factor);
	}
	for_each(to, end->verbs, end->nr_verbs) {
		const struct verbs_sample *from = matching_verbs(start, to);

		SCALE(from, to, counter, factor);
		SCALE(from, to, sizes, factor);
	}
}

/* Stack samples are not scaled: only their mix matters, and their number gives its precision. */
static void scale_all(const struct snapshot *start, struct snapshot *end, struct factors f)
{
	scale_rows(start, end, f, scale_cpus(start, end, f));
	scale_devices(start, end, f.work);
	SCALE(start, end, watched_ns, f.time);
	SCALE(start, end, links_time_ns, f.time);
	SCALE(start, end, lost_probes, f.work);
	SCALE(start, end, stack, f.work);
	for_each(to, end->peer_groups, end->nr_peer_groups)
		SCALE(snapshot_peer_group(start, to->cgroup), to, counts, f.work);
}

/* The bits per second that a link, or one port of a bond, can carry. NAN for any other device. */
static double capacity_of(const struct snapshot *snapshot, const struct link_sample *device)
{
	const struct link_sample *bond = snapshot_link(snapshot, device->parent);

	if (!device->spare)
		return device->speed;
	return bond && !bond->spare && device->bond_share > 0 ? device->bond_share * bond->speed :
								NAN;
}

/* Returns the factor by which the window's work could grow before the CPUs or a link were full. */
static double headroom(const struct snapshot *start, const struct snapshot *end)
{
	double seconds = (double)delta(start->links_time_ns, end->links_time_ns) / NS_PER_S;
	double online = 0, busy = 0, max_factor;

	for_each(cpu, end->cpus, end->nr_cpus) {
		struct counts counts = cpu_delta(start, cpu);

		online += (double)delta(matching_cpu(start, cpu->nr)->watched_ns, cpu->watched_ns);
		busy += busy_ns(&counts, false);
	}
	max_factor = online / busy;
	for_each(to, end->links, end->nr_links) {
		const struct link_sample *from = matching_link(start, to);
		struct flow flow;
		double room;

		if (!from || !flow_delta(from->flow, to->flow, &flow))
			continue;
		room = capacity_of(end, to) / 8 * seconds /
		       fmax((double)flow.rx_bytes, (double)flow.tx_bytes);
		/* If a link ran well above its stated speed, that speed is not a real limit. */
		if (room > 0.95)
			max_factor = fmin(max_factor, fmax(room, 1));
	}
	return max_factor;
}

void scale_to_cover_gap(const struct snapshot *start, struct snapshot *end, uint64_t gap_ns,
			double weight)
{
	uint64_t watched_ns = end->watched_ns;
	double gap_ratio = (double)gap_ns / (double)delta(start->watched_ns, watched_ns);

	scale_all(start, end,
		  (struct factors){ 1 + gap_ratio,
				    1 + fmin(weight, gap_ratio * headroom(start, end)), 1 });
	end->estimated_ns += end->watched_ns - watched_ns;
}

void scale_to_watched(const struct snapshot *start, struct snapshot *end)
{
	uint64_t covered = delta(start->watched_ns, end->watched_ns);
	uint64_t watched = delta(delta(start->estimated_ns, end->estimated_ns), covered);
	double factor = (double)watched / (double)covered;
	double unwatched = 1 - (double)watched / (double)delta(start->time_ns, end->time_ns);

	scale_all(start, end, (struct factors){ factor, factor, factor });
	end->estimated_ns = start->estimated_ns;
	/* Procfs also counts the time that was not watched. */
	for (size_t i = 0; i < end->nr_processes; i++)
		end->processes[i].cpu_ns -= multiply(process_delta(start, &end->processes[i]),
						     unwatched);
}
