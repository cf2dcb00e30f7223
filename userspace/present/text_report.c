// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/figure.h"
#include "present/escape.h"
#include "present/text.h"

#define REPORT_ROWS 20

static void describe_link(char *line, size_t size, const struct link_report *link)
{
	const char *way = link->usage->tx_bytes >= link->usage->rx_bytes ? "tx" : "rx";

	if (isnan(link->speed))
		append(line, size, "%s speed unknown, carrying %s (%s)", link->usage->name,
		       as_bit_rate(link->bits).text, way);
	else
		append(line, size, "%s %s, %s full (%s)", link->usage->name,
		       as_bit_rate(link->speed).text, as_percent(link->utilization).text, way);
}

void describe_host(char *line, size_t size, const struct report *r)
{
	const struct interval *in = r->interval;

	append(line, size, "%s   ", in->end->host);
	if (in->owner)
		append(line, size, "%s   ", in->owner->name);
	if (r->traffic != TRAFFIC_UNKNOWN)
		append(line, size, "%s CPU%s, %s busy   ", as_number(in->cpus).text,
		       in->cpus == 1 ? "" : "s", as_percent(r->busy).text);
	if (in->quota > 0)
		append(line, size, "quota %s   ", as_number(in->quota).text);
	if (r->limiting)
		describe_link(line, size, r->limiting);
	append(line, size, "%s%.*f s", r->limiting ? "   " : "", in->seconds < 1 ? 3 : 1,
	       in->seconds);
}

static void print_heading(FILE *out, const struct report *r, struct style style)
{
	char line[512] = "", *safe;

	describe_host(line, sizeof(line), r);
	safe = escape(line, style.utf8);
	fprintf(out, "%s\n\n", safe);
	free(safe);
}

struct slice {
	const char *name;
	double time;
};

static int largest_first(const void *left, const void *right)
{
	double x = ((const struct slice *)left)->time, y = ((const struct slice *)right)->time;

	return (x < y) - (x > y);
}

/* The three largest parts of o. */
static void describe_overhead(char *line, size_t size, const struct interval *in)
{
	static const char *const words[MAX_STATES] = {
		[LAWS_STATE_TCP_SEND] = "send",	       [LAWS_STATE_TCP_RECV] = "receive",
		[LAWS_STATE_TCP_CONN] = "connect",     [LAWS_STATE_NET_RX] = "softirq",
		[LAWS_STATE_NET_TX] = "tx/timers",     [LAWS_STATE_NET_IRQ] = "IRQ",
		[LAWS_STATE_RDMA_POST] = "RDMA post",  [LAWS_STATE_RDMA_CQ] = "completions",
		[LAWS_STATE_RDMA_MR] = "registration", [LAWS_STATE_RDMA_CTL] = "verbs calls",
		[LAWS_STATE_RDMA_SOFT] = "Soft-RoCE",  [LAWS_STATE_NET_VIRT] = "tap/vhost",
	};
	struct slice parts[MAX_STATES] = {};
	double total = 0;

	for (size_t id = 0; id < MAX_STATES; id++) {
		if (in->end->states[id].class != LAWS_CLASS_OVERHEAD)
			continue;
		parts[id].name = words[id] ?: in->end->states[id].name;
		parts[id].time = fmax(
			(double)in->counts.state[id].all - (double)in->counts.state[id].self, 0);
		total += parts[id].time;
	}
	qsort(parts, MAX_STATES, sizeof(parts[0]), largest_first);
	for (size_t i = 0; i < 3 && parts[i].time > 0.01 * total; i++)
		append(line, size, "%s%s %s", i ? "  " : "", parts[i].name,
		       as_percent(parts[i].time / total).text);
}

static void print_costs(FILE *out, const struct report *r)
{
	struct libscols_table *table = table_new(CELLS(" ", " ", ">ns/byte", ">CPUs", " "));
	char parts[200] = "";

	if (r->traffic != TRAFFIC_NONE)
		describe_overhead(parts, sizeof(parts), r->interval);
	table_add(table, CELLS("application", "a", as_number(r->a).text, as_cpus(r->a_cpus).text));
	table_add(table,
		  CELLS("network", "o", as_number(r->o).text, as_cpus(r->o_cpus).text, parts));
	table_add(table, CELLS("measuring", "", "", as_cpus(r->self_cpus).text,
			       "estimated; left out of a and o"));
	table_print_and_free(table, out);
	fputc('\n', out);
}

static void print_ratios(FILE *out, const struct report *r, struct style style)
{
	fprintf(out, "  %s %s   %s %s   payload %s", greek("gamma", style),
		as_number(r->gamma).text, greek("sigma", style),
		isnan(r->sigma) ? "unknown" : as_number(r->sigma).text,
		isnan(r->bytes) ? "unknown" : as_bit_rate(8 * r->bytes).text);
	if (!isnan(r->sigma) && report_offload(r)->prediction.before == LIMIT_HOST)
		fputs("   The CPUs fill first.", out);
	else if (report_offload(r)->prediction.before == LIMIT_NETWORK)
		fputs("   The link fills first.", out);
	else if (report_offload(r)->prediction.before == LIMIT_QUOTA)
		fputs("   The quota fills first.", out);
	fputs("\n\n", out);
}

static void describe_ceiling(char *text, size_t size, const struct offload *offload)
{
	struct figure low = as_gain(offload->benefit.low), high = as_gain(offload->benefit.high);

	append(text, size, "%s", low.text);
	if (strcmp(low.text, high.text) != 0)
		append(text, size, " to %s", high.text);
}

static void add_rdma_row(struct libscols_table *table, const struct report *r)
{
	const struct offload *rdma = &r->rdma_offload;
	char ceiling[96] = "";

	if (!(rdma->ratios.share > 0))
		return;
	describe_ceiling(ceiling, sizeof(ceiling), rdma);
	table_add(table,
		  CELLS(r->rdma_profile ? "RDMA, as profiled" : "RDMA, at assumed costs", ceiling,
			as_cpus(rdma->cpus_freed).text, limit_words(rdma->prediction.after)));
}

static void print_offloads(FILE *out, const struct report *r, struct style style)
{
	struct libscols_table *table = table_new(CELLS(
		"change", report_load(r) < LIGHT_LOAD ? ">ceiling (extrapolated)" : ">ceiling",
		">CPUs freed", "then limited by"));

	for (size_t i = 0; i < r->nr_offloads; i++) {
		const struct offload *offload = &r->offloads[i];
		char name[128] = "", ceiling[96] = "";

		if (i)
			append(name, sizeof(name), "this NIC (%s %s, %s %s)", greek("alpha", style),
			       as_number(offload->ratios.alpha).text, greek("beta", style),
			       as_number(offload->ratios.beta).text);
		else
			append(name, sizeof(name), "ideal NIC takes %s of o",
			       as_percent(offload->ratios.share).text);
		describe_ceiling(ceiling, sizeof(ceiling), offload);
		table_add(table, CELLS(name, ceiling, as_cpus(offload->cpus_freed).text,
				       limit_words(offload->prediction.after)));
	}
	add_rdma_row(table, r);
	table_print_and_free(table, out);
	if (isfinite(r->break_even_rate))
		fprintf(out, "\n  A NIC that handles under %s (%s above %s) would do harm.\n",
			as_bit_rate(r->break_even_rate).text, greek("alpha", style),
			as_number(r->break_even_alpha).text);
	fputc('\n', out);
}

/* The verdict already says what these warnings would. */
static bool is_said(const struct report *r, const struct warning *warning)
{
	return (r->traffic == TRAFFIC_NONE || r->traffic == TRAFFIC_LITTLE ||
		!strcmp(warning->code, "slower")) &&
	       !strcmp(warning->code, r->verdict_code);
}

void text_report(FILE *out, const struct report *r, const struct table *table, struct style style)
{
	bool first = true;

	print_heading(out, r, style);
	if (r->traffic != TRAFFIC_UNKNOWN)
		print_costs(out, r);
	if (r->has_rdma)
		print_rdma(out, r, style);
	if (r->traffic == TRAFFIC_ENOUGH) {
		print_ratios(out, r, style);
		print_offloads(out, r, style);
	}
	text_table(out, table, REPORT_ROWS, style);

	fputs(style.color ? "\033[1m" : "", out);
	print_paragraph(out, "", r->verdict, style);
	fputs(style.color ? "\033[0m" : "", out);

	for (size_t i = 0; i < r->warnings.count; i++) {
		if (is_said(r, &r->warnings.list[i]))
			continue;
		fputs(first ? "\n" : "", out);
		first = false;
		print_warning(out, &r->warnings.list[i], style);
	}
}
