// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "output/output.h"
#include "output/text/report.h"

static void print_parts(FILE *out, const struct stack_shares *s, bool of_a, struct style style)
{
	struct slice slices[NR_PARTS];

	print_slices(out, of_a ? "  Application time includes: " : "  Overhead by work: ", slices,
		     slices_by_share(slices, s->part, s->subpart, of_a), style);
}

static void print_leads(FILE *out, const struct stack_advice *a)
{
	struct libscols_table *table = table_new(CELLS("look into", ">of busy", "remedy"));

	for_each(lead, a->leads, a->nr_leads)
		table_add(table,
			  CELLS(lead->words, format_percent(lead->share).text, lead->remedy));
	fputc('\n', out);
	table_wrap(table);
	table_print_and_free(table, out);
}

void text_stacks(FILE *out, const struct stack_advice *a, struct style style)
{
	const struct stack_shares *s = a->shares;

	print_verdict(out, a->message, style);
	fprintf(out, "\n  application (a) %s   network overhead (o) %s   %s %s\n",
		format_percent(1 - s->o_share).text, format_percent(s->o_share).text,
		greek("gamma", style), format_number(s->gamma).text);
	print_parts(out, s, false, style);
	print_parts(out, s, true, style);
	if (a->nr_leads)
		print_leads(out, a);
	fputc('\n', out);
	print_paragraph(out, "", a->limits, style);
	print_warnings(out, &a->warnings, style);
}
