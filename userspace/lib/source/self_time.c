// SPDX-License-Identifier: GPL-2.0-only
#include "source/self_time.h"

/* A process has a row in each cgroup that it has been in. */
static struct row_sample *newest_row(const struct snapshot *snapshot, uint32_t pid)
{
	struct row_sample *found = NULL;

	for_each(row, snapshot->rows, snapshot->nr_rows)
		if (row->kind == LAWS_ROW_PROCESS && row->pid == pid)
			found = row;
	return found;
}

/* The module counts the CPU clock's interrupts as kernel time, which would add to the application's. */
static void mark_sampling(struct snapshot *snapshot)
{
	for_each(cpu, snapshot->cpus, snapshot->nr_cpus)
		cpu->counts.state[LAWS_STATE_KERNEL].self += cpu->counts.counter[LAWS_C_PROFILER_NS];
	for_each(row, snapshot->rows, snapshot->nr_rows)
		row->counts.state[LAWS_STATE_KERNEL].self += row->counts.counter[LAWS_C_PROFILER_NS];
}

void self_time_mark(struct self_time *self, struct snapshot *snapshot, uint32_t pid,
		    unsigned int cpu, uint64_t used_ns)
{
	uint64_t new_ns = self->watching ? delta(self->last_ns, used_ns) : 0;
	struct row_sample *row = newest_row(snapshot, pid);

	/* Most work directly follows a snapshot, so charge the CPU that took the previous one. */
	self->cpu_ns[self->cpu] += new_ns;
	self->total_ns += new_ns;
	self->watching = true;
	self->last_ns = used_ns;
	self->cpu = cpu < MAX_CPUS ? cpu : 0;

	if (snapshot->sampling == SAMPLING_CLOCK)
		mark_sampling(snapshot);
	snapshot->marked_ns = self->total_ns;
	for_each(sample, snapshot->cpus, snapshot->nr_cpus)
		sample->counts.state[LAWS_STATE_APP].self += self->cpu_ns[sample->nr];
	if (!row)
		return;
	self->row_ns = (row->id == self->row_id ? self->row_ns : 0) + new_ns;
	self->row_id = row->id;
	row->counts.state[LAWS_STATE_APP].self += self->row_ns;
}
