// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "util/format.h"
#include "util/escape.h"
#include "output/phrases.h"
#include "output/text/text.h"

#define NEGLIGIBLE 0.001 /* of a and o */

static void print_side(FILE *out, const char *lead, const struct report *r, struct style style)
{
	char line[1024] = "";

	append(line, sizeof(line), "%s: %s, %s at %s load, in calls of %s",
	       r->interval->history->path, r->interval->end->host,
	       format_bit_rate(8 * r->bytes).text, format_percent(report_load(r)).text,
	       format_bytes(report_call_bytes(r)).text);
	print_paragraph(out, lead, line, style);
}

static void add_cost(struct libscols_table *table, const char *indent, const char *name,
		     const struct cost_change *cost, struct style style)
{
	char label[96] = "", difference[48] = "", *safe = escape(name, style.utf8);

	append(label, sizeof(label), "%s%s", indent, safe);
	append(difference, sizeof(difference), "%s%s", cost->difference.value > 0 ? "+" : "",
	       format_number(cost->difference.value).text);
	table_add(
		table,
		CELLS(label, format_number(cost->before).text, format_number(cost->after).text,
		      difference, format_number(cost->difference.margin).text,
		      cost->before > 0 ? format_gain(cost->after / cost->before - 1).text : "new"));
	free(safe);
}

static void print_costs(FILE *out, const struct change *c, struct style style)
{
	struct libscols_table *table =
		table_new(CELLS("ns/byte", ">before", ">after", ">change", ">+/- (95%)", "> "));
	const struct snapshot *before = c->before->report->interval->end,
			      *after = c->after->report->interval->end;
	double least = NEGLIGIBLE * (c->costs[COST_A].before + c->costs[COST_O].before);

	for (enum laws_class class = LAWS_CLASS_APP; class <= LAWS_CLASS_OVERHEAD; class ++) {
		add_cost(table, "", class == LAWS_CLASS_APP ? "application, a" : "network, o",
			 &c->costs[class == LAWS_CLASS_APP ? COST_A : COST_O], style);
		for (size_t id = 0; id < MAX_STATES; id++) {
			const struct state_info *state = *after->states[id].name ?
								 &after->states[id] :
								 &before->states[id];

			if (state->class == class &&
			    fmax(c->costs[id].before, c->costs[id].after) > least)
				add_cost(table, "  ", state->name, &c->costs[id], style);
		}
	}
	table_print_and_free(table, out);
}

void text_change(FILE *out, const struct change *c, struct style style)
{
	char line[1024] = "";

	print_side(out, "before   ", c->before->report, style);
	print_side(out, "after    ", c->after->report, style);
	for_each(s, c->profile.settings, c->profile.nr_settings)
		append(line, sizeof(line), "%s%s from %s to %s", *line ? "; " : "", s->name,
		       s->before, s->after);
	print_paragraph(out, "changed  ", *line ? line : "no setting that is recorded", style);
	fputc('\n', out);
	print_costs(out, c, style);

	fputs(style.color ? "\n\033[1m" : "\n", out);
	print_paragraph(out, "", c->verdict, style);
	fputs(style.color ? "\033[0m" : "", out);
	fputs(c->warnings.count ? "\n" : "", out);
	for (size_t i = 0; i < c->warnings.count; i++)
		print_warning(out, &c->warnings.list[i], style);
}
