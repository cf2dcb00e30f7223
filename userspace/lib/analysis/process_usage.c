// SPDX-License-Identifier: GPL-2.0-only
/*
 * The processes that a verdict should name: those that use CPU time and move no bytes, and one
 * that has filled a CPU. Rows say so exactly; without them, procfs says who has no socket.
 */
#include <string.h>

#include "analysis/interval.h"
#include "snapshot/rows.h"

#define FEW_BYTES 0.001 /* of the host's */

static struct process_usage usage_of(const char *name, uint32_t pid, uint64_t ns,
				     const struct interval *in)
{
	struct process_usage suspect = { .pid = pid,
					 .cpus = (double)ns / NS_PER_S / in->watched_s };

	append(suspect.name, sizeof(suspect.name), "%s", name);
	return suspect;
}

/* Keeps the largest, with those of one name together. */
static void add_bystander(struct interval *in, struct process_usage suspect)
{
	struct process_usage *list = in->bystanders;
	size_t i = 0;

	in->bystander_cpus += suspect.cpus;
	while (i < in->nr_bystanders && strcmp(list[i].name, suspect.name) != 0)
		i++;
	if (i < in->nr_bystanders)
		suspect.cpus += list[i].cpus;
	else if (i < ARRAY_SIZE(in->bystanders))
		in->nr_bystanders++;
	else if (list[--i].cpus >= suspect.cpus)
		return;
	for (; i && list[i - 1].cpus < suspect.cpus; i--)
		list[i] = list[i - 1];
	list[i] = suspect;
}

static void consider(struct interval *in, struct process_usage suspect, bool moves_bytes)
{
	if (!moves_bytes && suspect.cpus > 0)
		add_bystander(in, suspect);
	else if (suspect.cpus > in->hottest.cpus)
		in->hottest = suspect;
}

static void search_rows(struct interval *in)
{
	double few = FEW_BYTES * (double)moved_bytes(in->counts.counter);

	for (size_t i = 0; i < in->end->nr_rows; i++) {
		const struct row_sample *row = &in->end->rows[i];
		const struct counts *counts = &in->deltas[i];
		bool moves = (double)moved_bytes(counts->counter) > few || counts_rdma_ns(counts);
		struct process_usage suspect;
		uint64_t ns = 0;

		if (row->kind == LAWS_ROW_PROCESS ? !row->pid :
						    row->kind != LAWS_ROW_CGROUP || moves)
			continue;
		for (size_t id = 0; id < MAX_STATES; id++)
			if (moves)
				ns += counts->state[id].all;
			else if (in->end->states[id].class == LAWS_CLASS_APP)
				ns += delta(counts->state[id].self, counts->state[id].all);
		suspect = usage_of(row->name, row->pid, ns, in);
		suspect.one_thread = row->one_thread;
		suspect.cgroup = row_cgroup(in->end, row);
		consider(in, suspect, moves);
	}
}

static void search_procfs(struct interval *in, const struct snapshot *start)
{
	for (size_t i = 0; i < in->end->nr_processes; i++) {
		const struct process_sample *to = &in->end->processes[i];
		struct process_usage suspect = usage_of(to->name, to->pid, process_delta(start, to),
							in);

		suspect.one_thread = to->one_thread;
		if (to->sockets != SOCKETS_UNKNOWN)
			consider(in, suspect, to->sockets == SOCKETS_SOME);
	}
}

void find_notable_processes(struct interval *in, const struct snapshot *start)
{
	if (in->deltas)
		search_rows(in);
	else if (start->nr_processes)
		search_procfs(in, start);
}
