// SPDX-License-Identifier: GPL-2.0-only
/* Everything that a reader should know before trusting a report. The codes are in laws(8). */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "util/format.h"
#include "analysis/measurements.h"

#define SMALL_CALL_BYTES 1024

static double calls_of(const struct interval *in)
{
	return (double)(in->counts.counter[LAWS_C_TCP_TX_CALLS] +
			in->counts.counter[LAWS_C_TCP_RX_CALLS]);
}

static void check_hooks(struct report *r)
{
	const struct snapshot *snapshot = r->interval->end;
	char names[300] = "";

	for (size_t i = 0; i < snapshot->nr_hooks; i++)
		if (snapshot->hooks[i].error)
			append(names, sizeof(names), "%s%s", *names ? ", " : "",
			       snapshot->hooks[i].name);
	if (*names)
		add_warning(
			&r->warnings, "missing_hooks",
			"This kernel did not let the module hook %s. That work is counted as the application's, so o and the benefit may be too low.",
			names);
}

static void check_losses(struct report *r)
{
	const uint64_t *counter = r->interval->host->counts.counter;
	uint64_t overflowed = counter[LAWS_C_LOST_PROBES] + counter[LAWS_C_LOST_TASKS];
	double calls = calls_of(r->interval->host);

	if (overflowed)
		add_warning(
			&r->warnings, "lost_events",
			"%" PRIu64
			" calls were not followed to their end, so bytes and o may be too low. If many threads sleep in TCP calls, reload the module with a larger max_blocked.%s",
			overflowed,
			r->has_rdma ?
				" An RDMA call is also missed when it interrupts another hook." :
				"");
	if ((double)counter[LAWS_C_LOST_EXITS] > 0.01 * calls)
		add_warning(
			&r->warnings, "unpaired_calls",
			"%" PRIu64
			" calls had no visible end (a kernel user such as the iSCSI target), so o may be too high and bytes too low.",
			counter[LAWS_C_LOST_EXITS]);
	if ((double)counter[LAWS_C_UNSEEN_STEPS] > 0.01 * calls)
		add_warning(
			&r->warnings, "unseen_calls",
			"Some TCP work was in calls that began before the measurement did, or on a path that is not hooked (%" PRIu64
			" steps, beside %.0f calls). Their time counts as a, and their bytes may be missing. Measure for longer, or start before the load does.",
			counter[LAWS_C_UNSEEN_STEPS], calls);
}

static void check_cpus(struct report *r)
{
	const struct interval *in = r->interval;
	double inside = (double)interval_class(in, LAWS_CLASS_OVERHEAD).all;

	if (in->steal > 0.05)
		add_warning(
			&r->warnings, "steal",
			"The hypervisor took %s of the CPUs' time. It is scaled out of a, o and the CPUs' capacity, as an estimate.",
			format_percent(in->steal).text);
	if (in->host_bytes && inside < 0.9 * (double)in->host_overhead_ns)
		add_warning(
			&r->warnings, "work_outside_cpus",
			"%s of the host's network time was on CPUs that --cpus leaves out. If it serves this workload, add those CPUs.",
			format_percent(1 - inside / (double)in->host_overhead_ns).text);
}

static void check_load(struct report *r)
{
	const struct interval *in = r->interval;
	double load = report_load(r);
	bool link_unknown = r->limiting && isnan(r->limiting->speed);

	if (report_is_lopsided(r))
		add_warning(
			&r->warnings, "one_cpu_full",
			"CPU %u is %s busy while the CPUs average %s. The ceiling assumes that work spreads over all of them: spread it (more threads, queues or RPS) before buying anything.",
			in->busiest_cpu, format_percent(in->busiest).text,
			format_percent(r->busy).text);
	if (load < NEARLY_FULL)
		add_warning(
			&r->warnings, "not_saturated", "%s",
			link_unknown ?
				"The CPUs are not near full, so offload would not change today's throughput." :
				"Neither the CPUs nor a link is near full, so offload would not change today's throughput.");
	if (load < LIGHT_LOAD)
		add_warning(
			&r->warnings, "extrapolated",
			"The ceiling is extrapolated from %s load, where background work looks like a and batching has yet to lower o. Measure again at the busiest hour.",
			format_percent(load).text);
}

static void check_smt(struct report *r)
{
	const struct interval *in = r->interval;
	struct range benefit = report_offload(r)->benefit;
	char effect[128] = "the benefit is the same for either";

	if (in->cores >= in->cpus)
		return;
	if (benefit.high - benefit.low > 0.005)
		snprintf(effect, sizeof(effect), "the benefit lies between %s and %s",
			 format_gain(benefit.low).text, format_gain(benefit.high).text);
	add_warning(
		&r->warnings, "smt",
		"These %s CPUs are threads of %s cores, so their capacity is between the two counts; %s.",
		format_number(in->cpus).text, format_number(in->cores).text, effect);
}

static void check_link(struct report *r)
{
	const struct link_report *link = r->limiting;

	if (link && isnan(link->stated_speed))
		add_warning(
			&r->warnings, "unknown_link_speed",
			"The speed of %s is unknown, and so are sigma and the benefit. Give it with --link-speed, as in --link-speed 25G.",
			link->usage->name);
	else if (link && isnan(link->speed))
		add_warning(
			&r->warnings, "nominal_link_speed",
			"%s carried %s, more than its stated %s, so its speed counts as unknown. Give the real one with --link-speed.",
			link->usage->name, format_bit_rate(link->bits).text,
			format_bit_rate(link->stated_speed).text);
}

static void check_link_counters(struct report *r)
{
	for (size_t i = 0; i < r->interval->nr_links; i++) {
		if (!isnan(r->links[i].bits))
			continue;
		add_warning(
			&r->warnings, "link_unreadable",
			"The counters of %s were reset or unreadable, so sigma and the benefit are unknown. Measure again.",
			r->links[i].usage->name);
		return;
	}
}

static void check_traffic(struct report *r)
{
	double sockets = report_linkward_bytes(r);
	double not_tcp = (double)r->interval->counts.counter[LAWS_C_NOT_TCP_NS] /
			 (double)interval_class(r->interval, LAWS_CLASS_OVERHEAD).all;

	if (r->wire_share < 0.9)
		add_warning(
			&r->warnings, "local_traffic",
			"%s of o is for traffic that crosses no link, and no NIC can take that. To treat a device as the link, name it with --link and --link-speed.",
			format_percent(1 - r->wire_share).text);
	if (r->bytes_from_links)
		add_warning(
			&r->warnings, "bytes_from_links",
			"TCP sockets explain under half of the links' bytes, so bytes are taken from the links. The rest is forwarded or is not TCP, and a TCP offload may not help it; UDP socket calls count as a.");
	else if (r->link_payload > 1.25 * sockets && r->limiting && !r->interval->link_is_local)
		add_warning(
			&r->warnings, "not_tcp",
			"About %s of the links' payload did not pass through TCP sockets. Its receive work is in o but its bytes are not counted, so o per byte is too high.",
			format_percent(1 - sockets / r->link_payload).text);
	else if (not_tcp > 0.1)
		add_warning(
			&r->warnings, "not_tcp",
			"%s of o is receive work for packets that are not TCP, such as UDP or a tunnel's. A TCP offload would not take it.",
			format_percent(not_tcp).text);
}

static void check_unit_of_cost(struct report *r)
{
	const struct interval *in = r->interval;
	double bytes = (double)tcp_bytes(in->counts.counter);
	double calls = calls_of(in) - (double)in->counts.counter[LAWS_C_TCP_EMPTY_CALLS];
	double connections = (double)(in->counts.counter[LAWS_C_TCP_CONNECTS] +
				      in->counts.counter[LAWS_C_TCP_ACCEPTS]);

	/* Setting up and closing take about six packets: more than this many calls do. */
	if (connections > 0 && calls < 10 * connections &&
	    (double)in->counts.state[LAWS_STATE_TCP_CONN].all >
		    0.1 * (double)interval_class(in, LAWS_CLASS_OVERHEAD).all)
		add_warning(
			&r->warnings, "per_connection_cost",
			"Connections are short (%s a second, %s bytes each), so much of o is a cost per connection, which offloads seldom remove. Try keep-alive or pooling first.",
			format_number(connections / in->watched_s).text,
			format_number(bytes / connections).text);
	if (!r->bytes_from_links && bytes < SMALL_CALL_BYTES * calls &&
	    !(r->rdma.o_ns > r->tcp.o_ns))
		add_warning(
			&r->warnings, "per_call_cost",
			"Calls average %s bytes, so o is mostly a cost per call, and a real NIC will take less of it than an ideal one. Batching is free to try.",
			format_number(bytes / calls).text);
}

static void check_prediction(struct report *r)
{
	const struct offload *offload = report_offload(r);

	if (offload->benefit.low < 0)
		add_warning(
			&r->warnings, "slower",
			"This NIC %s be the bottleneck, and slower than the host is without it.",
			offload->prediction.benefit < 0 ? "would" : "could");
	if (isinf(offload->benefit.high))
		add_warning(
			&r->warnings, "unbounded",
			"With no application time and no known link speed the benefit has no bound. Give --link-speed.");
}

static void check_windows(struct report *r)
{
	const struct interval *in = r->interval;

	if (in->watched_s < in->covered_s)
		add_warning(
			&r->warnings, "windows",
			"To keep within its budget, laws watched %s of the time, and the figures are estimates from that. --budget 100 watches all of it.",
			format_percent(in->watched_s / in->seconds).text);
}

void add_caveats(struct report *r)
{
	if (r->interval->unwatched) {
		add_warning(&r->warnings, "unwatched",
			    "This interval lay between the windows that the budget allows.");
		return;
	}
	if (r->traffic == TRAFFIC_UNKNOWN) {
		add_warning(&r->warnings, "gap", "%s",
			    r->interval->gap ?
				    "The module was unloaded or reloaded during this interval." :
				    "The chosen CPUs were offline during this interval.");
		return;
	}

	if (r->traffic == TRAFFIC_NONE) {
		add_warning(&r->warnings, "no_traffic", "No TCP payload was sent or received.");
	} else if (r->traffic == TRAFFIC_LITTLE) {
		add_warning(&r->warnings, "little_traffic",
			    "There was too little traffic to predict from.");
	} else if (r->traffic == TRAFFIC_POLLED) {
		add_warning(
			&r->warnings, "polling",
			"An application appears to poll, on sockets, on a NIC or with verbs, so much of the CPU time is spin time.");
	} else {
		check_prediction(r);
		check_load(r);
		check_smt(r);
		check_traffic(r);
		check_unit_of_cost(r);
	}
	check_link(r);
	check_link_counters(r);
	check_cpus(r);
	check_windows(r);
	check_losses(r);
	check_hooks(r);
}
