// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/interval.h"
#include "snapshot/rows.h"
#include "snapshot/scale.h"

/* A reserved CPU that spends this share of its time in tasks has been given to a service. */
#define MIN_TASK_SHARE 0.01

struct state_time interval_class(const struct interval *in, enum laws_class class)
{
	struct state_time sum = {};

	for (size_t id = 0; id < MAX_STATES; id++)
		if (in->end->states[id].class == class)
			state_time_add(&sum, in->counts.state[id]);
	return sum;
}

double interval_state_ns(const struct interval *in, enum laws_state id)
{
	return (double)delta(in->counts.state[id].self, in->counts.state[id].all) * (1 - in->steal);
}

static uint64_t class_delta(const struct interval *in, const struct cpu_sample *start,
			    const struct cpu_sample *end, enum laws_class class)
{
	uint64_t sum = 0;

	for (size_t id = 0; id < MAX_STATES; id++)
		if (in->end->states[id].class == class)
			sum += delta(start->counts.state[id].all, end->counts.state[id].all);
	return sum;
}

static double socket_call_ns(const uint64_t ns[MAX_STATES])
{
	return (double)ns[LAWS_STATE_TCP_SEND] + (double)ns[LAWS_STATE_TCP_RECV] +
	       (double)ns[LAWS_STATE_UDP_SEND] + (double)ns[LAWS_STATE_UDP_RECV];
}

double interval_host_calls(const struct interval *in)
{
	const uint64_t *c = in->host_counter;

	return (double)delta(c[LAWS_C_TCP_EMPTY_CALLS] + c[LAWS_C_UDP_EMPTY_CALLS],
			     c[LAWS_C_TCP_TX_CALLS] + c[LAWS_C_TCP_RX_CALLS] +
				     c[LAWS_C_UDP_TX_CALLS] + c[LAWS_C_UDP_RX_CALLS]) /
	       in->watched_s;
}

double interval_crossing_share(const struct interval *in)
{
	return 1 - in->rx_by_calls / (double)in->host_state_ns[LAWS_STATE_NET_RX] /
			   socket_call_ns(in->host_state_ns);
}

double interval_receiving_cpus(const struct interval *in)
{
	return pow((double)in->host_state_ns[LAWS_STATE_NET_RX], 2) / in->rx_squared;
}

static void add_to_host(struct interval *in, const struct cpu_sample *start,
			const struct cpu_sample *end)
{
	uint64_t bytes = delta(socket_bytes(start->counts.counter),
			       socket_bytes(end->counts.counter));
	uint64_t udp = delta(udp_bytes(start->counts.counter), udp_bytes(end->counts.counter));
	uint64_t local = delta(socket_local_bytes(start->counts.counter),
			       socket_local_bytes(end->counts.counter));
	uint64_t ns[MAX_STATES];

	add_deltas(in->host_counter, start->counts.counter, end->counts.counter,
		   sizeof(in->host_counter));
	in->host_udp_bytes += udp;
	in->host_udp_remote_bytes += delta(
		delta(udp_local_bytes(start->counts.counter), udp_local_bytes(end->counts.counter)),
		udp);
	in->host_bytes += bytes;
	in->host_remote_bytes += delta(local, bytes);
	in->host_overhead_ns += class_delta(in, start, end, LAWS_CLASS_OVERHEAD);
	for (size_t id = 0; id < MAX_STATES; id++) {
		const struct state_time *from = &start->counts.state[id],
					*to = &end->counts.state[id];

		ns[id] = delta(from->all, to->all);
		in->host_state_ns[id] += ns[id];
		in->host_work_ns[id] += delta(delta(from->self, to->self), ns[id]);
	}
	in->rx_by_calls += (double)ns[LAWS_STATE_NET_RX] * socket_call_ns(ns);
	in->rx_squared += pow((double)ns[LAWS_STATE_NET_RX], 2);
}

static void add_to_chosen(struct interval *in, const struct cpu_sample *start,
			  const struct cpu_sample *end, double online_ns)
{
	double busy = 1 - (double)class_delta(in, start, end, LAWS_CLASS_IDLE) / online_ns;
	struct counts counts = end->counts;

	counts_subtract(&counts, &start->counts);
	counts_add(&in->counts, &counts);
	/* A CPU that was online only for a moment was busy starting or stopping. */
	if (busy > in->max_busy_share && online_ns > in->watched_s * NS_PER_S / 2) {
		in->max_busy_share = busy;
		in->busiest_cpu = end->nr;
	}
}

/* The time of laws itself does not count: once there is a cpuset partition, it may run on such a CPU. */
static bool is_unusable(const struct cpu_sample *start, const struct cpu_sample *end,
			double online_ns)
{
	const struct state_time *from = &start->counts.state[LAWS_STATE_APP];
	const struct state_time *to = &end->counts.state[LAWS_STATE_APP];
	uint64_t tasks_ns = delta(delta(from->self, to->self), delta(from->all, to->all));

	return end->reserved && (double)tasks_ns < MIN_TASK_SHARE * online_ns;
}

/* Time on a CPU that tasks cannot use is not spare. Returns the nanoseconds that it takes out. */
static double drop_idle_time(struct interval *in, const struct cpu_sample *start,
			     const struct cpu_sample *end)
{
	struct counts idle = {};
	const struct state_time *from = &start->counts.state[LAWS_STATE_IDLE];
	const struct state_time *to = &end->counts.state[LAWS_STATE_IDLE];

	idle.state[LAWS_STATE_IDLE] = (struct state_time){ delta(from->all, to->all),
							   delta(from->self, to->self) };
	counts_subtract(&in->counts, &idle);
	in->nr_unusable++;
	return (double)idle.state[LAWS_STATE_IDLE].all;
}

#define MAX_READING_DELAY_S 0.05

/* The CPUs are read one after another, which must not turn 16 CPUs into 15.999. */
static double round_if_close(double count)
{
	return fabs(count - round(count)) < 0.0005 * count ? round(count) : count;
}

/*
 * The host's interval is the mean of its CPUs', and a virtual CPU can be read milliseconds late. A few
 * chosen CPUs therefore get the mean of their own, unless one of them was offline for a while.
 */
static void use_time_of_chosen(struct interval *in, double mean_s)
{
	if (fabs(mean_s - in->watched_s) > fmin(MAX_READING_DELAY_S, 0.1 * in->watched_s))
		return;
	in->seconds *= mean_s / in->watched_s;
	in->covered_s *= mean_s / in->watched_s;
	in->watched_s = mean_s;
}

static void add_cpus(struct interval *in, const struct snapshot *start,
		     const struct cpu_list *chosen)
{
	bool core_seen[MAX_CPUS] = {};
	double online_sum = 0, steal_sum = 0, nr_cpus = 0, nr_cores = 0;

	for_each(to, in->end->cpus, in->end->nr_cpus) {
		const struct cpu_sample *from = matching_cpu(start, to->nr);
		double online = (double)delta(from->watched_ns, to->watched_ns);

		add_to_host(in, from, to);
		if (online == 0 || (chosen->given && !chosen->has[to->nr]))
			continue;
		add_to_chosen(in, from, to, online);
		online_sum += online;
		if (!chosen->given && is_unusable(from, to, online)) {
			online_sum -= fmin(drop_idle_time(in, from, to), online);
			continue;
		}
		/* A CPU that was offline at either end has no reading of steal time there. */
		if (from->steal_ns)
			steal_sum += fmin((double)delta(from->steal_ns, to->steal_ns), online);
		nr_cpus++;
		nr_cores += !core_seen[to->core];
		core_seen[to->core] = true;
	}
	if (online_sum > 0) {
		if (chosen->given)
			use_time_of_chosen(in, online_sum / NS_PER_S / nr_cpus);
		in->cpus = round_if_close(online_sum / NS_PER_S / in->watched_s);
		in->cores = nr_cpus > 0 ? in->cpus * nr_cores / nr_cpus : in->cpus;
		in->steal = steal_sum / online_sum;
	}
}

static void add_link(struct interval *in, const struct link_sample *from,
		     const struct link_sample *to)
{
	struct link_usage *link = PUSH(in->links, in->nr_links);
	struct flow flow = {};
	bool known = in->links_s > 0 && from && from->counted && to->counted &&
		     flow_delta(from->flow, to->flow, &flow);
	double seconds = known ? in->links_s : NAN;

	memcpy(link->name, to->name, sizeof(link->name));
	link->loopback = to->loopback;
	link->first_speed = from ? from->speed : NAN;
	link->virtual = to->virtual;
	link->speed = to->speed;
	link->tx_skew = link->rx_skew = 1;
	link->rx_bytes = (double)flow.rx_bytes / seconds;
	link->tx_bytes = (double)flow.tx_bytes / seconds;
	link->tx_packets = (double)flow.tx_packets / seconds;
	link->packets = (double)(flow.rx_packets + flow.tx_packets) / seconds;
}

static bool carries_local_traffic(const struct interval *in, const struct link_usage *link)
{
	double remote = (double)in->host_remote_bytes;

	return link->loopback || (link->virtual && (double)in->host_bytes > 2 * remote &&
				  (link->rx_bytes + link->tx_bytes) * in->watched_s > 2 * remote);
}

static void find_overflow(struct interval *in)
{
	double busy = (double)(interval_class(in, LAWS_CLASS_APP).all +
			       interval_class(in, LAWS_CLASS_OVERHEAD).all);

	for (size_t i = 0; i < in->end->nr_rows; i++) {
		const struct row_sample *home = row_cgroup_row(in->end, &in->end->rows[i]);
		double *share = home->kind == LAWS_ROW_OVERFLOW ? &in->overflow_share :
								  &in->deep_share;

		if (!row_hides_cgroups(home))
			continue;
		for (size_t id = 0; id < MAX_STATES; id++)
			*share += (double)in->deltas[i].state[id].all / busy;
	}
}

/* Only snapshots that were taken under a budget have an estimated_ns, which starts at 1. */
static void find_watched_time(struct interval *in, const struct snapshot *start)
{
	const struct snapshot *end = in->end;
	uint64_t covered = delta(start->watched_ns, end->watched_ns);
	uint64_t estimated = delta(start->estimated_ns, end->estimated_ns);

	in->gap = !start->has_ledger || !end->has_ledger || start->epoch != end->epoch;
	in->unwatched = !in->gap && end->estimated_ns && covered <= estimated;
	in->gap |= covered <= estimated;
	if (in->gap)
		return;

	in->watched_s = (double)(covered - estimated) / NS_PER_S;
	in->covered_s = (double)covered / NS_PER_S;
	in->windowed = estimated || (end->estimated_ns && in->watched_s < 0.99 * in->seconds);
	if (!estimated)
		return;
	in->end = in->scaled = must(malloc(sizeof(*in->scaled)));
	snapshot_copy(in->scaled, end);
	scale_to_watched(start, in->scaled);
}

void interval_make(struct interval *in, const struct snapshot *start, const struct snapshot *end,
		   const struct cpu_list *chosen)
{
	*in = (struct interval){
		.end = end,
		.host = in,
		.seconds = (double)delta(start->time_ns, end->time_ns) / NS_PER_S,
	};
	find_watched_time(in, start);
	end = in->end;
	in->reader_cpus = end->reader_ns ? (double)delta(start->reader_ns, end->reader_ns) /
						   NS_PER_S / in->seconds :
					   NAN;
	in->links_s = (double)delta(start->links_time_ns, end->links_time_ns) / NS_PER_S;
	for_each(link, end->links, end->nr_links)
		if (!link->spare)
			add_link(in, matching_link(start, link), link);
	path_make(in, start);
	add_sample_deltas(&in->samples, &in->nr_samples, start, end);
	add_stack_delta(&in->stack, start, end);
	in->has_stack = start->has_stack && end->has_stack;
	if (in->gap)
		return;

	in->counts.counter[LAWS_C_LOST_PROBES] = delta(start->lost_probes, end->lost_probes);
	in->some_cpus = chosen->given;
	add_cpus(in, start, chosen);
	add_peer_deltas(&in->peer_groups, &in->nr_peer_groups, start, end);
	rdma_usage_make(&in->rdma, start, end);
	in->link_is_local = in->nr_links == 1 && carries_local_traffic(in, &in->links[0]);
	in->deltas = row_deltas(start, end);
	if (in->deltas)
		find_overflow(in);
	if (!chosen->given)
		interval_find_processes(in, start);
}

void interval_free(struct interval *in)
{
	free(in->links);
	free(in->deltas);
	rdma_usage_free(&in->rdma);
	/* An owner's interval borrows these from the host's. */
	if (!in->owner) {
		if (in->scaled)
			snapshot_free(in->scaled);
		free(in->scaled);
		free(in->devices);
		free(in->samples);
		free(in->peer_groups);
	}
	*in = (struct interval){};
}
