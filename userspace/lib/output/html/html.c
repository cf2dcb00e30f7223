// SPDX-License-Identifier: GPL-2.0-only
/* What the pages for one host and for the model say, and in what order. */
#include <math.h>
#include <string.h>

#include "output/history_phrases.h"
#include "output/html/answer.h"
#include "output/html/page.h"
#include "output/output.h"
#include "output/text/report.h"

#define MAX_SERVICES 15

static void print_answer(FILE *out, const struct report *r, struct json_object *data)
{
	const struct decision *d = &r->advice.decision;
	const struct what_if *what_if = r->predicted.what_if;
	const struct warnings *w = &r->advice.warnings;

	fprintf(out,
		"<div data-tier=\"0\" data-purchase=\"%s\"><section class=\"answer\" aria-live=\"polite\">",
		purchase_name(d->purchase));
	fputs(d->free ? "<h2>Make the free changes. " : "<h2>", out);
	page_figure(out, "span", "purchase", purchase_words(d->purchase));
	fputs("</h2>\n", out);
	page_advice(out, d, &r->predicted);
	if (*r->advice.notes)
		page_element(out, "p", NULL, r->advice.notes);
	if (FIND(warning, w->list, w->count, !(warning->flags & MINOR)))
		fputs("<p class=\"note\">Read the warnings below before you rely on this.</p>",
		      out);
	fputs("</section>\n<div class=\"tiles\">", out);
	page_saving_tiles(out, d, what_if);
	page_tile(out, "netSaving", page_amounts(d->tier.net_saving).text,
		  "net saving, after paying for the cards");
	fputs("</div>\n", out);
	if (d->free || d->best || !isnan(d->tier.needed)) {
		page_prices(out, what_if, true);
		page_server_tiles(out, &d->tier);
		page_data_add_decision(data, r);
	} else if (d->purchase == PURCHASE_NO) {
		page_element(out, "p", "note", "No price would change this decision.");
	}
	fputs("</div>\n", out);
}

static void print_plan(FILE *out, const struct report *r)
{
	const struct predictions *p = &r->predicted;

	if (!r->advice.decision.free && !predictions_find(p, PREDICTION_CARD))
		return;
	fputs("<section><h2>What each step would gain</h2>\n", out);
	page_plan(out, &r->advice.decision, p);
	page_element(
		out, "p", "note",
		format_text(
			"Each card is an alternative to the others, and is judged on the work that the free changes leave. So is each row that starts with 'or', which is free but is not counted. A change that weakens security, or needs changed applications or peers, counts only with --allow. The ranges run from the low to the high estimate.%s",
			isnan(r->measured.sigma) ?
				" The link's speed is unknown, so they assume that the CPUs are the limit." :
				"")
			.text);
	fputs("</section>\n", out);
}

static void print_cost(FILE *out, const char *const *headings, const char *name, double cpus,
		       double ns_per_byte, const struct measurements *m)
{
	page_row(out, headings,
		 CELLS(name, format_cpus(cpus).text, format_number(ns_per_byte).text,
		       microseconds_each(cpus, measured_socket_calls(m)).text,
		       microseconds_each(cpus, measured_packets(m)).text,
		       microseconds_each(cpus, measured_connections(m)).text));
}

static void print_costs(FILE *out, const struct measurements *m)
{
	const char *const *headings = CELLS("", ">CPUs", ">ns per byte", ">µs per call",
					    ">µs per packet", ">µs per connection");

	fputs("<section><h2>What the traffic costs today</h2>\n", out);
	page_table_begin(out, headings);
	print_cost(out, headings, "application time", m->a_cpus, m->a, m);
	print_cost(out, headings, "network overhead", m->o_cpus, m->o, m);
	page_table_end(out);
	page_element(
		out, "p", "note",
		format_text(
			"Each second: %s of payload, %s socket calls, %s packets and %s new connections. A dash means unknown, or none.",
			format_bytes(m->bytes).text, format_count(measured_socket_calls(m)).text,
			format_count(measured_packets(m)).text,
			format_count(measured_connections(m)).text)
			.text);
	if (m->background_a > 0)
		page_element(
			out, "p", "note",
			format_text(
				"That leaves out an estimated %s CPUs of background work, which does not grow with traffic.",
				format_cpus(m->background_a).text)
				.text);
	fputs("</section>\n", out);
}

static void print_peers(FILE *out, const struct peers *peers)
{
	const char *const *headings = CELLS("traffic", ">share");
	const struct slice shares[] = {
		{ "with nearby peers", peers->nearby },
		{ "that could move to RDMA as it is", peers->rdma_ready },
		{ "that uses TLS", peers->tls },
		{ "that the kernel encrypts (kTLS)", peers->ktls_tx },
		{ "that the NIC already encrypts", peers->ktls_hw_tx },
		{ "that waits for the peer", peers->peer_limited },
		{ "that packet loss holds back", peers->loss_limited },
	};

	fputs("<div><h2>The peers</h2>\n", out);
	if (FIND(s, shares, ARRAY_SIZE(shares), !isnan(s->share))) {
		page_table_begin(out, headings);
		for_each(s, shares, ARRAY_SIZE(shares))
			page_row(out, headings,
				 CELLS(s->name, isnan(s->share) ? "unknown" :
								  format_percent(s->share).text));
		page_table_end(out);
	} else {
		page_element(out, "p", "note", "This measurement says nothing about the peers.");
	}
	if (peers->protocol)
		page_element(out, "p", "note",
			     format_text("The main protocol is %s.", peers->protocol).text);
	fputs("</div>\n", out);
}

static void print_bound(FILE *out, const struct report *r)
{
	const struct measurements *m = &r->measured;
	const struct prediction *nic = predictions_nic(&r->predicted);

	fputs("<section><h2>The upper bound, from the LAWS model</h2>\n", out);
	page_element(
		out, "p", "note",
		"An ideal NIC takes over all the network overhead. Nobody sells one, so this is a limit and not a recommendation. A card can exceed it only by taking work from the application too, as TLS offload does.");
	fputs("<div class=\"tiles\">", out);
	page_tile(out, NULL, describe_benefit_range(nic).text,
		  nic->kind == PREDICTION_IDEAL ?
			  "peak throughput, with an ideal NIC" :
			  "peak throughput, with the NIC that you described");
	page_tile(out, NULL, format_cpus(nic->cpus_freed).text, "CPUs freed at this load");
	page_tile(out, NULL, format_number(m->gamma).text,
		  "γ: application time ÷ network overhead");
	page_tile(out, NULL, isnan(m->sigma) ? "unknown" : format_number(m->sigma).text,
		  "σ: the CPUs' speed ÷ the link's speed");
	fputs("</div>", out);
	page_element(out, "p", "note", describe_margins(r, PAGE_STYLE).text);
	fputs("</section>\n", out);
}

static void print_what_if(FILE *out)
{
	fputs("<section class=\"scripted\"><h2>What an imagined NIC would gain</h2>\n<div class=\"pair\"><figure id=\"curve\"></figure>"
	      "<div><form id=\"sliders\"></form><p id=\"result\" aria-live=\"polite\"></p></div></div></section>\n",
	      out);
}

static void print_overhead(FILE *out, const struct measurements *m)
{
	struct slice slices[MAX_STATES + NR_PARTS];
	size_t count = m->breakdown.known ? slices_by_part(slices, m, false) :
					    slices_by_state(slices, m->interval);

	fputs("<div><h2>Where the network overhead goes</h2>\n<table class=\"bars\">", out);
	for (size_t i = 0; i < count && slices[i].share >= 0.001; i++) {
		fputs("<tr>", out);
		page_element(out, "td", NULL, slices[i].name);
		page_element(out, "td", "figure", format_percent(slices[i].share).text);
		fprintf(out, "<td><i style=\"width:%.1f%%\"></i></td></tr>\n",
			100 * slices[i].share / slices[0].share);
	}
	fputs("</table></div>\n", out);
}

static void print_predictions_table(FILE *out, const struct predictions *p, bool ranked)
{
	page_table_begin(out, prediction_headings(ranked));
	for_each(change, p->list, p->count) {
		struct prediction_row row = prediction_row(change, p, PAGE_STYLE);

		if (prediction_is_listed(change, p, ranked))
			page_row(out, prediction_headings(ranked),
				 CELLS(row.name, row.benefit.text, row.freed, row.last));
	}
	page_table_end(out);
}

static void print_nics(FILE *out, const struct predictions *p)
{
	fputs("<section>", out);
	print_predictions_table(out, p, false);
	page_element(out, "p", "note",
		     isfinite(p->break_even_rate) ?
			     format_text("A NIC slower than %s would lower peak throughput.",
					 format_bit_rate(p->break_even_rate).text)
				     .text :
			     "");
	fputs("</section>\n", out);
}

static void print_ranking(FILE *out, const struct report *r)
{
	const struct predictions *p = &r->predicted;

	fputs("<section><h2>Every change by itself</h2>\n", out);
	page_element(
		out, "p", "note",
		"These include changes that you may be unable to deploy. Their gains overlap, so do not add them up.");
	print_predictions_table(out, p, true);
	for (size_t i = 0; i < NR_RANKING_NOTES; i++)
		page_element(out, "p", "note", describe_ranking_note(p, i).text);
	for_each(change, p->list, p->count)
		if (prediction_is_listed(change, p, true) &&
		    !FIND(x, p->list, p->count,
			  x->rule == change->rule && is_free_change(x, &r->advice.decision)))
			page_remedy(out, change);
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
					    ">upper bound", ">CPUs freed");
	size_t shown = 0;

	fputs("<section><h2>Who has the network overhead</h2>\n<div class=\"pair\"><figure id=\"map\"></figure><div>",
	      out);
	page_table_begin(out, headings);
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
	page_table_end(out);
	if (shown == MAX_SERVICES)
		page_element(out, "p", "note",
			     "Only those with the most network overhead are shown.");
	page_element(out, "p", "note", table_footnote(table->view));
	page_element(
		out, "p", "note",
		"The upper bound is the gain in peak throughput if that row could use all its CPUs and the link's spare capacity. A row whose σ is unknown is left off the chart.");
	fputs("</div></div></section>\n", out);
}

static void print_warning_list(FILE *out, const struct warnings *w)
{
	if (!w->count)
		return;
	fputs("<section><h2>Warnings</h2>\n<ul>", out);
	for (unsigned int minor = 0; minor <= MINOR; minor += MINOR) {
		for_each(warning, w->list, w->count) {
			if ((warning->flags & MINOR) != minor)
				continue;
			fputs("<li>", out);
			if (!minor)
				page_element(out, "strong", NULL, warning->summary);
			page_element(out, "span", "note", warning->message);
			fputs("</li>", out);
		}
	}
	fputs("</ul></section>\n", out);
}

static void print_periods(FILE *out, const struct history *h)
{
	if (!h || !nr_listed_periods(h))
		return;
	fputs("<section><h2>When the host's setup changed</h2>\n<ul>", out);
	for (size_t i = 0; i < nr_listed_periods(h); i++)
		page_element(out, "li", NULL, describe_period(h, i).text);
	fputs("</ul></section>\n", out);
}

static void print_settings(FILE *out, const struct snapshot *end)
{
	fputs("<details><summary>The host's settings, as the kernel names them</summary>\n<dl>",
	      out);
	for (size_t i = 0; i < end->nr_settings; i++) {
		fputs("<div>", out);
		page_element(out, "dt", NULL, end->settings[i].name);
		page_element(out, "dd", NULL, end->settings[i].value);
		fputs("</div>", out);
	}
	fputs("</dl></details>\n", out);
}

void html_report(FILE *out, const struct report *r, const struct owner_table *services)
{
	const struct interval *in = &r->interval;
	const struct measurements *m = &r->measured;
	struct json_object *data = page_data();

	page_begin(out, format_text("Should we buy an offload NIC for %s%s%s?",
				    in->owner ? in->owner->name : "", in->owner ? " on " : "",
				    in->end->host)
				.text);
	page_element(out, "p", "about", describe_host(m).text);
	page_element(out, "p", "about", describe_history(in->history).text);
	print_answer(out, r, data);
	print_plan(out, r);
	if (m->traffic != TRAFFIC_UNKNOWN)
		print_costs(out, m);
	if (m->traffic == TRAFFIC_ENOUGH) {
		fputs("<section class=\"pair\">", out);
		print_overhead(out, m);
		print_peers(out, &m->peers);
		fputs("</section>\n", out);
	}
	print_warning_list(out, &r->advice.warnings);
	print_periods(out, interval_recording(in));
	if (m->traffic == TRAFFIC_ENOUGH) {
		if (predictions_find(&r->predicted, PREDICTION_RULE))
			print_ranking(out, r);
		page_data_add_model(data, predictions_nic(&r->predicted)->ratios, m);
		print_bound(out, r);
		print_nics(out, &r->predicted);
		print_what_if(out);
		print_services(out, services, data);
	}
	if (in->history && in->history->count > 1) {
		page_data_add_timeline(data, in->history);
		add_flag(data, "shadeBusy", in->history->path);
		fputs("<section class=\"scripted\"><h2>Over time</h2>\n<figure id=\"load\"></figure><figure id=\"ratios\"></figure></section>\n",
		      out);
	}
	print_settings(out, in->end);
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
