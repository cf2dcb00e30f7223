// SPDX-License-Identifier: GPL-2.0-only
/* The sections of a report that only --verbose shows. */
#include <math.h>

#include "output/history_phrases.h"
#include "output/text/report.h"

#define MIN_SHOWN_SHARE 0.005

bool print_slices(FILE *out, const char *lead, const struct slice *slices, size_t count,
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

static void print_spread(FILE *out, const struct history *h, struct style style)
{
	struct sentence line = format_text(
		"In 80%% of the intervals with traffic, %s was %s", greek("gamma", style),
		format_range(format_number, h->gamma.low, h->gamma.high).text);

	if (!isnan(h->sigma.median))
		APPEND(line.text, " and %s %s", greek("sigma", style),
		       format_range(format_number, h->sigma.low, h->sigma.high).text);
	print_paragraph(out, "  ", format_text("%s.", line.text).text, style);
}

static void print_history(FILE *out, const struct report *r, struct style style)
{
	const struct history *h = r->interval.history;
	struct sentence margins = describe_margins(r, style);

	if (*margins.text)
		print_paragraph(out, "  ", margins.text, style);
	for (size_t i = 0; i < nr_listed_periods(h); i++)
		print_paragraph(out, "  ", describe_period(h, i).text, style);
}

void print_details(FILE *out, const struct report *r, struct style style)
{
	const struct measurements *m = &r->measured;
	const struct history *h = r->interval.history;

	if (m->traffic == TRAFFIC_UNKNOWN)
		return;
	print_remedies(out, &r->advice.decision, &r->predicted, style);
	fputc('\n', out);
	fprintf(out, "  The figures leave out %s CPUs spent on measuring",
		format_cpus(m->self_cpus).text);
	if (!r->interval.owner && !isnan(measured_own_cost(m)))
		fprintf(out, " (%s of the busy time)", format_percent(measured_own_cost(m)).text);
	fputs(".\n", out);
	if (h && h->path && h->count > 1 && !isnan(h->gamma.median))
		print_spread(out, h, style);
	if (h && h->path)
		print_history(out, r, style);
	fputc('\n', out);
	if (m->traffic != TRAFFIC_NONE)
		print_breakdown(out, m, style);
	if (m->has_rdma || m->udp.bytes > 0)
		print_transports(out, m, style);
	if (m->traffic == TRAFFIC_ENOUGH)
		print_predictions(out, r, style);
}
