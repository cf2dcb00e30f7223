// SPDX-License-Identifier: GPL-2.0-only
/* The parts of o, the ranked changes, and the working for one of them. */
#include <math.h>

#include "util/format.h"
#include "output/phrases.h"
#include "output/text/text.h"

#define SHOWN_SHARE 0.005

static void print_parts_of(FILE *out, const char *lead, const struct report *r, bool of_a,
			   struct style style)
{
	struct slice slices[NR_PARTS];
	size_t count = part_slices(slices, r, of_a);
	char line[512] = "";

	for (size_t i = 0; i < count && slices[i].share >= SHOWN_SHARE; i++)
		append(line, sizeof(line), "%s%s %s", i ? ", " : "", slices[i].name,
		       format_percent(slices[i].share).text);
	if (*line)
		print_paragraph(out, lead, line, style);
}

void print_parts(FILE *out, const struct report *r, struct style style)
{
	if (!r->breakdown.known)
		return;
	print_parts_of(out, "  o, by samples: ", r, false, style);
	print_parts_of(out, "  a, by samples: ", r, true, style);
	fputc('\n', out);
}

/* A command is not wrapped, so that it can be pasted. */
static void print_command(FILE *out, const char *lead, const char *command, struct style style)
{
	print_wrapped(out, lead, command, SIZE_MAX, style);
}

void print_offers(FILE *out, const struct report *r, struct style style)
{
	struct libscols_table *table;
	char rest[512] = "";

	if (!r->nr_offers)
		return;
	table = table_new(CELLS("real change", ">ceiling", ">CPUs freed", "needs", "rule"));
	for_each(offer, r->offers, r->nr_offers) {
		struct offer_row row = offer_row(offer);

		if (offer_matters(offer, r))
			table_add(table, CELLS(offer->entry->words, row.ceiling, row.freed,
					       row.needs, row.rule));
	}
	table_print_and_free(table, out);
	fputc('\n', out);
	describe_other_offers(rest, sizeof(rest), r);
	append(rest, sizeof(rest), "--offload NAME shows the working.");
	print_paragraph(out, "  ", rest, style);
	if (r->try_first)
		print_command(out, "  Free to try: ", r->try_first, style);
	fputc('\n', out);
}

static void add_sum(struct libscols_table *table, const char *name, double before, double after)
{
	table_add(table, CELLS(name, format_number(before).text, format_number(after).text));
}

static void print_arithmetic(FILE *out, const struct offer *offer, const struct report *r)
{
	struct libscols_table *table = table_new(CELLS("ns/byte", ">now", ">after"));
	double all = r->a + r->o, before = 0, after = 0;

	for (size_t part = 0; part < NR_PARTS; part++) {
		for (size_t unit = 0; unit < NR_UNITS; unit++) {
			double now = r->breakdown.ns[part][unit];
			double left = offer_left_ns(&offer->effect, r, part, unit);
			char name[128] = "";

			if (fabs(now - left) < SHOWN_SHARE / 5 * all)
				continue;
			append(name, sizeof(name), "%s %s", part_labels[part].words,
			       unit_labels[unit].words);
			add_sum(table, name, now, left);
			before += now;
			after += left;
		}
	}
	if (offer->effect.added_ns != 0)
		add_sum(table, "added by the change", 0, offer->effect.added_ns);
	add_sum(table, "the rest of a and o", all - before, all - before);
	add_sum(table, "in all", all, all - before + after + offer->effect.added_ns);
	table_print_and_free(table, out);
	fputc('\n', out);
}

void print_working(FILE *out, const struct report *r, struct style style)
{
	const struct offer *offer = report_offer(r, r->explained);
	struct offer_row row;
	char line[1024] = "";

	fputc('\n', out);
	if (!offer) {
		append(line, sizeof(line), "There is no working for %s: %s.", r->explained,
		       r->traffic != TRAFFIC_ENOUGH ? "there was too little traffic to judge" :
		       !r->breakdown.known	    ? "it needs enough samples of the stacks" :
					     "no link carries the traffic; name one with --link");
		return print_paragraph(out, "", line, style);
	}
	append(line, sizeof(line), "The working for %s. %s", offer->entry->words,
	       offer->effect.reason);
	print_paragraph(out, "", line, style);
	if (offer->effect.applicability)
		return;
	fputc('\n', out);
	print_arithmetic(out, offer, r);

	row = offer_row(offer);
	*line = '\0';
	if (isnan(offer->offload.prediction.benefit))
		append(line, sizeof(line),
		       "The ceiling moves by %s, as far as the link's unknown speed allows.",
		       row.ceiling);
	else
		append(line, sizeof(line),
		       "The ceiling most likely moves by %s (%s), and the %s is then the limit.",
		       format_gain(offer->offload.prediction.benefit).text, row.ceiling,
		       limit_words(offer->offload.prediction.after));
	append(line, sizeof(line), " This rule %s.",
	       offer->entry->validated ?
		       "was checked against the real change in an emulated lab" :
		       "is only modelled, and was never checked against the real change");
	print_paragraph(out, "", line, style);
	if (*offer->effect.command)
		print_command(out, "\n    ", offer->effect.command, style);
}
