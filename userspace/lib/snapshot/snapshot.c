// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "snapshot/snapshot.h"

/* A CPU's number, a row's id and a process's pid are each the first member of their struct. */
static int compare_u32(const void *x, const void *y)
{
	return ORDER(*(const uint32_t *)x, *(const uint32_t *)y);
}

static int compare_u64(const void *x, const void *y)
{
	return ORDER(*(const uint64_t *)x, *(const uint64_t *)y);
}

/* bsearch() does not accept the NULL pointer of an empty array. */
#define SEARCH(key, array, count, compare) \
	((count) ? bsearch(key, array, count, sizeof(*(array)), compare) : NULL)

struct cpu_sample *snapshot_cpu(const struct snapshot *snapshot, unsigned int nr)
{
	return SEARCH(&nr, snapshot->cpus, snapshot->nr_cpus, compare_u32);
}

struct cpu_sample *snapshot_add_cpu(struct snapshot *snapshot, unsigned int nr)
{
	PUSH(snapshot->cpus, snapshot->nr_cpus)->nr = nr;
	qsort(snapshot->cpus, snapshot->nr_cpus, sizeof(*snapshot->cpus), compare_u32);
	return snapshot_cpu(snapshot, nr);
}

struct row_sample *snapshot_row(const struct snapshot *snapshot, uint64_t id)
{
	return SEARCH(&id, snapshot->rows, snapshot->nr_rows, compare_u64);
}

uint64_t process_delta(const struct snapshot *start, const struct process_sample *process)
{
	const struct process_sample *from = SEARCH(&process->pid, start->processes,
						   start->nr_processes, compare_u32);

	return delta(from && from->start == process->start ? from->cpu_ns : 0, process->cpu_ns);
}

bool flow_delta(struct flow start, struct flow end, struct flow *result)
{
	*result = (struct flow){};
	add_deltas(result, &start, &end, sizeof(*result));
	return end.rx_bytes >= start.rx_bytes && end.tx_bytes >= start.tx_bytes &&
	       end.rx_packets >= start.rx_packets && end.tx_packets >= start.tx_packets;
}

void flow_add(struct flow *sum, struct flow more)
{
	add_deltas(sum, NULL, &more, sizeof(more));
}

bool is_same_link(const struct link_sample *earlier, const struct link_sample *later)
{
	return earlier->index == later->index &&
	       (later->index || !strcmp(earlier->name, later->name));
}

void add_sample_deltas(struct work_count **sum, size_t *count, const struct snapshot *start,
		       const struct snapshot *end)
{
	for (size_t i = 0; i < end->nr_samples; i++) {
		const struct work_count *to = &end->samples[i];
		bool known = i < start->nr_samples &&
			     is_same_work(start->samples[i].work, to->work);

		*sample_count_of(sum, count, to->work) +=
			delta(known ? start->samples[i].samples : 0, to->samples);
	}
}

void add_stack_delta(struct stack_counts *sum, const struct snapshot *start,
		     const struct snapshot *end)
{
	add_deltas(sum, &start->stack, &end->stack, sizeof(*sum));
}

struct link_sample *snapshot_link(const struct snapshot *snapshot, unsigned int id)
{
	return id ? FIND(link, snapshot->links, snapshot->nr_links, link->id == id) : NULL;
}

struct link_sample *snapshot_named_link(const struct snapshot *snapshot, const char *name)
{
	struct link_sample *foreign = NULL;
	size_t matches = 0;

	for_each(link, snapshot->links, snapshot->nr_links) {
		const char *slash = strchr(link->name, '/');

		if (!strcmp(link->name, name))
			return link;
		if (link->index && slash && !strcmp(slash + 1, name) && !matches++)
			foreign = link;
	}
	return matches == 1 ? foreign : NULL;
}

void snapshot_choose_link(struct snapshot *snapshot, const char *name)
{
	const struct link_sample *chosen = snapshot_named_link(snapshot, name);

	snapshot->link_chosen = true;
	for_each(link, snapshot->links, snapshot->nr_links)
		link->spare = link != chosen;
	snapshot->hidden_ports = 0;
}

#define COPY(array) (to->array = duplicate(from->array, from->nr_##array, sizeof(*from->array)))

void snapshot_copy(struct snapshot *to, const struct snapshot *from)
{
	*to = *from;
	COPY(peer_groups);
	COPY(hooks);
	COPY(cpus);
	COPY(links);
	COPY(verbs);
	COPY(ports);
	COPY(rows);
	COPY(processes);
	COPY(settings);
	COPY(samples);
	for (size_t i = 0; i < to->nr_rows; i++)
		to->rows[i].name = must(strdup(from->rows[i].name));
}

void snapshot_move(struct snapshot *to, struct snapshot *from)
{
	snapshot_free(to);
	*to = *from;
	*from = (struct snapshot){};
}

void snapshot_free_rows(struct snapshot *snapshot)
{
	while (snapshot->nr_rows)
		free(snapshot->rows[--snapshot->nr_rows].name);
	free(snapshot->rows);
	snapshot->rows = NULL;
}

void snapshot_free(struct snapshot *snapshot)
{
	free(snapshot->peer_groups);
	free(snapshot->hooks);
	free(snapshot->cpus);
	free(snapshot->links);
	free(snapshot->verbs);
	free(snapshot->ports);
	snapshot_free_rows(snapshot);
	free(snapshot->processes);
	free(snapshot->settings);
	free(snapshot->samples);
	*snapshot = (struct snapshot){};
}
