// SPDX-License-Identifier: GPL-2.0-only
/* The text of a report on several recordings: each tier's decision, the total, and the hosts. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "output/fleet_table.h"
#include "output/output.h"
#include "output/text/report.h"
#include "util/escape.h"

#define SHORT_TABLE_ROWS 10
#define SHORT_CHANGES 3
#define MAX_OWNER_ROWS 10

static void print_tier(FILE *out, const struct tier *tier, struct style style)
{
	size_t free_length = strlen(tier->decision.about_free); /* the message starts with it */

	print_verdict(out,
		      format_text("%s: %s (%zu recording%s)", tier->name,
				  purchase_words(tier->decision.purchase), tier->nr_hosts,
				  tier->nr_hosts == 1 ? "" : "s")
			      .text,
		      style);
	if (free_length)
		print_paragraph(out, "  ", tier->decision.about_free, style);
	for_each(step, tier->predicted.list, tier->predicted.count)
		if (step->kind == PREDICTION_FREE_STEP && *step->effect.command)
			print_line(out, "      ", step->effect.command, style);
	print_paragraph(out, "  ", tier->message + free_length + !!free_length, style);
	if (style.verbose)
		print_remedies(out, &tier->decision, &tier->predicted, style);
	fputc('\n', out);
}

static void print_cards(FILE *out, const struct tier *tier, struct style style)
{
	struct libscols_table *table;

	if (!predictions_find(&tier->predicted, PREDICTION_CARD))
		return;
	table = table_new(CELLS("card", ">peak throughput", ">CPUs freed"));
	for_each(card, tier->predicted.list, tier->predicted.count) {
		char *title = card->card ? escape(card->card->title, style.utf8) : NULL;

		if (title)
			table_add(table, CELLS(title, describe_benefit_range(card).text,
					       format_cpus(card->cpus_freed).text));
		free(title);
	}
	table_print_and_free(table, out);
	fputc('\n', out);
}

static void add_host(struct libscols_table *table, const struct fleet_host *host,
		     struct style style)
{
	char **cells = fleet_cells(host, style);

	table_add(table, (const char *const *)cells);
	fleet_cells_free(cells);
}

/* A short table takes the same number of hosts from each tier. Returns how many it shows. */
static size_t print_hosts(FILE *out, const struct fleet *fleet, struct style style)
{
	char **headings = fleet_cells(NULL, style);
	struct libscols_table *table = table_new((const char *const *)headings);
	size_t shown = 0, each = style.verbose || fleet->count <= SHORT_TABLE_ROWS ?
					 fleet->count :
					 MAX(SHORT_TABLE_ROWS / fleet->nr_tiers, 1);

	for_each(tier, fleet->tiers, fleet->nr_tiers)
		for (size_t i = 0; i < MIN(tier->nr_hosts, each); i++, shown++)
			add_host(table, &tier->hosts[i], style);
	fleet_cells_free(headings);
	table_print_and_free(table, out);
	fputc('\n', out);
	return shown;
}

static void print_changes(FILE *out, const struct fleet *fleet, struct style style)
{
	size_t shown = 0;

	for_each(host, fleet->hosts, fleet->count)
		if (host->changes && (style.verbose || shown++ < SHORT_CHANGES))
			print_paragraph(out, "  - ",
					format_text("%.300s: %s", host->file, host->changes).text,
					style);
}

static void print_footnotes(FILE *out, const struct fleet *fleet, size_t shown, struct style style)
{
	char note[400] = "";

	for_each(warning, fleet->warnings, fleet->nr_warnings)
		if (style.verbose || !(warning->flags & MINOR))
			print_paragraph(out, "  - ",
					format_text("%zu host%s: %s", warning->nr_hosts,
						    warning->nr_hosts == 1 ? "" : "s",
						    warning->summary)
						.text,
					style);
	print_changes(out, fleet, style);
	APPEND(note, "The bound is the gain in peak throughput from %s.",
	       what_if_has_nic(fleet->what_if) ? "the NIC that you described" : "an ideal NIC");
	if (shown < fleet->count)
		APPEND(note,
		       " These %zu hosts have the highest in their tiers; --verbose lists all %zu.",
		       shown, fleet->count);
	APPEND(note, " 'laws report FILE' explains one host.");
	print_paragraph(out, "", note, style);
}

void text_fleet_host(FILE *out, const struct report *r, const struct owner_table *table,
		     struct style style)
{
	fputc('\n', out);
	print_verdict(out,
		      format_text("%s (%s)", r->interval.end->host, r->interval.history->path).text,
		      style);
	text_table(out, table, MAX_OWNER_ROWS, style);
	if (r->predicted.what_if->offload)
		print_explanation(out, &r->predicted, style);
}

void text_fleet(FILE *out, const struct fleet *fleet, const struct spool *hosts, struct style style)
{
	for_each(tier, fleet->tiers, fleet->nr_tiers) {
		print_tier(out, tier, style);
		if (style.verbose)
			print_cards(out, tier, style);
	}
	print_verdict(out, fleet->total.message, style);
	fputc('\n', out);
	print_footnotes(out, fleet, print_hosts(out, fleet, style), style);
	for_each(tier, fleet->tiers, fleet->nr_tiers)
		for (size_t i = 0; hosts->count && i < tier->nr_hosts; i++)
			spool_copy(hosts, tier->hosts[i].number, out);
}
