// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/format.h"
#include "util/escape.h"
#include "output/phrases.h"
#include "output/text/text.h"

#define REPORT_ROWS 20

static void print_heading(FILE *out, const struct report *r, struct style style)
{
	char line[1024] = "", *safe;

	describe_host(line, sizeof(line), r);
	safe = escape(line, style.utf8);
	fprintf(out, "%s\n", safe);
	free(safe);
	*line = '\0';
	describe_history(line, sizeof(line), r);
	if (*line)
		print_paragraph(out, "", line, style);
	fputc('\n', out);
}

/* The three largest parts of o. */
static void describe_overhead(char *line, size_t size, const struct interval *in)
{
	struct slice slices[MAX_STATES];
	size_t count = overhead_slices(slices, in);

	for (size_t i = 0; i < count && i < 3 && slices[i].share > 0.01; i++)
		append(line, size, "%s%s %s", i ? "  " : "", slices[i].name,
		       format_percent(slices[i].share).text);
}

static void print_costs(FILE *out, const struct report *r)
{
	struct libscols_table *table = table_new(CELLS(" ", " ", ">ns/byte", ">CPUs", " "));
	char parts[200] = "", cost[100] = "left out of a and o";

	if (r->traffic != TRAFFIC_NONE)
		describe_overhead(parts, sizeof(parts), r->interval);
	table_add(table,
		  CELLS("application", "a", format_number(r->a).text, format_cpus(r->a_cpus).text));
	table_add(table, CELLS("network", "o", format_number(r->o).text,
			       format_cpus(r->o_cpus).text, parts));
	if (r->background_a > 0 || r->background_o > 0)
		table_add(
			table,
			CELLS("background", "", "",
			      format_cpus(fmax(r->background_a, 0) + fmax(r->background_o, 0)).text,
			      "fitted; left out of a and o"));
	if (!r->interval->owner && !isnan(report_own_cost(r)))
		append(cost, sizeof(cost), "; in all, %s of busy time",
		       format_percent(report_own_cost(r)).text);
	table_add(table, CELLS("measuring", "", "", format_cpus(r->self_cpus).text, cost));
	table_print_and_free(table, out);
	fputc('\n', out);
}

static void print_ratios(FILE *out, const struct report *r, struct style style)
{
	const struct history *h = r->interval->history;

	fprintf(out, "  %s %s   %s %s   payload %s", greek("gamma", style),
		format_number(r->gamma).text, greek("sigma", style),
		isnan(r->sigma) ? "unknown" : format_number(r->sigma).text,
		isnan(r->bytes) ? "unknown" : format_bit_rate(8 * r->bytes).text);
	if (!isnan(r->sigma) && report_offload(r)->prediction.before == LIMIT_HOST)
		fputs("   The CPUs fill first.", out);
	else if (report_offload(r)->prediction.before == LIMIT_NETWORK)
		fputs("   The link fills first.", out);
	else if (report_offload(r)->prediction.before == LIMIT_QUOTA)
		fputs("   The quota fills first.", out);
	if (h && h->path && h->count > 1 && !isnan(h->gamma.median)) {
		fprintf(out, "\n  In 80%% of the intervals with traffic, %s was %s to %s",
			greek("gamma", style), format_number(h->gamma.low).text,
			format_number(h->gamma.high).text);
		if (!isnan(h->sigma.median))
			fprintf(out, " and %s %s to %s", greek("sigma", style),
				format_number(h->sigma.low).text,
				format_number(h->sigma.high).text);
		fputc('.', out);
	}
	fputs("\n\n", out);
}

static void print_offloads(FILE *out, const struct report *r, struct style style)
{
	struct libscols_table *table = table_new(CELLS(
		"change", report_load(r) < LIGHT_LOAD ? ">ceiling (extrapolated)" : ">ceiling",
		">CPUs freed", "then limited by"));
	struct offload_row rows[MAX_OFFLOAD_ROWS];
	size_t count = offload_rows(rows, r, style);

	for_each(row, rows, count)
		table_add(table,
			  CELLS(row->name, row->ceiling, format_cpus(row->offload->cpus_freed).text,
				limit_words(row->offload->prediction.after)));
	table_print_and_free(table, out);
	if (isfinite(r->break_even_rate))
		fprintf(out, "\n  A NIC that handles under %s (%s above %s) would do harm.\n",
			format_bit_rate(r->break_even_rate).text, greek("alpha", style),
			format_number(r->break_even_alpha).text);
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
		print_parts(out, r, style);
		print_ratios(out, r, style);
		print_offloads(out, r, style);
		print_offers(out, r, style);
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
	if (r->explained)
		print_working(out, r, style);
}
