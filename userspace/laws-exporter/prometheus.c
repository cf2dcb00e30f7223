// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/escape.h"
#include "laws-exporter/prometheus.h"

/* A metric's heading comes with its first sample, since what is unknown has none. */
struct family {
	FILE *out;
	const char *name, *help;
	bool begun;
};

/* Names and values in turn. */
#define LABELS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void print_label(FILE *out, const char *name, const char *value)
{
	char *safe = escape(value, true);

	fprintf(out, "%s=\"", name);
	for (const char *c = safe; *c; c++) {
		if (*c == '"' || *c == '\\')
			fputc('\\', out);
		fputc(*c, out);
	}
	fputc('"', out);
	free(safe);
}

static void sample(struct family *f, const char *const *labels, double value)
{
	if (!isfinite(value))
		return;
	if (!f->begun)
		fprintf(f->out, "# HELP laws_%s %s\n# TYPE laws_%s %s\n", f->name, f->help, f->name,
			strstr(f->name, "_total") ? "counter" : "gauge");
	f->begun = true;
	fprintf(f->out, "laws_%s", f->name);
	for (size_t i = 0; labels && labels[i]; i += 2) {
		fputc(i ? ',' : '{', f->out);
		print_label(f->out, labels[i], labels[i + 1]);
	}
	fprintf(f->out, "%s %.15g\n", labels ? "}" : "", value);
}

static void single(FILE *out, const char *name, const char *help, double value)
{
	sample(&(struct family){ out, name, help }, NULL, value);
}

static void both_ways(struct family *f, const char *label, const char *value, struct tx_rx both)
{
	sample(f, LABELS(label, value, "direction", "tx"), round(both.tx));
	sample(f, LABELS(label, value, "direction", "rx"), round(both.rx));
}

static const char *class_name(enum laws_class class)
{
	return (const char *const[]){ "idle", "application", "network" }[class];
}

static void print_exporter(FILE *out, const struct metrics *m)
{
	struct family build = { out, "build_info", "The exporter's version." };
	struct family own = { out, "own_cpu_seconds_total",
			      "CPU time spent on measuring. That of the hooks is an estimate." };

	single(out, "up", "Whether the kernel module answers.", m->up);
	sample(&build, LABELS("version", LAWS_VERSION), 1);
	single(out, "budget_ratio", "The share of the busy CPU time that measuring may cost.",
	       m->budget);
	sample(&own, LABELS("part", "hooks"), m->counters->hooks_s);
	sample(&own, LABELS("part", "exporter"), m->process_s);
	sample(&own, LABELS("part", "attaching"), m->attaching_s);
	single(out, "windows_total", "Times that the exporter has begun to watch.",
	       (double)m->windows);
	single(out, "covered_seconds_total",
	       "Time that the counters of work stand for. Divide their rates by this one's.",
	       m->counters->covered_s);
	single(out, "watched_seconds_total",
	       "The part of the covered time that was watched. The rest is estimated from it.",
	       m->counters->watched_s);
}

static void print_times(FILE *out, const struct metric_counters *t)
{
	struct family cpu = { out, "cpu_seconds_total",
			      "CPU time by state, without the hooks' own cost and stolen time." };

	for (size_t id = 0; id < MAX_STATES; id++)
		if (*t->states[id].name)
			sample(&cpu,
			       LABELS("class", class_name(t->states[id].class), "state",
				      t->states[id].name),
			       t->state_s[id]);
	single(out, "offloadable_cpu_seconds_total",
	       "The part of the network's CPU time that went to traffic that crosses a link.",
	       t->offloadable_s);
	single(out, "polled_seconds_total",
	       "The part of the covered time in which an application polled, so that gamma is unknown.",
	       t->polled_s);
}

static void print_traffic(FILE *out, const struct metric_counters *t)
{
	struct family payload = { out, "payload_bytes_total", "Payload sent and received." };
	struct family calls = { out, "calls_total", "Send and receive calls." };
	struct family connections = { out, "connections_total", "TCP connections established." };

	single(out, "traffic_bytes_total",
	       "The bytes that a and o are per: payload, or on a host that forwards, the links' bytes.",
	       round(t->bytes));
	both_ways(&payload, "transport", "tcp", t->tcp_bytes);
	if (t->has_rdma)
		both_ways(&payload, "transport", "rdma", t->rdma_bytes);
	both_ways(&calls, "transport", "tcp", t->calls);
	sample(&connections, LABELS("side", "client"), round(t->connects));
	sample(&connections, LABELS("side", "server"), round(t->accepts));
	single(out, "lost_events_total", "Calls that the module could not follow.",
	       round(t->lost_events));
}

static void print_links(FILE *out, const struct metric_counters *t)
{
	struct family bytes = { out, "link_bytes_total", "Bytes on a link, with headers." };
	struct family speed = { out, "link_speed_bytes_per_second",
				"A link's speed in each direction, if it is known." };

	for (size_t i = 0; i < t->nr_links; i++)
		both_ways(&bytes, "link", t->links[i].name, t->links[i].bytes);
	for (size_t i = 0; i < t->nr_links; i++)
		sample(&speed, LABELS("link", t->links[i].name), t->links[i].speed / 8);
}

static void print_cgroups(FILE *out, const struct metric_counters *t)
{
	struct family cpu = {
		out, "cgroup_cpu_seconds_total",
		"CPU time of a cgroup without its descendants. Softirq time is shared out by estimate."
	};
	struct family bytes = { out, "cgroup_payload_bytes_total",
				"Payload of a cgroup without its descendants." };

	for (size_t i = 0; i <= t->nr_cgroups; i++) {
		const struct cgroup_counters *c = i < t->nr_cgroups ? &t->cgroups[i] : &t->others;
		const char *name = c->name ?: OTHER_CGROUPS;

		sample(&cpu, LABELS("cgroup", name, "class", class_name(LAWS_CLASS_APP)), c->a_s);
		sample(&cpu, LABELS("cgroup", name, "class", class_name(LAWS_CLASS_OVERHEAD)),
		       c->o_s);
	}
	for (size_t i = 0; i < t->nr_cgroups; i++)
		both_ways(&bytes, "cgroup", t->cgroups[i].name, t->cgroups[i].bytes);
	both_ways(&bytes, "cgroup", OTHER_CGROUPS, t->others.bytes);
}

static void print_gauges(FILE *out, const struct report *r)
{
	struct family verdict = { out, "verdict_info", "The verdict on the last minute or two." };
	struct family warning = { out, "warning_info", "A warning that goes with the verdict." };
	const struct offload *offload = report_offload(r);

	if (r->traffic == TRAFFIC_ENOUGH) {
		single(out, "gamma", "Application time over network time.", r->gamma);
		single(out, "sigma", "The host's rate with no application, over the link's.",
		       r->sigma);
	}
	single(out, "benefit_ratio", "The gain in peak throughput from an ideal NIC.",
	       offload->prediction.benefit);
	single(out, "benefit_high_ratio", "The most that the gain can be, whatever is unknown.",
	       offload->benefit.high);
	single(out, "cpus_freed", "CPUs that an ideal NIC would free at today's load.",
	       offload->cpus_freed);
	sample(&verdict, LABELS("code", r->verdict_code), 1);
	for (size_t i = 0, first; i < r->warnings.count; i++) {
		const char *code = r->warnings.list[i].code;

		for (first = 0; strcmp(r->warnings.list[first].code, code) != 0; first++)
			;
		if (first == i)
			sample(&warning, LABELS("code", code), 1);
	}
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
	if (m->report)
		print_gauges(out, m->report);
}
