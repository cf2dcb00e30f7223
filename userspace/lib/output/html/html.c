// SPDX-License-Identifier: GPL-2.0-only
/* What each page says, and in what order. */
#include <math.h>
#include <string.h>

#include "output/fleet_table.h"
#include "output/html/page.h"
#include "output/output.h"
#include "output/text/report.h"

#define MAX_SERVICES 15

static void print_tile(FILE *out, const char *figure, const char *words)
{
	fputs("<div>", out);
	page_element(out, "b", NULL, figure);
	page_element(out, "span", NULL, words);
	fputs("</div>", out);
}

static void print_summary(FILE *out, const struct report *r)
{
	const struct measurements *m = &r->measured;
	const struct prediction *nic = predictions_nic(&r->predicted);

	page_element(out, "p", "verdict", r->advice.verdict);
	page_element(out, "p", "about", describe_host(m).text);
	page_element(out, "p", "about", describe_history(r->interval.history).text);
	if (m->traffic != TRAFFIC_ENOUGH)
		return;
	fputs("<div class=\"tiles\">", out);
	print_tile(out, describe_benefit_range(nic).text,
		   nic->kind == PREDICTION_IDEAL ? "peak throughput, with an ideal NIC" :
						   "peak throughput, with this NIC");
	print_tile(out, format_cpus(nic->cpus_freed).text, "CPUs freed at this load");
	print_tile(out, format_number(m->gamma).text, "γ: application time ÷ network overhead");
	print_tile(out, isnan(m->sigma) ? "unknown" : format_number(m->sigma).text,
		   "σ: the CPUs' speed ÷ the link's speed");
	fputs("</div>\n", out);
}

static void print_what_if(FILE *out)
{
	fputs("<section><h2>What an offload would gain</h2>\n<div class=\"pair\"><figure id=\"curve\"></figure>"
	      "<div><form id=\"sliders\"></form><p id=\"result\" aria-live=\"polite\"></p></div></div></section>\n",
	      out);
}

static void print_overhead(FILE *out, const struct measurements *m)
{
	struct slice slices[MAX_STATES + NR_PARTS];
	size_t count = m->breakdown.known ? slices_by_part(slices, m, false) :
					    slices_by_state(slices, m->interval);
	char line[200] = "";

	fputs("<div><h2>Where the network overhead goes</h2>\n<table class=\"bars\">", out);
	for (size_t i = 0; i < count && slices[i].share >= 0.001; i++) {
		fputs("<tr>", out);
		page_element(out, "td", NULL, slices[i].name);
		page_element(out, "td", "figure", format_percent(slices[i].share).text);
		fprintf(out, "<td><i style=\"width:%.1f%%\"></i></td></tr>\n",
			100 * slices[i].share / slices[0].share);
	}
	fputs("</table>\n", out);
	APPEND(line, "Each byte costs %s ns of network overhead and %s ns of application time.",
	       format_number(m->o).text, format_number(m->a).text);
	if (m->background_a > 0 || m->background_o > 0)
		APPEND(line,
		       " That leaves out an estimated %s CPUs of background work, which does not grow with traffic.",
		       format_cpus(fmax(m->background_a, 0) + fmax(m->background_o, 0)).text);
	page_element(out, "p", "note", line);
	fputs("</div>\n", out);
}

static void print_predictions_table(FILE *out, const struct predictions *p, bool ranked)
{
	fputs("<table>", out);
	page_row(out, prediction_headings(ranked), NULL);
	for_each(change, p->list, p->count) {
		struct prediction_row row = prediction_row(change, p, PAGE_STYLE);

		if (prediction_is_listed(change, p, ranked))
			page_row(out, prediction_headings(ranked),
				 CELLS(row.name, row.benefit.text, row.freed, row.last));
	}
	fputs("</table>\n", out);
}

static void print_nics(FILE *out, const struct predictions *p)
{
	fputs("<div><h2>The upper bound, and your own assumptions</h2>\n", out);
	print_predictions_table(out, p, false);
	page_element(out, "p", "note",
		     isfinite(p->break_even_rate) ?
			     format_text("A NIC slower than %s would lower peak throughput.",
					 format_bit_rate(p->break_even_rate).text)
				     .text :
			     "");
	fputs("</div>\n", out);
}

static void print_ranking(FILE *out, const struct report *r)
{
	fputs("<section><h2>Changes you could make, the free ones first</h2>\n", out);
	print_predictions_table(out, &r->predicted, true);
	if (r->advice.try_first)
		page_element(out, "p", "note",
			     format_text("Free to try: %s", r->advice.try_first).text);
	for (size_t i = 0; i < NR_RANKING_NOTES; i++)
		page_element(out, "p", "note", describe_ranking_note(&r->predicted, i).text);
	fputs("</section>\n", out);
}

/* The last part of a cgroup's path. The map shows the whole path in a tooltip. */
static const char *short_name(const struct owner *owner)
{
	const char *slash = owner->kind == OWNER_CGROUP ? strrchr(owner->name, '/') : NULL;

	return slash && slash[1] ? slash + 1 : owner->name;
}

static void print_services(FILE *out, const struct owner_table *table, struct json_object *data)
{
	const char *const *headings = CELLS(">", view_name(table->view), ">payload", ">γ", ">σ",
					    ">benefit", ">CPUs freed");
	size_t shown = 0;

	fputs("<section><h2>Who would gain</h2>\n<div class=\"pair\"><figure id=\"map\"></figure><div><table>",
	      out);
	page_row(out, headings, NULL);
	for (size_t i = 0; i < table->owners.count && shown < MAX_SERVICES; i++) {
		const struct owner *owner = table->rows[i].owner;
		struct report r;
		const struct measurements *m = &r.measured;

		report_make_for_owner(&r, table->host, owner, false);
		if (m->traffic == TRAFFIC_ENOUGH) {
			const struct prediction *nic = predictions_nic(&r.predicted);

			page_row(out, headings,
				 CELLS(format_number((double)++shown).text, short_name(owner),
				       format_bit_rate(8 * m->bytes).text,
				       format_number(m->gamma).text, format_number(m->sigma).text,
				       describe_benefit_range(nic).text,
				       format_cpus(nic->cpus_freed).text));
			page_data_add_mark(data, owner->name, m->gamma, m->sigma);
		}
		report_free(&r);
	}
	fputs("</table>\n", out);
	if (shown == MAX_SERVICES)
		page_element(out, "p", "note",
			     "Only those with the most network overhead are shown.");
	page_element(out, "p", "note", table_footnote(table->view));
	page_element(
		out, "p", "note",
		"The benefit is the gain in peak throughput if that row could use all its CPUs and the link's spare capacity. A row whose σ is unknown is left off the chart.");
	fputs("</div></div></section>\n", out);
}

static void print_warnings_and_settings(FILE *out, const struct report *r)
{
	const struct snapshot *end = r->interval.end;

	if (r->advice.warnings.count)
		fputs("<section><h2>Before you rely on this</h2>\n<ul>", out);
	for (size_t i = 0; i < r->advice.warnings.count; i++)
		page_element(out, "li", NULL, r->advice.warnings.list[i].message);
	fputs(r->advice.warnings.count ? "</ul></section>\n" : "", out);

	fputs("<section><h2>The host</h2>\n<dl>", out);
	for (size_t i = 0; i < end->nr_settings; i++) {
		fputs("<div>", out);
		page_element(out, "dt", NULL, end->settings[i].name);
		page_element(out, "dd", NULL, end->settings[i].value);
		fputs("</div>", out);
	}
	fputs("</dl></section>\n", out);
}

void html_report(FILE *out, const struct report *r, const struct owner_table *services)
{
	const struct interval *in = &r->interval;
	struct json_object *data = page_data();

	page_begin(out, format_text("Would an offload NIC help %s%s%s?",
				    in->owner ? in->owner->name : "", in->owner ? " on " : "",
				    in->end->host)
				.text);
	print_summary(out, r);
	if (r->measured.traffic == TRAFFIC_ENOUGH) {
		page_data_add_model(data, predictions_nic(&r->predicted)->ratios, &r->measured);
		if (predictions_find(&r->predicted, PREDICTION_RULE))
			print_ranking(out, r);
		print_what_if(out);
		print_services(out, services, data);
		fputs("<section class=\"pair\">", out);
		print_overhead(out, &r->measured);
		print_nics(out, &r->predicted);
		fputs("</section>\n", out);
	}
	if (in->history && in->history->count > 1) {
		page_data_add_timeline(data, in->history);
		add_flag(data, "shadeBusy", in->history->path);
		fputs("<section><h2>Over time</h2>\n<figure id=\"load\"></figure><figure id=\"ratios\"></figure></section>\n",
		      out);
	}
	print_warnings_and_settings(out, r);
	page_end(out, data);
}

void html_fleet(FILE *out, const struct fleet *fleet)
{
	const char *headings[MAX_FLEET_COLUMNS + 2] = { ">" }, *row[MAX_FLEET_COLUMNS + 2] = {};
	char **names = fleet_cells(NULL, PAGE_STYLE);
	struct json_object *data = page_data();

	page_begin(out, "Which hosts would gain from an offload NIC?");
	for_each(tier, fleet->tiers, fleet->nr_tiers) {
		page_element(out, "h2", NULL, tier->name);
		page_element(out, "p", "verdict", tier->message);
	}
	page_element(out, "p", "verdict", fleet->total.message);
	memcpy(headings + 1, names, MAX_FLEET_COLUMNS * sizeof(*names));
	fputs("<table>", out);
	page_row(out, headings, NULL);
	for (size_t i = 0; i < fleet->count; i++) {
		const struct fleet_host *host = &fleet->hosts[i];
		struct formatted rank = format_number((double)i + 1);
		char **cells = fleet_cells(host, PAGE_STYLE);

		row[0] = rank.text;
		memcpy(row + 1, cells, MAX_FLEET_COLUMNS * sizeof(*cells));
		page_row(out, headings, row);
		page_data_add_mark(data, host->name, host->gamma, host->sigma);
		fleet_cells_free(cells);
	}
	fleet_cells_free(names);
	fputs("</table>\n<section class=\"pair\"><figure id=\"map\"></figure></section>\n", out);
	page_end(out, data);
}

void html_sweep(FILE *out, const struct sweep *sweep)
{
	struct json_object *data = page_data();

	page_begin(out, "What the LAWS model predicts");
	page_element(
		out, "p", "about",
		"Nothing on this page is measured. The ratios are the ones given on the command line.");
	page_data_add_model(data, sweep->ratios, NULL);
	print_what_if(out);
	fputs("<section class=\"pair\"><figure id=\"map\"></figure><figure id=\"lag\"></figure></section>\n",
	      out);
	page_end(out, data);
}
