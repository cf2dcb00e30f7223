// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "laws-exporter/metric_counters.h"
#include "util/escape.h"

#define RATIOS_SPAN_NS (60 * NS_PER_S)

/* A budget may watch only seconds in each minute, and a decision needs hundreds of samples. */
#define DECISION_SPAN_NS (600 * NS_PER_S)

static const struct cpu_list every_cpu;

/* An unknown or negative value adds nothing, so a counter never decreases. */
static void add(double *total, double more)
{
	*total += more > 0 ? more : 0;
}

static void add_tx_rx(struct tx_rx *total, double tx, double rx)
{
	add(&total->tx, tx);
	add(&total->rx, rx);
}

static void add_host(struct metric_counters *mc, const struct measurements *m)
{
	const struct interval *in = m->interval;
	const uint64_t *counter = in->counts.counter;
	double seconds = in->watched_s;

	mc->covered_s += seconds;
	mc->polled_s += m->traffic == TRAFFIC_POLLED ? seconds : 0;
	for (size_t id = 0; id < MAX_STATES; id++) {
		if (*in->end->states[id].name)
			mc->states[id] = in->end->states[id];
		add(&mc->state_s[id], interval_state_ns(m->interval, id) / NS_PER_S);
	}
	add(&mc->offloadable_s, m->o_cpus * m->wire_share * seconds);
	add(&mc->bytes, m->bytes * seconds);
	add_tx_rx(&mc->tcp_bytes, (double)counter[LAWS_C_TCP_TX_BYTES],
		  (double)counter[LAWS_C_TCP_RX_BYTES]);
	add_tx_rx(&mc->rdma_bytes, in->rdma.tx_bytes, in->rdma.rx_bytes);
	mc->has_rdma |= in->rdma.tx_bytes + in->rdma.rx_bytes > 0;
	add_tx_rx(&mc->calls, (double)counter[LAWS_C_TCP_TX_CALLS],
		  (double)counter[LAWS_C_TCP_RX_CALLS]);
	mc->has_udp |= in->end->has_udp;
	add_tx_rx(&mc->udp_bytes, (double)counter[LAWS_C_UDP_TX_BYTES],
		  (double)counter[LAWS_C_UDP_RX_BYTES]);
	add_tx_rx(&mc->udp_calls, (double)counter[LAWS_C_UDP_TX_CALLS],
		  (double)counter[LAWS_C_UDP_RX_CALLS]);
	mc->connects += (double)counter[LAWS_C_TCP_CONNECTS];
	mc->accepts += (double)counter[LAWS_C_TCP_ACCEPTS];
	mc->lost_events += (double)(counter[LAWS_C_LOST_TASKS] + counter[LAWS_C_LOST_EXITS] +
				    counter[LAWS_C_LOST_PROBES]);
}

static void free_links(struct metric_counters *mc)
{
	for_each(link, mc->links, mc->nr_links)
		free(link->name);
	free(mc->links);
}

static int busiest_first(const void *left, const void *right)
{
	const struct link_counters *x = left, *y = right;
	double more = y->bytes.tx + y->bytes.rx - x->bytes.tx - x->bytes.rx;

	return ORDER(more, 0) ?: strcmp(x->name, y->name);
}

/* A link that no longer exists loses its counters. */
static void add_links(struct metric_counters *mc, const struct measurements *m, double seconds)
{
	struct link_counters *links = NULL;
	size_t count = 0;

	for_each(load, m->links, m->interval->nr_links) {
		char *name = escape(load->usage->name, true);
		struct link_counters *old = FIND(l, mc->links, mc->nr_links,
						 !strcmp(l->name, name));
		struct tx_rx bytes = old ? old->bytes : (struct tx_rx){};

		add_tx_rx(&bytes, load->usage->tx_bytes * seconds, load->usage->rx_bytes * seconds);
		if (FIND(l, links, count, !strcmp(l->name, name)))
			free(name);
		else
			*PUSH(links, count) = (struct link_counters){ name, bytes,
								      load->stated_speed };
	}
	if (count)
		qsort(links, count, sizeof(*links), busiest_first);
	while (count > MAX_LINKS)
		free(links[--count].name);
	free_links(mc);
	mc->links = links;
	mc->nr_links = count;
}

static void add_recent(struct metric_counters *mc, struct snapshot start, struct snapshot end)
{
	recent_add(&mc->for_decision, start, end, DECISION_SPAN_NS);
	/* Without samples, the report on the ratios does not predict the catalogue. */
	start.nr_samples = end.nr_samples = 0;
	end.sampling = SAMPLING_OFF;
	recent_add(&mc->for_ratios, start, end, RATIOS_SPAN_NS);
}

void metric_counters_add(struct metric_counters *mc, const struct snapshot *start,
			 const struct snapshot *end)
{
	struct query query = { &every_cpu, mc->what_if };
	const struct interval *in = &mc->evaluation.host.interval;
	const struct measurements *m = &mc->evaluation.host.measured;
	struct snapshot whole = *end;

	/* Treat estimated time as watched, so that the analysis does not scale it back down. */
	whole.estimated_ns = start->estimated_ns;
	evaluation_measure(&mc->evaluation, start, &whole, &query);
	if (m->traffic != TRAFFIC_UNKNOWN) {
		mc->watched_s += in->covered_s -
				 (double)delta(start->estimated_ns, end->estimated_ns) / NS_PER_S;
		add_host(mc, m);
		add(&mc->hooks_s,
		    m->self_cpus * in->watched_s -
			    (double)delta(start->marked_ns, end->marked_ns) / NS_PER_S);
		add_links(mc, m, in->watched_s);
		if (in->deltas && mc->max_cgroups)
			metric_counters_add_cgroups(mc, in);
		add_recent(mc, *start, *end);
	}
	evaluation_free(&mc->evaluation);
}

const struct report *metric_counters_report(struct metric_counters *mc)
{
	return recent_report(&mc->for_ratios, &(struct query){ &every_cpu, mc->what_if });
}

const struct report *metric_counters_decision(struct metric_counters *mc)
{
	return recent_report(&mc->for_decision, &(struct query){ &every_cpu, mc->what_if });
}

void metric_counters_free(struct metric_counters *mc)
{
	recent_free(&mc->for_ratios);
	recent_free(&mc->for_decision);
	free_links(mc);
	for_each(cgroup, mc->cgroups, mc->nr_cgroups)
		free(cgroup->name);
	free(mc->cgroups);
}
