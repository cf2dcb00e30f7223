// SPDX-License-Identifier: GPL-2.0-only
/* Warnings about the host's load, its traffic and links, and what the module could not count. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "advice/advice.h"
#include "util/format.h"

#define SMALL_CALL_BYTES 1024

/*
 * A call takes a kretprobe's instance from a list and puts it back. Each step moves the cache lines
 * of the list's head and of the instance from another CPU. Sends and receives have a list each.
 */
#define CACHE_LINE_S 100e-9 /* typical of a large server; not measured */
#define SHARED_LIST_S (4 * CACHE_LINE_S)
#define SHARED_LIST_MAX_CALLS (1 / CACHE_LINE_S)
#define MANY_CPUS 16

static double calls_of(const struct interval *in)
{
	return (double)(in->counts.counter[LAWS_C_TCP_TX_CALLS] +
			in->counts.counter[LAWS_C_TCP_RX_CALLS] +
			in->counts.counter[LAWS_C_UDP_TX_CALLS] +
			in->counts.counter[LAWS_C_UDP_RX_CALLS]);
}

static void check_hooks(struct warnings *w, const struct measurements *m)
{
	const struct snapshot *snapshot = m->interval->end;
	char names[300] = "";

	for_each(hook, snapshot->hooks, snapshot->nr_hooks)
		if (hook->error)
			append_item(names, sizeof(names), hook->name);
	if (*names)
		add_warning(
			w, WARN_missing_hooks,
			"The module could not hook %s on this kernel. That work is counted as application time, so network overhead and the benefit may be too low.",
			names);
}

static void check_shared_lists(struct warnings *w, const struct measurements *m)
{
	const struct interval *host = m->interval->host;
	const struct snapshot *snapshot = m->interval->end;
	double calls = calls_of(m->interval) / host->watched_s;

	if (snapshot->nr_cpus < MANY_CPUS ||
	    !(calls * SHARED_LIST_S > 0.02 * (m->a_cpus + m->o_cpus)) ||
	    !FIND(hook, snapshot->hooks, snapshot->nr_hooks,
		  hook->kind == LAWS_HOOK_KRETPROBE && !strcmp(hook->name, "inet_sendmsg")))
		return;
	add_warning(
		w, WARN_shared_probes,
		"On this kernel, sends and receives are timed with kretprobes, whose lists all %zu CPUs share. At %s calls per second, using those lists may take about %s CPUs while laws measures, and near %s calls per second they would limit throughput. That estimate is not in the stated cost of measuring, and the time is counted as application time. Measure briefly or with --budget, or use Linux 6.3 or later.",
		snapshot->nr_cpus, format_count(calls).text,
		format_cpus(calls * SHARED_LIST_S).text, format_count(SHARED_LIST_MAX_CALLS).text);
}

static void check_losses(struct warnings *w, const struct measurements *m)
{
	const uint64_t *counter = m->interval->host->counts.counter;
	uint64_t overflowed = counter[LAWS_C_LOST_PROBES] + counter[LAWS_C_LOST_TASKS];
	double calls = calls_of(m->interval->host);

	if (overflowed)
		add_warning(
			w, WARN_lost_events,
			"%" PRIu64
			" calls could not be tracked to their end, so the byte count and network overhead may be too low. If many threads sleep in socket calls, reload the module with a larger max_blocked parameter.%s",
			overflowed,
			m->has_rdma ?
				" An RDMA call is also missed when it interrupts another hook." :
				"");
	if ((double)counter[LAWS_C_LOST_EXITS] > 0.01 * calls)
		add_warning(
			w, WARN_unpaired_calls,
			"%" PRIu64
			" calls were seen to start but not to end, as happens with in-kernel users such as the iSCSI target. Network overhead may be too high, and the byte count too low.",
			counter[LAWS_C_LOST_EXITS]);
	if ((double)counter[LAWS_C_UNSEEN_STEPS] > 0.01 * calls)
		add_warning(
			w, WARN_unseen_calls,
			"Some TCP calls began before the measurement, or took a path that the module does not hook (%" PRIu64
			" such events, against %.0f calls that were counted). Their time is counted as application time, and their bytes may be missing. Measure for longer, or start measuring before the load starts.",
			counter[LAWS_C_UNSEEN_STEPS], calls);
}

static void check_cpus(struct warnings *w, const struct measurements *m)
{
	const struct interval *in = m->interval;
	double inside = (double)interval_class(in, LAWS_CLASS_OVERHEAD).all;

	if (in->nr_unusable && !in->owner)
		add_warning(
			w, WARN_reserved_cpus,
			"Tasks cannot use %u of this host's CPUs, because of isolcpus, a cpuset partition or systemd's CPUAffinity, so their idle time is not counted as spare. To count it, name the CPUs with --cpus.",
			in->nr_unusable);
	if (in->steal > 0.05)
		add_warning(
			w, WARN_steal,
			"The hypervisor took %s of the CPU time (steal time). Application time, network overhead and CPU capacity were all reduced by that share, which is an estimate.",
			format_percent(in->steal).text);
	if (in->host_bytes && inside < 0.9 * (double)in->host_overhead_ns)
		add_warning(
			w, WARN_work_outside_cpus,
			"%s of the host's network overhead was on CPUs that --cpus leaves out. If that work is for this workload, add those CPUs.",
			format_percent(1 - inside / (double)in->host_overhead_ns).text);
}

static void check_load(struct warnings *w, const struct measurements *m)
{
	const struct interval *in = m->interval;
	double load = measured_load(m);
	bool link_unknown = m->limiting && isnan(m->limiting->speed);

	if (measured_one_cpu_full(m))
		add_warning(
			w, WARN_one_cpu_full,
			"CPU %u is %s busy while the average is %s. The predicted peak throughput assumes that work spreads over all CPUs. Spread the work, with more threads, more NIC queues or RPS, before you buy anything.",
			in->busiest_cpu, format_percent(in->max_busy_share).text,
			format_percent(m->busy).text);
	if (load < NEARLY_FULL)
		add_warning(
			w, WARN_not_saturated, "%s",
			link_unknown ?
				"The CPUs are far from full, so offload would free CPUs, but would not change today's throughput." :
				"Neither the CPUs nor a link is close to full, so offload would free CPUs, but would not change today's throughput.");
	if (load < LIGHT_LOAD)
		add_warning(
			w, WARN_extrapolated,
			"Peak throughput is extrapolated from a load of only %s. At such a load, background work makes application time look too high, and network overhead per byte is higher than it is at peak. Measure again at the busiest hour.",
			format_percent(load).text);
}

static void check_smt(struct warnings *w, const struct predictions *p)
{
	const struct measurements *m = p->measured;
	const struct interval *in = m->interval;
	struct range benefit = predictions_nic(p)->benefit;
	char effect[128] = "The benefit is the same in both cases";

	if (in->cores >= in->cpus)
		return;
	if (benefit.high - benefit.low > 0.005)
		snprintf(effect, sizeof(effect), "The benefit lies between %s and %s",
			 format_gain(benefit.low).text, format_gain(benefit.high).text);
	add_warning(
		w, WARN_smt,
		"These %s CPUs are hardware threads (SMT) of %s cores, so their real capacity lies between those two counts. %s.",
		format_number(in->cpus).text, format_number(in->cores).text, effect);
}

static const char *counted_protocols(const struct measurements *m)
{
	return m->interval->end->has_udp ? "TCP or UDP" : "TCP";
}

static void check_traffic(struct warnings *w, const struct measurements *m)
{
	double sockets = measured_remote_bytes(m);
	double not_tcp = (double)m->interval->counts.counter[LAWS_C_NOT_TCP_NS] /
			 (double)interval_class(m->interval, LAWS_CLASS_OVERHEAD).all;

	if (m->wire_share < 0.9)
		add_warning(
			w, WARN_local_traffic,
			"%s of the network overhead is for traffic that stays on this host, which no NIC can offload. To treat a local device as the link, name it with --link and --link-speed.",
			format_percent(1 - m->wire_share).text);
	if (measured_tunnel_share(m) > 0.1)
		add_warning(
			w, WARN_tunnel,
			"%s of the network overhead is tunnel encryption, in the workers of WireGuard or IPsec. TLS offload does not reduce it. Some cards can take over IPsec, but Linux cannot offload WireGuard.",
			format_percent(measured_tunnel_share(m)).text);
	if (m->bytes_from_links)
		add_warning(
			w, WARN_bytes_from_links,
			"Less than half of the bytes on the links passed through %s sockets, so the links' byte counts are used instead. The other traffic is forwarded, is dropped or uses another protocol, and a TCP offload may not help it.%s",
			counted_protocols(m),
			m->interval->end->has_udp ?
				"" :
				" The module that took these measurements counts UDP socket calls as application time. Upgrade it if this host serves UDP or QUIC.");
	else if (m->link_payload > 1.25 * sockets && m->limiting && !m->interval->link_is_local)
		add_warning(
			w, WARN_not_tcp,
			"About %s of the links' payload did not pass through %s sockets. The work of receiving it is counted but its bytes are not, so network overhead per byte is too high.",
			format_percent(1 - sockets / m->link_payload).text, counted_protocols(m));
	else if (measured_udp_share(m) > 0.1)
		add_warning(
			w, WARN_not_tcp,
			"About %s of the network overhead is for UDP, which includes QUIC. Offloads for TCP and TLS do not reduce it. Sending and receiving several datagrams in each call, with the socket options UDP_SEGMENT and UDP_GRO, does.",
			format_percent(measured_udp_share(m)).text);
	else if (not_tcp > 0.1)
		add_warning(
			w, WARN_not_tcp,
			"%s of the network overhead is for receiving packets that are not TCP, such as UDP or tunnel packets. A TCP offload would not remove it.",
			format_percent(not_tcp).text);
}

static void check_unit_of_cost(struct warnings *w, const struct measurements *m)
{
	const struct interval *in = m->interval;
	double bytes = (double)socket_bytes(in->counts.counter);
	double calls = calls_of(in) - (double)(in->counts.counter[LAWS_C_TCP_EMPTY_CALLS] +
					       in->counts.counter[LAWS_C_UDP_EMPTY_CALLS]);
	double connections = (double)(in->counts.counter[LAWS_C_TCP_CONNECTS] +
				      in->counts.counter[LAWS_C_TCP_ACCEPTS]);

	/* Opening and closing take about six packets, which can cost more than ten calls do. */
	if (connections > 0 && calls < 10 * connections &&
	    (double)in->counts.state[LAWS_STATE_TCP_CONN].all >
		    0.1 * (double)interval_class(in, LAWS_CLASS_OVERHEAD).all)
		add_warning(
			w, WARN_per_connection_cost,
			"Connections are short (%s per second, of %s bytes each), so much of the network overhead comes from opening and closing them. Offloads seldom remove that cost. Try keep-alive or connection pooling first.",
			format_number(connections / in->watched_s).text,
			format_number(m->tcp.bytes / connections).text);
	if (!m->bytes_from_links && bytes < SMALL_CALL_BYTES * calls &&
	    !(m->rdma.o_ns > m->tcp.o_ns))
		add_warning(
			w, WARN_per_call_cost,
			"Socket calls average %s bytes, so network overhead is mostly a cost per call. A card would have to handle %s packets per second at today's load, whatever its bit rate. Try fewer, larger calls first.",
			format_number(bytes / calls).text, format_count(measured_packets(m)).text);
}

static void check_prediction(struct warnings *w, const struct predictions *p)
{
	const struct prediction *nic = predictions_nic(p);

	if (nic->benefit.low < 0)
		add_warning(
			w, WARN_slower,
			"This NIC %s become the bottleneck, and make the host slower than it is now.",
			nic->likely.benefit < 0 ? "would" : "could");
	if (isinf(nic->benefit.high))
		add_warning(
			w, WARN_unbounded,
			"There is no application time and the link's speed is unknown, so the benefit has no upper bound. Give the speed with --link-speed.");
}

static void check_windows(struct warnings *w, const struct measurements *m)
{
	const struct interval *in = m->interval;

	if (in->watched_s < in->covered_s)
		add_warning(
			w, WARN_windows,
			"To stay within its CPU budget, laws measured for only %s of the time, so the figures are estimates. Use --budget 100 to measure all the time.",
			format_percent(in->watched_s / in->seconds).text);
}

void warn_about_host(struct warnings *w, const struct predictions *p)
{
	const struct measurements *m = p->measured;

	if (m->interval->unlisted)
		return;
	if (m->interval->unwatched) {
		add_warning(
			w, WARN_unwatched,
			"To stay within its CPU budget, laws did not measure during this interval.");
		return;
	}
	if (m->traffic == TRAFFIC_UNKNOWN) {
		add_warning(
			w, WARN_gap, "%s",
			m->interval->gap ?
				"The module was unloaded or reloaded during this interval, or a recorder was stopped or could not write." :
				"The chosen CPUs were offline during this interval.");
		return;
	}

	if (m->traffic == TRAFFIC_NONE) {
		add_warning(w, WARN_no_traffic, "No %s payload was sent or received.",
			    counted_protocols(m));
	} else if (m->traffic == TRAFFIC_LITTLE) {
		add_warning(w, WARN_little_traffic,
			    "There was too little traffic to predict from.");
	} else if (m->traffic == TRAFFIC_POLLED) {
		add_warning(
			w, WARN_polling,
			"An application appears to busy-poll a socket, a NIC or an RDMA queue, so much of the CPU time is spent waiting.");
	} else {
		check_prediction(w, p);
		check_load(w, m);
		check_smt(w, p);
		check_traffic(w, m);
		check_unit_of_cost(w, m);
	}
	warn_about_links(w, m);
	check_cpus(w, m);
	check_windows(w, m);
	check_losses(w, m);
	check_hooks(w, m);
	check_shared_lists(w, m);
}
