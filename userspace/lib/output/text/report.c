// SPDX-License-Identifier: GPL-2.0-only
/* The text of "laws report". It starts with the decision and, unless it is verbose, fits one screen. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "offloads/plan.h"
#include "offloads/ranking.h"
#include "output/history_phrases.h"
#include "output/output.h"
#include "output/text/report.h"

#define REPORT_ROWS 20
#define STEP_COLUMNS 75 /* for an indented line */
#define SCREEN_LINES 23 /* of 24, which leaves one for the shell's prompt */

/* From the most to the least complete. A report takes the first that fits the screen. */
enum detail {
	INSTRUCTIONS,
	FULL_WARNINGS,
	WARNING_SUMMARIES,
	NO_OPTION_ROWS,
	NO_SPACING,
	NO_OPTION,
	WARNING_COUNT,
};

static void print_heading(FILE *out, const struct report *r, struct style style)
{
	const struct history *h = r->interval.history;

	print_paragraph(out, "", describe_host(&r->measured).text, style);
	if (h && h->path && style.verbose)
		print_paragraph(out, "", describe_history(h).text, style);
	else if (h && h->path)
		print_paragraph(out, "", describe_history_briefly(h).text, style);
	fputc('\n', out);
}

/* The advice to test a change is a shell comment, so that the line can still be pasted. */
static void print_step(FILE *out, const struct prediction *step, enum detail detail,
		       struct style style)
{
	const char *command = step->effect.command;
	struct sentence trial = trial_command(step);
	struct sentence both = format_text("%s    # or test it first: %s", command, trial.text);

	if (*command && *trial.text && strlen(both.text) <= STEP_COLUMNS)
		return print_line(out, "    ", both.text, style);
	if (*command)
		print_line(out, "    ", command, style);
	else if (detail == INSTRUCTIONS && !style.verbose)
		print_paragraph(out, "    ", step->effect.remedy->apply, style);
	if (*trial.text && detail < NO_OPTION)
		print_line(out, "    # test it first: ", trial.text, style);
}

static void print_decision(FILE *out, const struct report *r, enum detail detail,
			   struct style style)
{
	const struct decision *d = &r->advice.decision;

	if (d->free)
		print_verdict(out, d->about_free, style);
	for_each(step, r->predicted.list, r->predicted.count) {
		if (!d->free || step->kind != PREDICTION_FREE_STEP)
			continue;
		print_step(out, step, detail, style);
	}
	print_verdict(out, format_text("%s%s", d->about_card, r->advice.notes).text, style);
	if (*d->about_tier)
		print_verdict(out, d->about_tier, style);
	if (*d->about_option && detail < NO_OPTION)
		print_paragraph(out, "", d->about_option, style);
}

static void add_cost(struct libscols_table *table, const char *name, double cpus,
		     double ns_per_byte, const struct measurements *m)
{
	table_add(table, CELLS(name, format_cpus(cpus).text, format_number(ns_per_byte).text,
			       microseconds_each(cpus, measured_socket_calls(m)).text,
			       microseconds_each(cpus, measured_packets(m)).text,
			       microseconds_each(cpus, measured_connections(m)).text));
}

static void print_ratios(FILE *out, const struct report *r, struct style style)
{
	const struct measurements *m = &r->measured;
	enum limit limit = r->predicted.list->likely.before;

	fprintf(out, "  %s %s   %s %s   payload %s", greek("gamma", style),
		format_number(m->gamma).text, greek("sigma", style),
		isnan(m->sigma) ? "unknown" : format_number(m->sigma).text,
		isnan(m->bytes) ? "unknown" : format_bit_rate(8 * m->bytes).text);
	if (!isnan(m->sigma) && limit != LIMIT_UNKNOWN)
		fputs(limit == LIMIT_HOST    ? "   The CPUs fill first." :
		      limit == LIMIT_NETWORK ? "   The link fills first." :
					       "   The quota runs out first.",
		      out);
	fputc('\n', out);
}

static void print_costs(FILE *out, const struct report *r, struct style style)
{
	const struct measurements *m = &r->measured;
	struct libscols_table *table = table_new(style.utf8 ?
							 CELLS(" ", ">CPUs", ">ns/byte", ">µs/call",
							       ">µs/packet", ">µs/connection") :
							 CELLS(" ", ">CPUs", ">ns/byte", ">us/call",
							       ">us/packet", ">us/connection"));

	add_cost(table, "application time (a)", m->a_cpus, m->a, m);
	add_cost(table, "network overhead (o)", m->o_cpus, m->o, m);
	if (m->background_a > 0)
		table_add(table, CELLS("background, estimated", format_cpus(m->background_a).text));
	table_print_and_free(table, out);
	if (m->traffic == TRAFFIC_ENOUGH)
		print_ratios(out, r, style);
}

/*
 * A short report has the free changes, one card, the best option, and the options that its sentences
 * never name. A verbose one has every option, and every card that would gain.
 */
static bool is_in_plan(const struct prediction *change, const struct report *r, bool verbose,
		       enum detail detail)
{
	const struct decision *d = &r->advice.decision;
	bool by_step = detail < NO_SPACING || (d->free && d->free[-2].kind != PREDICTION_FREE_STEP);

	if (change->kind == PREDICTION_FREE_STEP)
		return d->free && (by_step || verbose);
	if (change->kind == PREDICTION_FREE)
		return d->free && change[-2].kind == PREDICTION_FREE_STEP && (!by_step || verbose);
	if (change->kind == PREDICTION_OPTION)
		return d->has_options && (verbose || (detail < NO_OPTION_ROWS &&
						      (change->effect.risks & RISK_SECURITY ||
						       change == plan_best_option(&r->predicted))));
	if (change->kind != PREDICTION_CARD)
		return false;
	return change == d->card ||
	       ((change == d->best || verbose) && fabs(change->likely.benefit) >= MIN_SHOWN_GAIN);
}

static void print_plan(FILE *out, const struct report *r, enum detail detail, struct style style)
{
	const struct predictions *p = &r->predicted;
	struct libscols_table *table = table_new(
		CELLS("change", isnan(r->measured.sigma) ? ">CPU-bound gain" : ">peak throughput",
		      ">CPUs freed", "needs"));
	struct prediction_row row;
	size_t rows = 0;

	for_each(change, p->list, p->count) {
		if (!is_in_plan(change, r, style.verbose, detail))
			continue;
		row = prediction_row(change, p, style);
		/* An option's row starts with "or", unless it is the first. */
		table_add(table,
			  CELLS(!rows++ && change->kind == PREDICTION_OPTION ? change->rule->title :
									       row.name,
				row.benefit.text, row.freed, row.last));
	}
	row = prediction_row(p->list, p, style);
	table_add(table, CELLS(p->list->ratios.share > 0.995 ?
				       "no overhead at all" :
				       format_text("%s less overhead",
						   format_percent(p->list->ratios.share).text)
					       .text,
			       row.benefit.text, row.freed, "an ideal NIC"));
	table_wrap(table);
	table_print_and_free(table, out);
}

static void print_main_warnings(FILE *out, const struct warnings *warnings, enum detail detail,
				struct style style)
{
	size_t hidden = 0;

	for_each(warning, warnings->list, warnings->count) {
		if (warning->flags & MINOR || detail == WARNING_COUNT)
			hidden += !(warning->flags & MINOR);
		else
			print_paragraph(out, "  - ",
					detail <= FULL_WARNINGS ? warning->message :
								  warning->summary,
					style);
	}
	if (hidden)
		fprintf(out, "Read the %zu warning%s with --verbose before you rely on this.\n",
			hidden, hidden == 1 ? "" : "s");
	else
		fputs("For the details, add --verbose.\n", out);
}

static void print_summary(FILE *out, const struct report *r, enum detail detail, struct style style)
{
	const char *spacing = detail < NO_SPACING ? "\n" : "";

	print_heading(out, r, style);
	print_decision(out, r, detail, style);
	if (r->measured.traffic != TRAFFIC_UNKNOWN) {
		fputs(spacing, out);
		print_costs(out, r, style);
	}
	if (r->measured.traffic == TRAFFIC_ENOUGH) {
		fputs(spacing, out);
		print_plan(out, r, detail, style);
	}
	if (!style.verbose) {
		fputs(spacing, out);
		print_main_warnings(out, &r->advice.warnings, detail, style);
	}
}

static bool fits_screen(const struct report *r, enum detail detail, struct style style)
{
	char *text = NULL;
	size_t size, lines = 0;
	FILE *out = must(open_memstream(&text, &size));

	print_summary(out, r, detail, style);
	fclose(out);
	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n';
	free(text);
	return lines <= SCREEN_LINES;
}

void text_report(FILE *out, const struct report *r, const struct owner_table *table,
		 struct style style)
{
	enum detail detail = INSTRUCTIONS;

	while (!style.verbose && detail < WARNING_COUNT && !fits_screen(r, detail, style))
		detail++;
	print_summary(out, r, detail, style);
	if (style.verbose)
		print_details(out, r, style);
	else if (table && table->known)
		fputc('\n', out);
	text_table(out, table, REPORT_ROWS, style);
	for_each(warning, r->advice.warnings.list, r->advice.warnings.count)
		if (style.verbose)
			print_warning(out, warning, style);
	if (r->predicted.what_if->offload)
		print_explanation(out, &r->predicted, style);
}
