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

void self_time_mark(struct self_time *r, struct snapshot *snapshot, uint32_t pid, unsigned int cpu,
		    uint64_t used_ns)
{
	uint64_t more = r->watching ? delta(r->last_ns, used_ns) : 0;
	struct row_sample *row = newest_row(snapshot, pid);

	/* Most of the work for a reading comes straight after it, and so on the same CPU. */
	r->cpu_ns[r->cpu] += more;
	r->total_ns += more;
	r->watching = true;
	r->last_ns = used_ns;
	r->cpu = cpu < MAX_CPUS ? cpu : 0;

	snapshot->marked_ns = r->total_ns;
	for_each(sample, snapshot->cpus, snapshot->nr_cpus)
		sample->counts.state[LAWS_STATE_APP].self += r->cpu_ns[sample->nr];
	if (!row)
		return;
	r->row_ns = (row->id == r->row_id ? r->row_ns : 0) + more;
	r->row_id = row->id;
	row->counts.state[LAWS_STATE_APP].self += r->row_ns;
}
