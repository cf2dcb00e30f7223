// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "output/output.h"
#include "output/phrases.h"
#include "output/text/text.h"
#include "util/escape.h"
#include "util/format.h"

#define NEGLIGIBLE 0.001 /* states with a smaller share of the CPU time are not shown */

static void print_side(FILE *out, const char *lead, const struct measurements *m,
		       struct style style)
{
	print_paragraph(out, lead,
			format_text("%s: %s, %s at %s load, with socket calls averaging %s",
				    m->interval->history->path, m->interval->end->host,
				    format_bit_rate(8 * m->bytes).text,
				    format_percent(measured_load(m)).text,
				    format_bytes(measured_call_bytes(m)).text)
				.text,
			style);
}

static struct formatted format_difference(double difference)
{
	struct formatted text = {};

	APPEND(text.text, "%s%s", difference > 0 ? "+" : "", format_number(difference).text);
	return text;
}

static void add_cost(struct libscols_table *table, const char *indent, const char *name,
		     const struct cost_change *cost, struct style style)
{
	struct estimate change = cost->difference;
	char *safe = escape(name, style.utf8);

	table_add(table, CELLS(format_text("%s%s", indent, safe).text,
			       format_number(cost->before).text, format_number(cost->after).text,
			       format_range(format_difference, change.value - change.margin,
					    change.value + change.margin)
				       .text));
	free(safe);
}

static void print_costs(FILE *out, const struct comparison *c, struct style style)
{
	struct libscols_table *table =
		table_new(CELLS("ns/byte", ">before", ">after", ">change (95% range)"));
	double min_ns = NEGLIGIBLE * (c->costs[COST_A].before + c->costs[COST_O].before);

	for (enum laws_class class = LAWS_CLASS_APP; class <= LAWS_CLASS_OVERHEAD; class ++) {
		add_cost(table, "",
			 class == LAWS_CLASS_APP ? "application time (a)" : "network overhead (o)",
			 &c->costs[class == LAWS_CLASS_APP ? COST_A : COST_O], style);
		for (size_t id = 0; id < MAX_STATES; id++) {
			const struct state_info *state = comparison_state(c, id);

			if (state->class == class &&
			    fmax(c->costs[id].before, c->costs[id].after) > min_ns)
				add_cost(table, "  ", describe_state(state, id), &c->costs[id],
					 style);
		}
	}
	table_print_and_free(table, out);
}

static struct formatted format_freed(double cpus)
{
	return format_cpus(fabs(cpus) < 0.005 ? 0 : cpus);
}

static void add_effect(struct libscols_table *table, const char *name,
		       struct formatted (*format)(double), double likely, struct range range)
{
	table_add(table,
		  CELLS(name, format(likely).text,
			isnan(range.low) ? "unknown" :
			isinf(range.high - range.low) ?
					   "unbounded" :
					   format_range(format, range.low, range.high).text));
}

static void print_effects(FILE *out, const struct comparison_report *r)
{
	const struct comparison *c = &r->measured;
	const struct prediction *predicted = &r->trial.predicted;
	struct libscols_table *table = table_new(CELLS("effect", ">estimate", ">range"));

	add_effect(table, "peak throughput, from the costs", format_gain, c->benefit,
		   c->benefit_range);
	if (!r->trial.problem)
		add_effect(table, "  as predicted", format_gain, predicted->likely.benefit,
			   predicted->benefit);
	add_effect(table, "CPUs freed", format_freed, c->cpus_freed, c->cpus_freed_range);
	if (!r->trial.problem)
		add_effect(table, "  as predicted", format_freed, predicted->cpus_freed,
			   predicted->cpus_freed_range);
	add_effect(table, "share of network overhead removed", format_percent, c->share.value,
		   (struct range){ c->share.value - c->share.margin,
				   c->share.value + c->share.margin > 1 ?
					   1 :
					   c->share.value + c->share.margin });
	table_print_and_free(table, out);
}

void text_comparison(FILE *out, const struct comparison_report *r, struct style style)
{
	const struct comparison *c = &r->measured;
	char line[1024] = "";

	print_side(out, "before   ", c->before, style);
	print_side(out, "after    ", c->after, style);
	for_each(s, c->profile.settings, c->profile.nr_settings)
		APPEND(line, "%s%s from %s to %s", *line ? "; " : "", s->name, s->before, s->after);
	print_paragraph(out, "changed  ", *line ? line : "none of the recorded settings", style);
	fputc('\n', out);
	print_verdict(out, r->about_outcome, style);
	print_paragraph(out, "", r->about_prediction, style);
	fputc('\n', out);
	print_effects(out, r);
	fputc('\n', out);
	print_costs(out, c, style);
	print_warnings(out, &r->warnings, style);
}
