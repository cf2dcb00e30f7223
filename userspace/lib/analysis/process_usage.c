// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the processes that a warning may name: the busiest one that moves bytes, and the busiest
 * ones that move none. The module's rows count each process's bytes. Without rows, a process that
 * has no socket in procfs is taken to move none.
 */
#include <string.h>

#include "analysis/interval.h"
#include "snapshot/rows.h"

#define FEW_BYTES 0.001 /* a process with less than this share of the bytes counts as moving none */

static struct process_usage usage_of(const char *name, uint32_t pid, uint64_t ns,
				     const struct interval *in)
{
	struct process_usage process = { .pid = pid,
					 .cpus = (double)ns / NS_PER_S / in->watched_s };

	APPEND(process.name, "%s", name);
	return process;
}

/* Keeps the list sorted by CPU time. Processes with the same name share an entry. */
static void add_unrelated(struct interval *in, struct process_usage process)
{
	struct process_usage *list = in->unrelated;
	size_t i = 0;

	in->unrelated_cpus += process.cpus;
	while (i < in->nr_unrelated && strcmp(list[i].name, process.name) != 0)
		i++;
	if (i < in->nr_unrelated)
		process.cpus += list[i].cpus;
	else if (i < ARRAY_SIZE(in->unrelated))
		in->nr_unrelated++;
	else if (list[--i].cpus >= process.cpus)
		return;
	for (; i && list[i - 1].cpus < process.cpus; i--)
		list[i] = list[i - 1];
	list[i] = process;
}

/* Their CPU time is a cost of measuring, so it is not in the host's application time. */
static bool is_laws(const struct process_usage *process)
{
	return !strcmp(process->name, "laws") || !strcmp(process->name, "laws-exporter");
}

static void consider(struct interval *in, struct process_usage process, bool moves_bytes)
{
	if (is_laws(&process))
		return;
	if (!moves_bytes && process.cpus > 0)
		add_unrelated(in, process);
	else if (process.cpus > in->busiest_process.cpus)
		in->busiest_process = process;
}

static void search_rows(struct interval *in)
{
	double few = FEW_BYTES * (double)moved_bytes(in->counts.counter);

	for (size_t i = 0; i < in->end->nr_rows; i++) {
		const struct row_sample *row = &in->end->rows[i];
		const struct counts *counts = &in->deltas[i];
		bool moves = (double)moved_bytes(counts->counter) > few || counts_rdma_ns(counts);
		struct process_usage process;
		uint64_t ns = 0;

		if (row->kind == LAWS_ROW_PROCESS ? !row->pid :
						    row->kind != LAWS_ROW_CGROUP || moves)
			continue;
		for (size_t id = 0; id < MAX_STATES; id++)
			if (moves)
				ns += counts->state[id].all;
			else if (in->end->states[id].class == LAWS_CLASS_APP)
				ns += delta(counts->state[id].self, counts->state[id].all);
		process = usage_of(row->name, row->pid, ns, in);
		process.one_thread = row->one_thread;
		process.cgroup = row_cgroup(in->end, row);
		consider(in, process, moves);
	}
}

static void search_procfs(struct interval *in, const struct snapshot *start)
{
	for_each(to, in->end->processes, in->end->nr_processes) {
		struct process_usage process = usage_of(to->name, to->pid, process_delta(start, to),
							in);

		process.one_thread = to->one_thread;
		if (to->sockets != SOCKETS_UNKNOWN)
			consider(in, process, to->sockets == SOCKETS_SOME);
	}
}

void interval_find_processes(struct interval *in, const struct snapshot *start)
{
	if (in->deltas)
		search_rows(in);
	else if (start->nr_processes)
		search_procfs(in, start);
}
