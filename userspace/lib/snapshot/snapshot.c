// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "snapshot/snapshot.h"

static int compare_nr(const void *key, const void *element)
{
	unsigned int wanted = *(const unsigned int *)key;
	unsigned int nr = ((const struct cpu_sample *)element)->nr;

	return (wanted > nr) - (wanted < nr);
}

struct cpu_sample *snapshot_cpu(const struct snapshot *snapshot, unsigned int nr)
{
	if (!snapshot->nr_cpus)
		return NULL;
	return bsearch(&nr, snapshot->cpus, snapshot->nr_cpus, sizeof(*snapshot->cpus), compare_nr);
}

static int compare_id(const void *key, const void *element)
{
	uint64_t wanted = *(const uint64_t *)key, id = ((const struct row_sample *)element)->id;

	return (wanted > id) - (wanted < id);
}

struct row_sample *snapshot_row(const struct snapshot *snapshot, uint64_t id)
{
	if (!snapshot->nr_rows)
		return NULL;
	return bsearch(&id, snapshot->rows, snapshot->nr_rows, sizeof(*snapshot->rows), compare_id);
}

static int compare_pid(const void *left, const void *right)
{
	const struct process_sample *x = left, *y = right;

	return (x->pid > y->pid) - (x->pid < y->pid);
}

uint64_t process_delta(const struct snapshot *start, const struct process_sample *process)
{
	const struct process_sample *from = NULL;

	if (start->nr_processes)
		from = bsearch(process, start->processes, start->nr_processes, sizeof(*from),
			       compare_pid);
	return delta(from && from->start == process->start ? from->cpu_ns : 0, process->cpu_ns);
}

bool flow_delta(struct flow start, struct flow end, struct flow *result)
{
	*result = (struct flow){ delta(start.rx_bytes, end.rx_bytes),
				 delta(start.tx_bytes, end.tx_bytes),
				 delta(start.rx_packets, end.rx_packets),
				 delta(start.tx_packets, end.tx_packets) };
	return end.rx_bytes >= start.rx_bytes && end.tx_bytes >= start.tx_bytes &&
	       end.rx_packets >= start.rx_packets && end.tx_packets >= start.tx_packets;
}

void flow_add(struct flow *sum, struct flow more)
{
	sum->rx_bytes += more.rx_bytes;
	sum->tx_bytes += more.tx_bytes;
	sum->rx_packets += more.rx_packets;
	sum->tx_packets += more.tx_packets;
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

#define ADD_RISE(member) (sum->member += delta(start->stack.member, end->stack.member))

void add_stack_delta(struct stack_counts *sum, const struct snapshot *start,
		     const struct snapshot *end)
{
	ADD_RISE(packets_in);
	ADD_RISE(packets_out);
	ADD_RISE(segments_out);
	ADD_RISE(data_segments_out);
	ADD_RISE(acks_in);
	ADD_RISE(loopback_packets);
	ADD_RISE(ipv6_packets_out);
	ADD_RISE(merged_in);
}

bool snapshot_choose_link(struct snapshot *snapshot, const char *name)
{
	bool found = false;

	for (size_t i = 0; i < snapshot->nr_links; i++) {
		snapshot->links[i].spare = strcmp(snapshot->links[i].name, name) != 0;
		found |= !snapshot->links[i].spare;
	}
	return found;
}

#define COPY(array) (to->array = duplicate(from->array, from->nr_##array, sizeof(*from->array)))

void snapshot_copy(struct snapshot *to, const struct snapshot *from)
{
	*to = *from;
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

void snapshot_free(struct snapshot *snapshot)
{
	free(snapshot->hooks);
	free(snapshot->cpus);
	free(snapshot->links);
	free(snapshot->verbs);
	free(snapshot->ports);
	for (size_t i = 0; i < snapshot->nr_rows; i++)
		free(snapshot->rows[i].name);
	free(snapshot->rows);
	free(snapshot->processes);
	free(snapshot->settings);
	free(snapshot->samples);
	*snapshot = (struct snapshot){};
}
