// SPDX-License-Identifier: GPL-2.0-only
/* The page for a fleet: the total, a row for each tier, the prices, and then each tier's evidence. */
#include <math.h>

#include "output/fleet_table.h"
#include "output/html/answer.h"
#include "output/html/page.h"
#include "output/output.h"
#include "output/text/text.h"

#define MAX_OPEN_HOSTS 30 /* in a larger fleet, the lists of hosts start closed */

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static struct sentence describe_total(const struct fleet *fleet)
{
	size_t paying = 0, undecided = fleet->total.nr_undecided;
	bool marginal = false;

	for_each(tier, fleet->tiers, fleet->nr_tiers) {
		paying += tier->decision.purchase >= PURCHASE_TRIAL;
		marginal |= tier->decision.purchase == PURCHASE_MARGINAL;
	}
	if (paying)
		return format_text("A card should pay in %zu of %zu tier%s", paying,
				   fleet->nr_tiers, plural(fleet->nr_tiers));
	return format_text("%s", marginal		      ? "A card is marginal at best" :
				 undecided == fleet->nr_tiers ? "Undecided" :
				 undecided ? "Do not buy for the tiers that could be judged" :
					     "Do not buy");
}

static void print_total(FILE *out, const struct fleet *fleet)
{
	const struct fleet_total *t = &fleet->total;
	const struct range none = { NAN, NAN };
	bool has_cards = t->cards.high > 0;

	fputs("<div id=\"total\"><section class=\"answer\" aria-live=\"polite\">", out);
	page_figure(out, "h2", "summary", describe_total(fleet).text);
	if (FIND(tier, fleet->tiers, fleet->nr_tiers, tier->decision.free))
		page_element(out, "p", NULL,
			     "Make the free changes first. Each tier's section below lists them.");
	page_element(
		out, "p", "note",
		"The totals count a card for every tier that is marginal or better, and none for a tier that is undecided.");
	fputs("</section>\n<div class=\"tiles\">", out);
	page_tile(out, "servers", page_amount(t->servers).text, "servers today");
	page_tile(out, "cards", page_amounts(has_cards ? t->cards : none).text, "cards to buy");
	page_tile(out, "netSaving", page_amounts(has_cards ? t->net_saving : none).text,
		  "net saving, after paying for the cards");
	fputs("</div>\n", out);
	page_server_tiles(out,
			  &(struct tier_size){ .needed = t->needed,
					       .after_free = t->after_free,
					       .after_free_at_most = t->after_free_at_most,
					       .with_card = has_cards ? t->with_cards : none });
	fputs("</div>\n", out);
}

static void print_tier_row(FILE *out, const struct tier *tier, size_t number)
{
	const struct tier_size *t = &tier->decision.tier;

	fprintf(out, "<tr data-tier=\"%zu\" data-purchase=\"%s\">", number,
		purchase_name(tier->decision.purchase));
	page_element(out, "td", "name", tier->name);
	page_figure(out, "td", "headline", page_headline(&tier->decision).text);
	fputs("<td>", out);
	page_servers_input(out, number, t->servers);
	fputs("</td>", out);
	page_figure(out, "td", "needed", page_amount(t->needed).text);
	page_figure(out, "td", "afterFree", page_after_free(t).text);
	page_figure(out, "td", "withCard", page_amounts(t->with_card).text);
	page_figure(out, "td", "netSaving", page_amounts(t->net_saving).text);
	fputs("</tr>\n", out);
}

static void print_tier_table(FILE *out, const struct fleet *fleet)
{
	fputs("<div id=\"tiers\">", out);
	page_table_begin(out, CELLS("tier", "decision", ">servers today", ">needed",
				    ">after the free changes", ">with cards", ">net saving"));
	for (size_t i = 0; i < fleet->nr_tiers; i++)
		print_tier_row(out, &fleet->tiers[i], i);
	page_table_end(out);
	fputs("</div>\n", out);
}

static void print_hosts(FILE *out, const struct tier *tier, bool open)
{
	struct style style = { .utf8 = true, .verbose = true };
	char **headings = fleet_cells(NULL, style);

	fprintf(out,
		"<details%s><summary>%zu recorded host%s, at the prices that this page started with</summary>\n",
		open ? " open" : "", tier->nr_hosts, plural(tier->nr_hosts));
	page_table_begin(out, (const char *const *)headings);
	for_each(host, tier->hosts, tier->nr_hosts) {
		char **cells = fleet_cells(host, style);

		page_row(out, (const char *const *)headings, (const char *const *)cells);
		fleet_cells_free(cells);
	}
	page_table_end(out);
	fputs("</details>\n", out);
	fleet_cells_free(headings);
}

static void print_tier(FILE *out, const struct fleet *fleet, size_t number)
{
	const struct tier *tier = &fleet->tiers[number];
	const struct decision *d = &tier->decision;

	fprintf(out,
		"<div class=\"tier\" data-tier=\"%zu\" data-purchase=\"%s\"><section class=\"answer\"><h2>",
		number, purchase_name(d->purchase));
	page_figure(out, "bdi", NULL, tier->name);
	fputs(": ", out);
	page_figure(out, "span", "purchase", purchase_words(d->purchase));
	fputs("</h2>\n", out);
	page_advice(out, d, &tier->predicted);
	page_element(out, "p", "note", tier->about_hosts);
	page_element(out, "p", "note", tier->notes);
	fputs("</section>\n<div class=\"tiles\">", out);
	page_saving_tiles(out, d, fleet->what_if);
	fputs("</div>\n", out);
	page_plan(out, d, &tier->predicted);
	print_hosts(out, tier, fleet->count <= MAX_OPEN_HOSTS);
	fputs("</div>\n", out);
}

static void print_warning_counts(FILE *out, const struct fleet *fleet)
{
	if (!fleet->nr_warnings)
		return;
	fputs("<section><h2>Warnings</h2>\n<ul>", out);
	for_each(w, fleet->warnings, fleet->nr_warnings)
		page_element(
			out, "li", w->flags & MINOR ? "note" : NULL,
			format_text("%zu host%s: %s", w->nr_hosts, plural(w->nr_hosts), w->summary)
				.text);
	for_each(host, fleet->hosts, fleet->count)
		if (host->changes)
			page_element(out, "li", "note",
				     format_text("%.300s: %s", host->file, host->changes).text);
	fputs("</ul></section>\n", out);
}

void html_fleet(FILE *out, const struct fleet *fleet)
{
	struct json_object *data = page_data();
	struct sentence about = format_text("%zu recording%s in %zu tier%s.", fleet->count,
					    plural(fleet->count), fleet->nr_tiers,
					    plural(fleet->nr_tiers));

	if (fleet->nr_skipped)
		APPEND(about.text, " Another %zu could not be used.", fleet->nr_skipped);
	page_begin(out, "Which servers should get an offload NIC?");
	page_element(out, "p", "about", about.text);
	print_total(out, fleet);
	print_tier_table(out, fleet);
	page_prices(out, fleet->what_if, false);
	for (size_t i = 0; i < fleet->nr_tiers; i++) {
		print_tier(out, fleet, i);
		page_data_add_tier(data, &fleet->tiers[i]);
	}
	print_warning_counts(out, fleet);

	fputs("<section><h2>The upper bound, from the LAWS model</h2>\n", out);
	page_element(
		out, "p", "note",
		format_text(
			"In the lists of hosts, γ is application time ÷ network overhead, and σ is the CPUs' speed ÷ the link's speed. The bound is the gain in peak throughput from %s.",
			what_if_has_nic(fleet->what_if) ? "the NIC that you described" :
							  "an ideal NIC, which nobody sells")
			.text);
	fputs("<div class=\"pair\"><figure id=\"map\"></figure></div></section>\n", out);
	for_each(host, fleet->hosts, fleet->count)
		page_data_add_mark(data, format_text("%s (%s)", host->name, host->tier).text,
				   host->gamma, host->sigma);
	page_end(out, data);
}
