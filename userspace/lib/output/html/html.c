// SPDX-License-Identifier: GPL-2.0-only
/* What each page says, and in what order. */
#include <math.h>
#include <string.h>

#include "util/format.h"
#include "util/json_document.h"
#include "output/html/page.h"
#include "output/phrases.h"
#include "output/text/text.h"

#define MAX_SERVICES 15

static void print_tile(FILE *out, const char *figure, const char *words)
{
	fputs("<div>", out);
	page_element(out, "b", NULL, figure);
	page_element(out, "span", NULL, words);
	fputs("</div>", out);
}

static void print_verdict(FILE *out, const struct report *r)
{
	struct offload_row rows[MAX_OFFLOAD_ROWS];
	char line[1024] = "";

	page_element(out, "p", "verdict", r->verdict);
	describe_host(line, sizeof(line), r);
	page_element(out, "p", "about", line);
	*line = '\0';
	describe_history(line, sizeof(line), r);
	page_element(out, "p", "about", line);
	if (r->traffic != TRAFFIC_ENOUGH)
		return;

	offload_rows(rows, r, PAGE_STYLE);
	fputs("<div class=\"tiles\">", out);
	print_tile(out, rows[r->nr_offloads - 1].ceiling,
		   r->nr_offloads == 1 ? "peak throughput, with an ideal NIC" :
					 "peak throughput, with this NIC");
	print_tile(out, format_cpus(report_offload(r)->cpus_freed).text, "CPUs freed at this load");
	print_tile(out, format_number(r->gamma).text, "γ: application time over network time");
	print_tile(out, isnan(r->sigma) ? "unknown" : format_number(r->sigma).text,
		   "σ: the CPUs' speed over the link's");
	fputs("</div>\n", out);
}

static void print_what_if(FILE *out)
{
	fputs("<section><h2>What an offload would gain</h2>\n<div class=\"pair\"><figure id=\"curve\"></figure>"
	      "<div><form id=\"sliders\"></form><p id=\"result\" aria-live=\"polite\"></p></div></div></section>\n",
	      out);
}

static void print_overhead(FILE *out, const struct report *r)
{
	struct slice slices[MAX_STATES + NR_PARTS];
	size_t count = r->breakdown.known ? part_slices(slices, r, false) :
					    overhead_slices(slices, r->interval);
	char line[200] = "";

	fputs("<div><h2>Where the network time goes</h2>\n<table class=\"bars\">", out);
	for (size_t i = 0; i < count && slices[i].share >= 0.001; i++) {
		fputs("<tr>", out);
		page_element(out, "td", NULL, slices[i].name);
		page_element(out, "td", "figure", format_percent(slices[i].share).text);
		fprintf(out, "<td><i style=\"width:%.1f%%\"></i></td></tr>\n",
			100 * slices[i].share / slices[0].share);
	}
	fputs("</table>\n", out);
	append(line, sizeof(line),
	       "Each byte costs %s ns in networking and %s ns in the application.",
	       format_number(r->o).text, format_number(r->a).text);
	if (r->background_a > 0 || r->background_o > 0)
		append(line, sizeof(line),
		       " A fit leaves out %s CPUs of work that does not vary with load.",
		       format_cpus(fmax(r->background_a, 0) + fmax(r->background_o, 0)).text);
	page_element(out, "p", "note", line);
	fputs("</div>\n", out);
}

static void print_offloads(FILE *out, const struct report *r)
{
	const char *const *headings = CELLS("change", ">peak throughput", ">CPUs freed",
					    "then limited by");
	struct offload_row rows[MAX_OFFLOAD_ROWS];
	size_t count = offload_rows(rows, r, PAGE_STYLE);
	char line[200] = "";

	fputs("<div><h2>The choices</h2>\n<table>", out);
	page_row(out, headings, NULL);
	for_each(row, rows, count)
		page_row(out, headings,
			 CELLS(row->name, row->ceiling, format_cpus(row->offload->cpus_freed).text,
			       limit_words(row->offload->prediction.after)));
	fputs("</table>\n", out);
	if (isfinite(r->break_even_rate))
		append(line, sizeof(line), "A NIC that handles under %s would do harm.",
		       format_bit_rate(r->break_even_rate).text);
	page_element(out, "p", "note", line);
	fputs("</div>\n", out);
}

static void print_ranking(FILE *out, const struct report *r)
{
	const char *const *headings = CELLS("change", ">peak throughput", ">CPUs freed", "needs",
					    "rule");
	char line[1024] = "";

	fputs("<section><h2>Real changes, the free ones first</h2>\n<table>", out);
	page_row(out, headings, NULL);
	for_each(offer, r->offers, r->nr_offers) {
		struct offer_row row = offer_row(offer);

		if (offer_matters(offer, r))
			page_row(out, headings,
				 CELLS(offer->entry->words, row.ceiling, row.freed, row.needs,
				       row.rule));
	}
	fputs("</table>\n", out);
	describe_other_offers(line, sizeof(line), r);
	append(line, sizeof(line),
	       "A validated rule was checked against the real change in an emulated lab.");
	if (r->try_first)
		append(line, sizeof(line), " Free to try: %s", r->try_first);
	page_element(out, "p", "note", line);
	fputs("</section>\n", out);
}

/* The map shows the whole path to a pointer that rests on the mark. */
static const char *short_name(const struct owner *owner)
{
	const char *slash = owner->kind == OWNER_CGROUP ? strrchr(owner->name, '/') : NULL;

	return slash && slash[1] ? slash + 1 : owner->name;
}

static void print_services(FILE *out, const struct table *table, struct json_object *data)
{
	const char *const *headings = CELLS(">", view_name(table->view), ">payload", ">γ", ">σ",
					    ">gain", ">freed");
	size_t shown = 0;

	fputs("<section><h2>Who would gain</h2>\n<div class=\"pair\"><figure id=\"map\"></figure><div><table>",
	      out);
	page_row(out, headings, NULL);
	for (size_t i = 0; i < table->owners.count && shown < MAX_SERVICES; i++) {
		const struct owner *owner = table->rows[i].owner;
		struct offload_row rows[MAX_OFFLOAD_ROWS];
		const struct report *r;
		struct part part;

		part_make(&part, table->host, owner, table->what_if);
		r = &part.report;
		offload_rows(rows, r, PAGE_STYLE);
		if (r->traffic == TRAFFIC_ENOUGH) {
			page_row(out, headings,
				 CELLS(format_number((double)++shown).text, short_name(owner),
				       format_bit_rate(8 * r->bytes).text,
				       format_number(r->gamma).text, format_number(r->sigma).text,
				       rows[r->nr_offloads - 1].ceiling,
				       format_cpus(report_offload(r)->cpus_freed).text));
			page_data_add_mark(data, owner->name, r);
		}
		part_free(&part);
	}
	fputs("</table>\n", out);
	if (shown == MAX_SERVICES)
		page_element(out, "p", "note", "These are the ones with the most network time.");
	page_element(out, "p", "note", table_footnote(table->view));
	page_element(
		out, "p", "note",
		"Each is judged as if it had the CPUs, and the link's spare capacity. One with no σ is not on the map.");
	fputs("</div></div></section>\n", out);
}

static void print_small_print(FILE *out, const struct report *r)
{
	const struct snapshot *end = r->interval->end;

	if (r->warnings.count)
		fputs("<section><h2>Before you rely on this</h2>\n<ul>", out);
	for (size_t i = 0; i < r->warnings.count; i++)
		page_element(out, "li", NULL, r->warnings.list[i].message);
	fputs(r->warnings.count ? "</ul></section>\n" : "", out);

	fputs("<section><h2>The host</h2>\n<dl>", out);
	for (size_t i = 0; i < end->nr_settings; i++) {
		fputs("<div>", out);
		page_element(out, "dt", NULL, end->settings[i].name);
		page_element(out, "dd", NULL, end->settings[i].value);
		fputs("</div>", out);
	}
	fputs("</dl></section>\n", out);
}

void html_report(FILE *out, const struct report *r, const struct table *services)
{
	const struct interval *in = r->interval;
	struct json_object *data = page_data();
	char title[512] = "";

	append(title, sizeof(title), "Would an offload NIC help %s%s%s?",
	       in->owner ? in->owner->name : "", in->owner ? " on " : "", in->end->host);
	page_begin(out, title);
	print_verdict(out, r);
	if (r->traffic == TRAFFIC_ENOUGH) {
		page_data_add_model(data, report_offload(r)->ratios, r);
		if (r->nr_offers)
			print_ranking(out, r);
		print_what_if(out);
		print_services(out, services, data);
		fputs("<section class=\"pair\">", out);
		print_overhead(out, r);
		print_offloads(out, r);
		fputs("</section>\n", out);
	}
	if (in->history && in->history->count > 1) {
		page_data_add_timeline(data, in->history);
		add_flag(data, "shadeBusy", in->history->path);
		fputs("<section><h2>Over time</h2>\n<figure id=\"load\"></figure><figure id=\"ratios\"></figure></section>\n",
		      out);
	}
	print_small_print(out, r);
	page_end(out, data);
}

void html_fleet(FILE *out, const struct fleet *fleet)
{
	struct fleet_row names = fleet_row(NULL, PAGE_STYLE);
	const char *headings[FLEET_COLUMNS + 2] = { ">" };
	struct json_object *data = page_data();

	page_begin(out, "Which hosts would gain from an offload NIC?");
	page_element(out, "p", "about", "The first of these would gain most:");
	page_element(out, "p", "about", fleet->hosts[0]->interval->end->host);
	page_element(out, "p", "verdict", fleet->hosts[0]->verdict);
	for (size_t column = 0; column < FLEET_COLUMNS; column++)
		headings[column + 1] = names.cell[column];
	fputs("<table>", out);
	page_row(out, headings, NULL);
	for (size_t i = 0; i < fleet->count; i++) {
		struct fleet_row row = fleet_row(fleet->hosts[i], PAGE_STYLE);
		struct formatted rank = format_number((double)i + 1);
		const char *cells[FLEET_COLUMNS + 1] = { rank.text };

		for (size_t column = 0; column < FLEET_COLUMNS; column++)
			cells[column + 1] = row.cell[column];
		page_row(out, headings, cells);
		page_data_add_mark(data, row.cell[0], fleet->hosts[i]);
	}
	fputs("</table>\n<section class=\"pair\"><figure id=\"map\"></figure></section>\n", out);
	page_end(out, data);
}

void html_sweep(FILE *out, const struct sweep *study)
{
	struct json_object *data = page_data();

	page_begin(out, "What the LAWS model predicts");
	page_element(out, "p", "about",
		     "Nothing here is measured: the ratios are those that were given.");
	page_data_add_model(data, study->ratios, NULL);
	print_what_if(out);
	fputs("<section class=\"pair\"><figure id=\"map\"></figure><figure id=\"lag\"></figure></section>\n",
	      out);
	page_end(out, data);
}
