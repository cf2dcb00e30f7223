// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "output/fields.h"
#include "laws-exporter/decision_metrics.h"
#include "laws-exporter/metric_format.h"
#include "laws-exporter/prometheus.h"

static void both_ways(struct family *f, const char *label, const char *value, struct tx_rx both)
{
	print_sample(f, LABELS(label, value, "direction", "tx"), round(both.tx));
	print_sample(f, LABELS(label, value, "direction", "rx"), round(both.rx));
}

static const char *class_name(enum laws_class class)
{
	return (const char *const[]){ "idle", "application", "network" }[class];
}

void prometheus_status(FILE *out, bool up, int64_t updated_ns)
{
	print_single(
		out, "up",
		"1 if the kernel module responds. 0 if it does not, or if the textfile could not be updated.",
		up);
	print_single(out, "last_update_timestamp_seconds",
		     "The Unix time at which the exporter last updated these metrics.",
		     floor((double)updated_ns / NS_PER_S));
}

static void print_exporter(FILE *out, const struct metrics *m)
{
	struct family build = { out, "build_info",
				"The exporter's version, in the label version." };
	struct family own = {
		out, "own_cpu_seconds_total",
		"CPU time spent on measuring. The time in the kernel hooks is an estimate."
	};

	prometheus_status(out, m->up, unix_ns());
	print_sample(&build, LABELS("version", LAWS_VERSION), 1);
	print_single(out, "budget_ratio",
		     "The share of the busy CPU time that measuring is allowed to use.", m->budget);
	print_sample(&own, LABELS("part", "hooks"), m->counters->hooks_s);
	print_sample(&own, LABELS("part", "exporter"), m->process_s);
	print_sample(&own, LABELS("part", "attaching"), m->attaching_s);
	print_single(out, "windows_total", "Measurement windows that the exporter has opened.",
		     (double)m->windows);
	print_single(
		out, "covered_seconds_total",
		"Time that the CPU and traffic counters cover. Divide their rates by the rate of this counter.",
		m->counters->covered_s);
	print_single(
		out, "watched_seconds_total",
		"The part of the covered time that was measured. The rest is estimated from it.",
		m->counters->watched_s);
}

static void print_times(FILE *out, const struct metric_counters *t)
{
	struct family cpu = {
		out, "cpu_seconds_total",
		"CPU time by state, without the cost of measuring and without steal time."
	};

	for (size_t id = 0; id < MAX_STATES; id++)
		if (*t->states[id].name)
			print_sample(&cpu,
				     LABELS("class", class_name(t->states[id].class), "state",
					    t->states[id].name),
				     t->state_s[id]);
	print_single(
		out, "offloadable_cpu_seconds_total",
		"Network overhead spent on traffic that crosses a link, which a NIC could offload.",
		t->offloadable_s);
	print_single(
		out, "polled_seconds_total",
		"The part of the covered time in which an application busy-polled, which makes gamma unknown.",
		t->polled_s);
}

static void print_traffic(FILE *out, const struct metric_counters *t)
{
	struct family payload = { out, "payload_bytes_total",
				  "Payload bytes sent and received through sockets and RDMA." };
	struct family calls = { out, "calls_total", "Socket calls that send or receive." };
	struct family connections = { out, "connections_total", "TCP connections established." };

	print_single(
		out, "traffic_bytes_total",
		"Payload bytes sent and received, or the links' bytes on a host that forwards. Divide CPU time by this to get the cost per byte.",
		round(t->bytes));
	both_ways(&payload, "transport", "tcp", t->tcp_bytes);
	if (t->has_udp)
		both_ways(&payload, "transport", "udp", t->udp_bytes);
	if (t->has_rdma)
		both_ways(&payload, "transport", "rdma", t->rdma_bytes);
	both_ways(&calls, "transport", "tcp", t->calls);
	if (t->has_udp)
		both_ways(&calls, "transport", "udp", t->udp_calls);
	print_sample(&connections, LABELS("side", "client"), round(t->connects));
	print_sample(&connections, LABELS("side", "server"), round(t->accepts));
	print_single(out, "lost_events_total",
		     "Calls that the kernel module could not track to their end.",
		     round(t->lost_events));
}

static void print_links(FILE *out, const struct metric_counters *t)
{
	struct family bytes = { out, "link_bytes_total",
				"Bytes sent and received on a link, including headers." };
	struct family speed = { out, "link_speed_bytes_per_second",
				"A link's speed in each direction, if it is known." };

	for_each(link, t->links, t->nr_links)
		both_ways(&bytes, "link", link->name, link->bytes);
	for_each(link, t->links, t->nr_links)
		print_sample(&speed, LABELS("link", link->name), link->speed / 8);
}

static void print_cgroups(FILE *out, const struct metric_counters *t)
{
	struct family cpu = {
		out, "cgroup_cpu_seconds_total",
		"CPU time of a cgroup, not including its descendants. Its share of softirq time is an estimate."
	};
	struct family bytes = { out, "cgroup_payload_bytes_total",
				"Payload bytes of a cgroup, not including its descendants." };

	for (size_t i = 0; i <= t->nr_cgroups; i++) {
		const struct cgroup_counters *c = i < t->nr_cgroups ? &t->cgroups[i] : &t->others;
		const char *name = c->name ?: OTHER_CGROUPS;

		print_sample(&cpu, LABELS("cgroup", name, "class", class_name(LAWS_CLASS_APP)),
			     c->a_s);
		print_sample(&cpu, LABELS("cgroup", name, "class", class_name(LAWS_CLASS_OVERHEAD)),
			     c->o_s);
	}
	for_each(c, t->cgroups, t->nr_cgroups)
		both_ways(&bytes, "cgroup", c->name, c->bytes);
	both_ways(&bytes, "cgroup", OTHER_CGROUPS, t->others.bytes);
	print_single(
		out, "cgroup_overflow_cpu_seconds_total",
		"CPU time of cgroups that did not fit in the module's table, or that may be nested too deep for it.",
		t->overflow_s);
}

static void print_gauges(FILE *out, const struct report *r)
{
	struct family verdict = {
		out, "verdict_info",
		"The verdict for the last one to two minutes, in the label code."
	};

	for_each(field, fields, NR_FIELDS)
		if (field->metric && r->measured.traffic == TRAFFIC_ENOUGH)
			print_single(out, field->metric, field->help, field_value(field, r).number);
	print_sample(&verdict, LABELS("code", r->advice.verdict_code), 1);
}

static void print_warning_codes(FILE *out, const struct metrics *m)
{
	const struct warnings *first = &m->report->advice.warnings;
	struct family warning = {
		out, "warning_info",
		"A warning that applies to the verdict or the decision, in the label code."
	};

	for_each(w, first->list, first->count)
		print_sample(&warning, LABELS("code", w->code), 1);
	if (m->counters->covered_s < m->counters->overflow_until_s)
		print_sample(&warning, LABELS("code", "cgroups_overflowed"), 1);
	if (!m->decision)
		return;
	for_each(w, m->decision->advice.warnings.list, m->decision->advice.warnings.count)
		if (!FIND(same, first->list, first->count, !strcmp(same->code, w->code)))
			print_sample(&warning, LABELS("code", w->code), 1);
}

void prometheus_metrics(FILE *out, const struct metrics *m)
{
	print_exporter(out, m);
	if (m->counters->covered_s == 0)
		return;
	print_times(out, m->counters);
	print_traffic(out, m->counters);
	print_links(out, m->counters);
	if (m->counters->max_cgroups)
		print_cgroups(out, m->counters);
	if (m->report) {
		print_gauges(out, m->report);
		print_warning_codes(out, m);
	}
	if (m->decision)
		print_decision_metrics(out, m->decision);
}
