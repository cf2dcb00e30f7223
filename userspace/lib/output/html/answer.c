// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "offloads/catalogue.h"
#include "offloads/ranking.h"
#include "output/html/answer.h"
#include "output/html/page.h"
#include "output/phrases.h"
#include "output/text/text.h"
#include "util/escape.h"

struct formatted page_amount(double value)
{
	struct formatted amount = {};
	char digits[28] = "";

	if (!isfinite(value))
		return amount;
	APPEND(digits, "%.0f", fabs(round(value)));
	APPEND(amount.text, "%s", round(value) < 0 ? "−" : "");
	for (const char *digit = digits; *digit; digit++)
		APPEND(amount.text, "%s%c", digit > digits && strlen(digit) % 3 == 0 ? "," : "",
		       *digit);
	return amount;
}

struct sentence page_amounts(struct range range)
{
	struct formatted low = page_amount(range.low), high = page_amount(range.high);

	return strcmp(low.text, high.text) ? format_text("%s to %s", low.text, high.text) :
					     format_text("%s", low.text);
}

struct sentence page_after_free(const struct tier_size *t)
{
	return page_amounts(t->after_free < t->needed ?
				    (struct range){ t->after_free, t->after_free_at_most } :
				    (struct range){ NAN, NAN });
}

void page_figure(FILE *out, const char *tag, const char *key, const char *text)
{
	fprintf(out, key ? "<%s data-show=\"%s\">" : "<%s>", tag, key);
	print_markup_text(out, text);
	fprintf(out, "</%s>", tag);
}

void page_tile(FILE *out, const char *key, const char *figure, const char *words)
{
	fputs(*figure ? "<div class=\"tile\">" : "<div class=\"tile\" hidden>", out);
	page_figure(out, "b", key, figure);
	page_element(out, "span", NULL, words);
	fputs("</div>", out);
}

struct sentence page_headline(const struct decision *d)
{
	return format_text("%s%s%s", purchase_words(d->purchase), d->card ? ": " : "",
			   d->card ? d->card->card->title : "");
}

void page_advice(FILE *out, const struct decision *d, const struct predictions *p)
{
	if (d->free)
		page_element(out, "p", NULL, d->about_free);
	for_each(step, p->list, p->count)
		if (d->free && step->kind == PREDICTION_FREE_STEP && *step->effect.command)
			page_element(out, "pre", NULL, step->effect.command);
	page_figure(out, "p", "reason", d->about_card);
	if (*d->about_option)
		page_element(out, "p", NULL, d->about_option);
}

static double hundredths(double share)
{
	return share < 0 ? 0 : 100 * share;
}

static struct sentence describe_break_even(const struct decision *d, const struct what_if *what_if)
{
	double percent = hundredths(d->break_even_cost_share);

	if (!d->card)
		return (struct sentence){};
	if (what_if->server_cost)
		return format_text("%s", page_amount(percent / 100 * what_if->server_cost).text);
	return format_text("%s%% of a server", page_amount(percent).text);
}

void page_saving_tiles(FILE *out, const struct decision *d, const struct what_if *what_if)
{
	struct range free = d->free ? d->free->benefit : (struct range){ NAN, NAN };

	/* A change that only frees CPUs, behind a full link, saves no servers. */
	if (free.high >= MIN_SHOWN_GAIN)
		page_tile(out, NULL,
			  page_amounts((struct range){ hundredths(1 - 1 / (1 + free.low)),
						       hundredths(1 - 1 / (1 + free.high)) })
				  .text,
			  "of every 100 servers saved by the free changes");
	page_tile(out, "savedShare",
		  page_amounts((struct range){ hundredths(d->servers_saved_share.low),
					       hundredths(d->servers_saved_share.high) })
			  .text,
		  d->free ? "of every 100 that are left saved by the card" :
			    "of every 100 servers saved by the card");
	page_tile(out, "breakEven", describe_break_even(d, what_if).text,
		  "the break-even price of a card, at the low estimate");
}

/* An input that has no @example for when it is empty must be filled in. */
static void print_input(FILE *out, const char *id, const char *words, const char *example,
			double value)
{
	fprintf(out,
		"<input id=\"%s\" aria-label=\"%s\" placeholder=\"%s\" inputmode=\"decimal\" autocomplete=\"off\" maxlength=\"63\" readonly%s",
		id, words, example, *example ? "" : " required");
	if (value > 0)
		fprintf(out, " value=\"%.15g\"", value);
	fputc('>', out);
}

static void print_field(FILE *out, const char *id, const char *words, const char *example,
			double value)
{
	fprintf(out, "<label><span>%s</span>", words);
	print_input(out, id, words, example, value);
	fputs("</label>\n", out);
}

void page_servers_input(FILE *out, size_t tier, double servers)
{
	print_input(out, format_text("servers-%zu", tier).text, "Servers in this tier", "",
		    servers);
}

void page_prices(FILE *out, const struct what_if *what_if, bool with_servers)
{
	fputs("<h2>Your servers and prices</h2>\n<form id=\"prices\">", out);
	if (with_servers)
		print_field(out, "servers-0", "Servers like this one", "not given",
			    (double)what_if->servers);
	print_field(out, "target-load", "Target load, in percent", "as measured",
		    100 * what_if->target_load);
	print_field(out, "server-cost", "Cost of a server", "not given", what_if->server_cost);
	print_field(out, "card-price", "Price of a card", "not given", what_if->card_price);
	fputs("</form>\n<p id=\"problem\" role=\"alert\"></p>\n", out);
	page_element(
		out, "p", "note",
		format_text(
			"The net saving is the cost of the servers that the cards save, less the price of a card for each server that is left. It needs the number of servers and their cost. A card with no price is assumed to cost %s of a server. Use one currency.",
			format_percent(ASSUMED_COST_SHARE).text)
			.text);
}

void page_server_tiles(FILE *out, const struct tier_size *t)
{
	fputs("<div class=\"tiles\">", out);
	page_tile(out, "needed", page_amount(t->needed).text,
		  "servers needed at the target load, with no change");
	page_tile(out, "afterFree", page_after_free(t).text,
		  "servers needed after the free changes");
	page_tile(out, "withCard", page_amounts(t->with_card).text, "servers needed with cards");
	fputs("</div>\n", out);
}

static bool is_in_plan(const struct prediction *change, const struct decision *d,
		       const struct predictions *p)
{
	if (change->kind == PREDICTION_CARD)
		return !isnan(change->likely.benefit);
	if (change->kind == PREDICTION_FREE)
		return d->free && change - p->list >= 2 && change[-2].kind == PREDICTION_FREE_STEP;
	return is_free_change(change, d);
}

/* Says what a card's prediction leaves out, so that a small figure is not taken for all that it can do. */
static void add_omissions(struct prediction_row *row, const struct prediction *card)
{
	for (size_t i = 0; catalogue[i].name; i++) {
		if (card->unknown >> i & 1)
			APPEND(row->last, "; %s is unknown", catalogue[i].title);
		else if (card->not_allowed >> i & 1 && !(card->credited >> i & 1))
			APPEND(row->last, "; %s is not counted", catalogue[i].title);
	}
	if (card->unknown && !card->credited) {
		row->benefit = (struct formatted){ "unknown" };
		*row->freed = '\0';
	}
}

void page_plan(FILE *out, const struct decision *d, const struct predictions *p)
{
	const char *const *headings = prediction_headings(true);

	if (!FIND(change, p->list, p->count, is_in_plan(change, d, p)))
		return;
	page_table_begin(out, headings);
	for_each(change, p->list, p->count) {
		struct prediction_row row;

		if (!is_in_plan(change, d, p))
			continue;
		row = prediction_row(change, p, PAGE_STYLE);
		add_omissions(&row, change);
		page_row(out, headings, CELLS(row.name, row.benefit.text, row.freed, row.last));
	}
	page_table_end(out);
	for_each(change, p->list, p->count)
		if (is_free_change(change, d))
			page_remedy(out, change);
}

void page_remedy(FILE *out, const struct prediction *change)
{
	struct instruction lines[NR_INSTRUCTIONS];

	describe_remedy(lines, change);
	fprintf(out, "<details class=\"remedy\"%s>",
		change->kind == PREDICTION_FREE_STEP ? " open" : "");
	page_element(out, "summary", NULL, format_text("How to use %s", change->rule->title).text);
	for_each(line, lines, NR_INSTRUCTIONS) {
		page_element(out, "strong", NULL, line->heading);
		page_element(out, "p", NULL, line->words.text);
		if (*line->command)
			page_element(out, "pre", NULL, line->command);
	}
	fputs("</details>\n", out);
}
