// SPDX-License-Identifier: GPL-2.0-only
/* The tables of predictions, and the explanation of one change that --offload asks for. */
#include <math.h>

#include "offloads/workload.h"
#include "output/text/report.h"

#define MIN_SHOWN_CHANGE 0.001 /* of the CPU time */

static void print_table(FILE *out, const struct predictions *p, bool ranked, struct style style)
{
	struct libscols_table *table = table_new(prediction_headings(ranked));

	for_each(change, p->list, p->count) {
		struct prediction_row row = prediction_row(change, p, style);

		if (prediction_is_listed(change, p, ranked))
			table_add(table, CELLS(row.name, row.benefit.text, row.freed, row.last));
	}
	table_wrap(table);
	table_print_and_free(table, out);
	fputc('\n', out);
}

static void print_remedy(FILE *out, const struct prediction *change, struct style style)
{
	struct instruction lines[NR_INSTRUCTIONS];

	describe_remedy(lines, change);
	for_each(line, lines, NR_INSTRUCTIONS) {
		print_paragraph(out, format_text("    %-7s", line->heading).text, line->words.text,
				style);
		if (*line->command)
			print_line(out, "           ", line->command, style);
	}
}

void print_remedies(FILE *out, const struct decision *d, const struct predictions *p,
		    struct style style)
{
	for_each(change, p->list, p->count) {
		if (!is_free_change(change, d))
			continue;
		fprintf(out, "\n  How to use %s%s:\n", change->rule->title,
			change->kind == PREDICTION_OPTION ? ", which the decision does not count" :
							    "");
		print_remedy(out, change, style);
	}
}

void print_predictions(FILE *out, const struct report *r, struct style style)
{
	const struct predictions *p = &r->predicted;

	fputs("  Each change below is predicted on its own, whether or not you can deploy it.\n\n",
	      out);
	print_table(out, p, false, style);
	if (isfinite(p->break_even_rate))
		fprintf(out,
			"  A NIC slower than %s (%s above %s) would lower peak throughput.\n\n",
			format_bit_rate(p->break_even_rate).text, greek("alpha", style),
			format_number(p->break_even_alpha).text);
	if (!predictions_find(p, PREDICTION_RULE))
		return;
	print_table(out, p, true, style);
	for (size_t i = 0; i < NR_RANKING_NOTES; i++) {
		struct sentence note = describe_ranking_note(p, i);

		if (*note.text)
			print_paragraph(out, "  ", note.text, style);
	}
	fputs("  To see how a change is predicted and made, add --offload NAME.\n", out);
	fputc('\n', out);
}

static void add_cost(struct libscols_table *table, const char *name, double before, double after)
{
	table_add(table, CELLS(name, format_number(before).text, format_number(after).text));
}

static void print_arithmetic(FILE *out, const struct effect *effect, const struct measurements *m)
{
	struct libscols_table *table = table_new(CELLS("ns/byte", ">now", ">after"));
	double all = m->a + m->o, before = 0, after = 0;

	for (size_t part = 0; part < NR_PARTS; part++) {
		for (size_t unit = 0; unit < NR_UNITS; unit++) {
			double now = m->breakdown.ns[part][unit];
			double left = effect_left_ns(effect, m, part, unit);

			if (fabs(now - left) < MIN_SHOWN_CHANGE * all)
				continue;
			add_cost(table,
				 format_text("%s %s", part_labels[part].words,
					     unit_labels[unit].words)
					 .text,
				 now, left);
			before += now;
			after += left;
		}
	}
	if (effect->own_saved_ns > 0)
		add_cost(table, "the application's own work that goes", effect->own_saved_ns, 0);
	before += effect->own_saved_ns;
	if (effect->added_ns != 0)
		add_cost(table, "added by the change", 0, effect->added_ns);
	add_cost(table, "all other work", all - before, all - before);
	add_cost(table, "total", all, all - before + after + effect->added_ns);
	table_print_and_free(table, out);
	fputc('\n', out);
}

static void print_outcome(FILE *out, const struct prediction *change,
			  const struct prediction *ideal, struct style style)
{
	char line[512] = "";

	if (isnan(change->likely.benefit))
		APPEND(line,
		       "Peak throughput changes by %s, depending on the link's speed, which is unknown.",
		       describe_benefit_range(change).text);
	else
		APPEND(line,
		       "Peak throughput most likely changes by %s (range %s), and the %s is then the limit.",
		       format_gain(change->likely.benefit).text,
		       describe_benefit_range(change).text, describe_limit(change->likely.after));
	if (change->cpus_freed_range.high > ideal->cpus_freed &&
	    change->benefit.high > ideal->benefit.high)
		APPEND(line,
		       " It can gain more than an ideal NIC, because it also saves work that a NIC does not take over, such as the application's own.");
	APPEND(line, " This kind of prediction %s.",
	       change->rule->flags & VALIDATED ?
		       "was checked against the real change, in emulation" :
		       "is only modelled, and was never checked against the real change");
	print_paragraph(out, "", line, style);
}

void print_explanation(FILE *out, const struct predictions *p, struct style style)
{
	const struct prediction *change = predictions_explained(p);
	const struct measurements *m = p->measured;
	char line[1024] = "";

	if (change)
		APPEND(line, "About %s: %s", change->rule->title, change->effect.reason);
	else
		APPEND(line, "There is no prediction for %s: %s.", p->what_if->offload,
		       m->traffic != TRAFFIC_ENOUGH ? "there was too little traffic to judge" :
		       !m->breakdown.known	    ? "there were too few stack samples" :
					     "no link carries the traffic; name one with --link");
	fputc('\n', out);
	print_paragraph(out, "", line, style);
	if (!change || change->effect.applicability)
		return;
	fputc('\n', out);
	print_arithmetic(out, &change->effect, m);
	print_outcome(out, change, predictions_find(p, PREDICTION_IDEAL), style);
	fputc('\n', out);
	print_remedy(out, change, style);
}
