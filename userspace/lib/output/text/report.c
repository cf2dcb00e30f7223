// SPDX-License-Identifier: GPL-2.0-only
/* The text of "laws report". */
#include <math.h>
#include <string.h>

#include "output/output.h"
#include "output/text/report.h"

#define REPORT_ROWS 20
#define MIN_SHOWN_SHARE 0.005

static void print_costs(FILE *out, const struct measurements *m)
{
	struct libscols_table *table = table_new(CELLS(" ", ">ns/byte", ">CPUs", " "));
	double background = fmax(m->background_a, 0) + fmax(m->background_o, 0);
	char own_cost[100] = "";

	table_add(table, CELLS("application time (a)", format_number(m->a).text,
			       format_cpus(m->a_cpus).text));
	table_add(table, CELLS("network overhead (o)", format_number(m->o).text,
			       format_cpus(m->o_cpus).text));
	if (background > 0)
		table_add(table, CELLS("background work", "", format_cpus(background).text,
				       "estimated; does not grow with traffic"));
	if (!m->interval->owner && !isnan(measured_own_cost(m)))
		APPEND(own_cost, "laws took %s of the busy CPU time",
		       format_percent(measured_own_cost(m)).text);
	table_add(table, CELLS("measuring", "", format_cpus(m->self_cpus).text, own_cost));
	table_print_and_free(table, out);
	fputc('\n', out);
}

/* Returns whether any slice was large enough to print. */
static bool print_slices(FILE *out, const char *lead, const struct slice *slices, size_t count,
			 struct style style)
{
	char line[512] = "";

	for (size_t i = 0; i < count && slices[i].share >= MIN_SHOWN_SHARE; i++)
		APPEND(line, "%s%s %s", i ? ", " : "", slices[i].name,
		       format_percent(slices[i].share).text);
	if (*line)
		print_paragraph(out, lead, line, style);
	return *line;
}

static void print_breakdown(FILE *out, const struct measurements *m, struct style style)
{
	struct slice slices[MAX_STATES + NR_PARTS];

	if (!print_slices(out, "  Overhead by path: ", slices, slices_by_state(slices, m->interval),
			  style))
		return;
	print_slices(out, "  Overhead by work: ", slices, slices_by_part(slices, m, false), style);
	print_slices(out, "  Application time includes: ", slices, slices_by_part(slices, m, true),
		     style);
	fputc('\n', out);
}

static void print_ratios(FILE *out, const struct report *r, struct style style)
{
	const struct measurements *m = &r->measured;
	const struct history *h = r->interval.history;
	enum limit limit = predictions_nic(&r->predicted)->likely.before;

	fprintf(out, "  %s %s   %s %s   payload %s", greek("gamma", style),
		format_number(m->gamma).text, greek("sigma", style),
		isnan(m->sigma) ? "unknown" : format_number(m->sigma).text,
		isnan(m->bytes) ? "unknown" : format_bit_rate(8 * m->bytes).text);
	if (!isnan(m->sigma) && limit == LIMIT_HOST)
		fputs("   The CPUs fill before the link.", out);
	else if (limit == LIMIT_NETWORK)
		fputs("   The link fills before the CPUs.", out);
	else if (limit == LIMIT_QUOTA)
		fputs("   The CPU quota runs out first.", out);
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

static void print_advice(FILE *out, const struct advice *advice, struct style style)
{
	const char *separator = "\n";

	print_verdict(out, advice->verdict, style);
	for_each(warning, advice->warnings.list, advice->warnings.count) {
		if (warning->flags & REPEATS_VERDICT &&
		    !strcmp(warning->code, advice->verdict_code))
			continue;
		fputs(separator, out);
		separator = "";
		print_warning(out, warning, style);
	}
}

void text_report(FILE *out, const struct report *r, const struct owner_table *table,
		 struct style style)
{
	const struct measurements *m = &r->measured;
	struct sentence history = describe_history(r->interval.history);

	print_line(out, "", describe_host(m).text, style);
	if (*history.text)
		print_paragraph(out, "", history.text, style);
	fputc('\n', out);
	if (m->traffic != TRAFFIC_UNKNOWN)
		print_costs(out, m);
	if (m->traffic > TRAFFIC_NONE)
		print_breakdown(out, m, style);
	if (m->has_rdma)
		print_rdma(out, m, style);
	if (m->traffic == TRAFFIC_ENOUGH) {
		print_ratios(out, r, style);
		print_predictions(out, r, style);
	}
	text_table(out, table, REPORT_ROWS, style);
	print_advice(out, &r->advice, style);
	if (r->predicted.what_if->offload)
		print_explanation(out, &r->predicted, style);
}
