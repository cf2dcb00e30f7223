// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>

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
		cpu->counts.state[LAWS_STATE_KERNEL].self +=
			cpu->counts.counter[LAWS_C_PROFILER_NS];
	for_each(row, snapshot->rows, snapshot->nr_rows)
		row->counts.state[LAWS_STATE_KERNEL].self +=
			row->counts.counter[LAWS_C_PROFILER_NS];
}

/*
 * Most kernels count the interrupts and softirqs that a process suffers in its CPU time. The
 * module times those softirqs. A row leaves out the interrupts too, so where there is one, it also
 * limits how much of @ns is application time.
 */
static uint64_t application_ns(struct self_time *self, const struct row_sample *row, uint64_t ns)
{
	const struct state_time *time = row ? &row->counts.state[LAWS_STATE_APP] : NULL;
	uint64_t before = row && row->id == self->row_id ? self->row_app_ns : 0;

	ns = delta(delta(self->last_softirq_ns, self->softirq_ns), ns);
	self->last_softirq_ns = self->softirq_ns;
	self->row_app_ns = time ? delta(time->self, time->all) : 0;
	return before ? MIN(ns, delta(before, self->row_app_ns)) : ns;
}

static uint64_t work_ns(const struct cpu_sample *cpu, enum laws_state state)
{
	return delta(cpu->counts.state[state].self, cpu->counts.state[state].all);
}

/* Marks the same share of each CPU's new time in @state, and never more than all of it. */
static void mark_others(struct others_time *others, struct snapshot *snapshot,
			enum laws_state state, uint64_t total_ns, bool watching)
{
	uint64_t new_ns = watching ? delta(others->last_ns, total_ns) : 0, all_ns = 0;
	double share;

	for_each(cpu, snapshot->cpus, snapshot->nr_cpus)
		all_ns += delta(others->cpu[cpu->nr].work_ns, work_ns(cpu, state));
	share = new_ns ? (double)new_ns / (double)MAX(all_ns, new_ns) : 0;
	for_each(cpu, snapshot->cpus, snapshot->nr_cpus) {
		uint64_t ns = delta(others->cpu[cpu->nr].work_ns, work_ns(cpu, state));

		others->cpu[cpu->nr].work_ns = work_ns(cpu, state);
		others->cpu[cpu->nr].marked_ns += (uint64_t)(share * (double)ns);
		cpu->counts.state[state].self += others->cpu[cpu->nr].marked_ns;
	}
	others->last_ns = total_ns;
}

void self_time_mark_others(struct self_time *self, struct snapshot *snapshot, uint64_t programs_ns,
			   uint64_t module_thread_ns)
{
	mark_others(&self->programs, snapshot, LAWS_STATE_APP, programs_ns, self->watching);
	mark_others(&self->module_thread, snapshot, LAWS_STATE_KERNEL, module_thread_ns,
		    self->watching);
}

void self_time_mark(struct self_time *self, struct snapshot *snapshot, uint32_t pid,
		    unsigned int cpu, uint64_t used_ns)
{
	uint64_t used_since = self->watching ? delta(self->last_ns, used_ns) : 0;
	struct row_sample *row = newest_row(snapshot, pid);
	uint64_t new_ns = application_ns(self, row, used_since);

	/* Most work directly follows a snapshot, so charge the CPU that took the previous one. */
	self->cpu_ns[self->cpu] += new_ns;
	self->total_ns += used_since;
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
