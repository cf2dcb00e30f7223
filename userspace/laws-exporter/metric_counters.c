// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "laws-exporter/metric_counters.h"
#include "util/escape.h"

#define RECENT_NS (60 * NS_PER_S)

static const struct cpu_list every_cpu;

/* What is unknown adds nothing. */
static void add(double *total, double more)
{
	*total += more > 0 ? more : 0;
}

static void add_both(struct tx_rx *total, double tx, double rx)
{
	add(&total->tx, tx);
	add(&total->rx, rx);
}

static void add_host(struct metric_counters *t, const struct measurements *m)
{
	const struct interval *in = m->interval;
	const uint64_t *c = in->counts.counter;
	double seconds = in->watched_s;

	t->covered_s += seconds;
	t->polled_s += m->traffic == TRAFFIC_POLLED ? seconds : 0;
	for (size_t id = 0; id < MAX_STATES; id++) {
		if (*in->end->states[id].name)
			t->states[id] = in->end->states[id];
		add(&t->state_s[id], interval_state_ns(m->interval, id) / NS_PER_S);
	}
	add(&t->offloadable_s, m->o_cpus * m->wire_share * seconds);
	add(&t->bytes, m->bytes * seconds);
	add_both(&t->tcp_bytes, (double)c[LAWS_C_TCP_TX_BYTES], (double)c[LAWS_C_TCP_RX_BYTES]);
	add_both(&t->rdma_bytes, in->rdma.tx_bytes, in->rdma.rx_bytes);
	t->has_rdma |= in->rdma.tx_bytes + in->rdma.rx_bytes > 0;
	add_both(&t->calls, (double)c[LAWS_C_TCP_TX_CALLS], (double)c[LAWS_C_TCP_RX_CALLS]);
	t->connects += (double)c[LAWS_C_TCP_CONNECTS];
	t->accepts += (double)c[LAWS_C_TCP_ACCEPTS];
	t->lost_events +=
		(double)(c[LAWS_C_LOST_TASKS] + c[LAWS_C_LOST_EXITS] + c[LAWS_C_LOST_PROBES]);
}

static const struct link_counters *find_link(const struct link_counters *links, size_t count,
					     const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(links[i].name, name))
			return &links[i];
	return NULL;
}

static void free_links(struct metric_counters *t)
{
	for (size_t i = 0; i < t->nr_links; i++)
		free(t->links[i].name);
	free(t->links);
}

static int busiest_first(const void *left, const void *right)
{
	const struct link_counters *x = left, *y = right;
	double more = y->bytes.tx + y->bytes.rx - x->bytes.tx - x->bytes.rx;

	return (more > 0) - (more < 0) ?: strcmp(x->name, y->name);
}

/* A link that has gone loses its counters. */
static void add_links(struct metric_counters *t, const struct measurements *m, double seconds)
{
	struct link_counters *links = NULL;
	size_t count = 0;

	for (size_t i = 0; i < m->interval->nr_links; i++) {
		const struct link_usage *usage = m->links[i].usage;
		struct link_counters link = { escape(usage->name, true),
					      {},
					      m->links[i].stated_speed };
		const struct link_counters *old = find_link(t->links, t->nr_links, link.name);

		if (old)
			link.bytes = old->bytes;
		add_both(&link.bytes, usage->tx_bytes * seconds, usage->rx_bytes * seconds);
		if (find_link(links, count, link.name))
			free(link.name);
		else
			*PUSH(links, count) = link;
	}
	if (count)
		qsort(links, count, sizeof(*links), busiest_first);
	while (count > MAX_LINKS)
		free(links[--count].name);
	free_links(t);
	t->links = links;
	t->nr_links = count;
}

static void add_recent(struct metric_counters *t, struct snapshot start, struct snapshot end)
{
	if (t->recent[1].end.watched_ns >= RECENT_NS) {
		snapshot_sum_free(&t->recent[0]);
		t->recent[0] = t->recent[1];
		t->recent[1] = (struct snapshot_sum){};
	}
	start.nr_rows = end.nr_rows = 0;
	snapshot_sum_add(&t->recent[0], &start, &end);
	snapshot_sum_add(&t->recent[1], &start, &end);
}

void metric_counters_add(struct metric_counters *t, const struct snapshot *start,
			 const struct snapshot *end)
{
	struct query query = { &every_cpu, t->what_if };
	const struct interval *in = &t->evaluation.host.interval;
	struct snapshot whole = *end;

	/* The counters take what was estimated as if it had been watched. */
	whole.estimated_ns = start->estimated_ns;
	evaluation_make(&t->evaluation, start, &whole, &query, NULL);
	if (t->evaluation.host.measured.traffic != TRAFFIC_UNKNOWN) {
		t->watched_s += in->covered_s -
				(double)delta(start->estimated_ns, end->estimated_ns) / NS_PER_S;
		add_host(t, &t->evaluation.host.measured);
		add(&t->hooks_s,
		    t->evaluation.host.measured.self_cpus * in->watched_s -
			    (double)delta(start->marked_ns, end->marked_ns) / NS_PER_S);
		add_links(t, &t->evaluation.host.measured, in->watched_s);
		if (in->deltas && t->max_cgroups)
			metric_counters_add_cgroups(t, in);
		add_recent(t, *start, *end);
	}
	evaluation_free(&t->evaluation);
}

const struct report *metric_counters_report(struct metric_counters *t)
{
	struct query query = { &every_cpu, t->what_if };
	struct snapshot_sum *sum = &t->recent[0];

	if (!sum->end.has_ledger)
		return NULL;
	/* A sum without rows can be added to after it has been finished. */
	snapshot_free(&sum->start);
	snapshot_sum_finish(sum);
	evaluation_make(&t->evaluation, &sum->start, &sum->end, &query, NULL);
	return t->evaluation.report;
}

void metric_counters_free(struct metric_counters *t)
{
	evaluation_free(&t->evaluation);
	snapshot_sum_free(&t->recent[0]);
	snapshot_sum_free(&t->recent[1]);
	free_links(t);
	for (size_t i = 0; i < t->nr_cgroups; i++)
		free(t->cgroups[i].name);
	free(t->cgroups);
}
