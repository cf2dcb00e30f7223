// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot/lookup.h"
#include "snapshot/rows.h"
#include "snapshot/scale.h"

struct factors {
	double time, work, hooks;
};

/* A damaged recording can hold any number. */
static uint64_t times(uint64_t count, double factor)
{
	return (uint64_t)fmin(fmax(round((double)count * factor), 0), 0x1p63);
}

/* A counter that fell stays fallen. */
static void scale(uint64_t start, uint64_t *end, double factor)
{
	if (*end > start)
		*end = start + times(*end - start, factor);
}

static void scale_words(const void *start, void *end, size_t size, double factor)
{
	for (size_t i = 0; i < size / sizeof(uint64_t); i++)
		scale(start ? ((const uint64_t *)start)[i] : 0, (uint64_t *)end + i, factor);
}

#define SCALE(start, end, member, factor)                                                     \
	scale_words((start) ? &(start)->member : NULL, &(end)->member, sizeof((end)->member), \
		    factor)

static struct counts scaled(const struct counts *counts, struct factors f)
{
	struct counts result = *counts;

	scale_words(NULL, &result, sizeof(result), f.work);
	for (size_t id = 0; id < MAX_STATES; id++) {
		const struct state_time *from = &counts->state[id];
		struct state_time *to = &result.state[id];

		if (!from->all && !from->self)
			continue;
		to->self = times(from->self, f.hooks);
		to->local_self = times(from->local_self, f.hooks);
		to->all = times(delta(from->self, from->all), f.work) + to->self;
		to->local = times(delta(from->local_self, from->local), f.work) + to->local_self;
	}
	return result;
}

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

/* Idle time is what is left, and work that a CPU has no room for takes the others'. Returns it. */
static uint64_t scale_cpus(const struct snapshot *start, struct snapshot *end, struct factors f)
{
	double *left = must(calloc(end->nr_cpus + 1, sizeof(*left)));
	double all_left = 0, spare = 0;

	for (size_t i = 0; i < end->nr_cpus; i++) {
		struct cpu_sample *cpu = &end->cpus[i];
		const struct cpu_sample *from = matching_cpu(start, cpu->nr);
		struct counts old = cpu_delta(start, cpu), new = scaled(&old, f);

		replace_delta(&cpu->counts, &old, &new);
		scale(from->watched_ns, &cpu->watched_ns, f.time);
		scale(from->steal_ns, &cpu->steal_ns, f.time);
		left[i] = (double)delta(from->watched_ns, cpu->watched_ns) - busy_ns(&new, true);
		all_left += left[i];
		spare += fmax(left[i], 0);
	}
	for (size_t i = 0; i < end->nr_cpus; i++)
		end->cpus[i].counts.state[LAWS_STATE_IDLE].all =
			matching_cpu(start, end->cpus[i].nr)->counts.state[LAWS_STATE_IDLE].all +
			times(1, fmax(left[i], 0) * all_left / spare);
	free(left);
	return times(1, all_left);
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
	for_each(to, end->links, end->nr_links) {
		const struct link_sample *from = matching_link(start, to);

		SCALE(from, to, flow, factor);
	}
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

/* Samples are left alone: only their mix matters, and their number says how good that is. */
static void scale_all(const struct snapshot *start, struct snapshot *end, struct factors f)
{
	scale_rows(start, end, f, scale_cpus(start, end, f));
	scale_devices(start, end, f.work);
	scale(start->watched_ns, &end->watched_ns, f.time);
	scale(start->links_time_ns, &end->links_time_ns, f.time);
	scale(start->lost_probes, &end->lost_probes, f.work);
	SCALE(start, end, stack, f.work);
}

/* How many times the window's work the CPUs and the links could have done in its time. */
static double headroom(const struct snapshot *start, const struct snapshot *end)
{
	double seconds = (double)delta(start->links_time_ns, end->links_time_ns) / NS_PER_S;
	double online = 0, busy = 0, most;

	for_each(cpu, end->cpus, end->nr_cpus) {
		struct counts counts = cpu_delta(start, cpu);

		online += (double)delta(matching_cpu(start, cpu->nr)->watched_ns, cpu->watched_ns);
		busy += busy_ns(&counts, false);
	}
	most = online / busy;
	for_each(to, end->links, end->nr_links) {
		const struct link_sample *from = matching_link(start, to);
		struct flow flow;
		double room;

		if (!from || to->spare || !flow_delta(from->flow, to->flow, &flow))
			continue;
		room = to->speed / 8 * seconds / fmax((double)flow.rx_bytes, (double)flow.tx_bytes);
		/* A link that ran well above its speed has only a nominal one. */
		if (room > 0.95)
			most = fmin(most, fmax(room, 1));
	}
	return most;
}

void scale_to_cover_gap(const struct snapshot *start, struct snapshot *end, uint64_t gap_ns,
			double weight)
{
	uint64_t watched_ns = end->watched_ns;
	double longer = (double)gap_ns / (double)delta(start->watched_ns, watched_ns);

	scale_all(
		start, end,
		(struct factors){ 1 + longer, 1 + fmin(weight, longer * headroom(start, end)), 1 });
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
	/* Procfs counts all the time. */
	for (size_t i = 0; i < end->nr_processes; i++)
		end->processes[i].cpu_ns -= times(process_delta(start, &end->processes[i]),
						  unwatched);
}
