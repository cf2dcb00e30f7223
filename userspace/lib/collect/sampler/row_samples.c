// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>

#include "collect/sampler/row_samples.h"

struct sampled_process {
	uint32_t pid;
	struct row_sample *row; /* during a read, its busiest row so far */
	uint64_t row_ns;	/* the time that this row has gained since the last read */
	uint64_t samples[NR_TASK_SAMPLES];
};

struct sampled_row {
	uint64_t id, heir, app_ns;
	uint64_t samples[NR_TASK_SAMPLES];
};

static int by_pid(const void *left, const void *right)
{
	const struct sampled_process *x = left, *y = right;

	return ORDER(x->pid, y->pid);
}

static int by_id(const void *id, const void *row)
{
	return ORDER(*(const uint64_t *)id, ((const struct sampled_row *)row)->id);
}

static struct sampled_process *find_process(const struct row_samples *s, uint32_t pid)
{
	struct sampled_process **found = tfind(&(struct sampled_process){ pid }, &s->processes,
					       by_pid);

	return found ? *found : NULL;
}

static const struct sampled_row *find_row(const struct row_samples *s, uint64_t id)
{
	return s->nr_rows ? bsearch(&id, s->rows, s->nr_rows, sizeof(*s->rows), by_id) : NULL;
}

void row_samples_add(struct row_samples *s, uint32_t pid, struct work work)
{
	int index = task_sample_index(work);
	struct sampled_process *process;

	if (index < 0 || !pid)
		return;
	process = find_process(s, pid);
	if (!process) {
		if (s->nr_processes == MAX_SAMPLED_PROCESSES)
			return;
		process = duplicate(&(struct sampled_process){ pid }, 1, sizeof(*process));
		must(tsearch(process, &s->processes, by_pid));
		s->nr_processes++;
	}
	process->samples[index]++;
}

static void add_samples(struct row_sample *row, const uint64_t *samples)
{
	add_deltas(row->counts.samples, NULL, samples, sizeof(row->counts.samples));
}

/* An heir always has a lower id, so the inner loop ends. */
static void add_earlier_samples(const struct row_samples *s, struct snapshot *snapshot)
{
	for_each(earlier, s->rows, s->nr_rows) {
		const struct sampled_row *holder = earlier;
		struct row_sample *row = NULL;

		while (holder && !(row = snapshot_row(snapshot, holder->id)))
			holder = holder->heir < holder->id ? find_row(s, holder->heir) : NULL;
		if (row)
			add_samples(row, earlier->samples);
	}
}

/* A pid has several rows if it changed cgroup or was reused. The one that ran most takes all. */
static void choose_rows(const struct row_samples *s, struct snapshot *snapshot)
{
	for_each(row, snapshot->rows, snapshot->nr_rows) {
		struct sampled_process *process = find_process(s, row->pid);
		const struct sampled_row *earlier = find_row(s, row->id);
		uint64_t ns = delta(earlier ? earlier->app_ns : 0,
				    row->counts.state[LAWS_STATE_APP].all);

		if (process && ns >= process->row_ns) {
			process->row = row;
			process->row_ns = ns;
		}
	}
}

void row_samples_read(struct row_samples *s, struct snapshot *snapshot)
{
	if (!snapshot->nr_rows)
		return;
	add_earlier_samples(s, snapshot);
	choose_rows(s, snapshot);
	s->nr_rows = 0;
	for_each(row, snapshot->rows, snapshot->nr_rows) {
		const struct sampled_process *process = find_process(s, row->pid);
		struct sampled_row *kept = PUSH(s->rows, s->nr_rows);

		if (process && process->row == row)
			add_samples(row, process->samples);
		*kept = (struct sampled_row){ row->id, row->heir,
					      row->counts.state[LAWS_STATE_APP].all };
		memcpy(kept->samples, row->counts.samples, sizeof(kept->samples));
	}
	tdestroy(s->processes, free);
	s->processes = NULL;
	s->nr_processes = 0;
}

void row_samples_free(struct row_samples *s)
{
	tdestroy(s->processes, free);
	free(s->rows);
	*s = (struct row_samples){};
}
