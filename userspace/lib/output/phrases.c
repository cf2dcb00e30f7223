// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/format.h"
#include "output/phrases.h"
#include "output/text/text.h"

static void describe_link(char *line, size_t size, const struct link_report *link)
{
	const char *way = link->usage->tx_bytes >= link->usage->rx_bytes ? "tx" : "rx";

	if (isnan(link->speed))
		append(line, size, "%s speed unknown, carrying %s (%s)", link->usage->name,
		       format_bit_rate(link->bits).text, way);
	else
		append(line, size, "%s %s, %s full (%s)", link->usage->name,
		       format_bit_rate(link->speed).text, format_percent(link->utilization).text,
		       way);
}

void describe_host(char *line, size_t size, const struct report *r)
{
	const struct interval *in = r->interval;

	append(line, size, "%s   ", in->end->host);
	if (in->owner)
		append(line, size, "%s   ", in->owner->name);
	if (r->traffic != TRAFFIC_UNKNOWN)
		append(line, size, "%s CPU%s, %s busy   ", format_number(in->cpus).text,
		       in->cpus == 1 ? "" : "s", format_percent(r->busy).text);
	if (in->quota > 0)
		append(line, size, "quota %s   ", format_number(in->quota).text);
	if (r->limiting)
		describe_link(line, size, r->limiting);
	append(line, size, "%s%s", r->limiting ? "   " : "", format_duration(in->seconds).text);
	if (in->end->sampled_only)
		append(line, size, "   estimate");
}

void describe_history(char *line, size_t size, const struct report *r)
{
	const struct history *h = r->interval->history;

	if (!h || !h->path)
		return;
	append(line, size, "Recorded from %s to %s %s", format_local_time(h->from_ns).text,
	       format_local_time(h->to_ns).text, format_time_zone(h->to_ns).text);
	if (h->gaps)
		append(line, size, ", with %zu gap%s", h->gaps, h->gaps == 1 ? "" : "s");
	if (h->busy_s < h->known_s)
		append(line, size, ". The figures are of the busiest %s of %s",
		       format_duration(h->busy_s).text, format_duration(h->known_s).text);
	append(line, size, ".");
}

const char *state_words(const struct snapshot *snapshot, size_t id)
{
	static const char *const words[MAX_STATES] = {
		[LAWS_STATE_TCP_SEND] = "send",	       [LAWS_STATE_TCP_RECV] = "receive",
		[LAWS_STATE_TCP_CONN] = "connect",     [LAWS_STATE_NET_RX] = "softirq",
		[LAWS_STATE_NET_TX] = "tx/timers",     [LAWS_STATE_NET_IRQ] = "IRQ",
		[LAWS_STATE_NET_VIRT] = "tap/vhost",   [LAWS_STATE_RDMA_POST] = "RDMA post",
		[LAWS_STATE_RDMA_CQ] = "completions",  [LAWS_STATE_RDMA_MR] = "registration",
		[LAWS_STATE_RDMA_CTL] = "verbs calls", [LAWS_STATE_RDMA_SOFT] = "Soft-RoCE",
	};

	return words[id] ?: snapshot->states[id].name;
}

static int largest_first(const void *left, const void *right)
{
	double x = ((const struct slice *)left)->share, y = ((const struct slice *)right)->share;

	return (x < y) - (x > y);
}

size_t overhead_slices(struct slice slices[MAX_STATES], const struct interval *in)
{
	double total = 0;
	size_t count = 0;

	for (size_t id = 0; id < MAX_STATES; id++) {
		double time = (double)delta(in->counts.state[id].self, in->counts.state[id].all);

		if (in->end->states[id].class != LAWS_CLASS_OVERHEAD || time == 0)
			continue;
		slices[count++] = (struct slice){ state_words(in->end, id), time };
		total += time;
	}
	for (size_t i = 0; i < count; i++)
		slices[i].share /= total;
	qsort(slices, count, sizeof(*slices), largest_first);
	return count;
}

size_t part_slices(struct slice slices[NR_PARTS], const struct report *r, bool of_a)
{
	size_t count = 0;

	for (size_t part = 0; part < NR_PARTS; part++) {
		double share = breakdown_part(&r->breakdown, part) / (of_a ? r->a : r->o);

		if ((part >= FIRST_PART_OF_A) == of_a && share > 0)
			slices[count++] = (struct slice){ part_labels[part].words, share };
	}
	qsort(slices, count, sizeof(*slices), largest_first);
	return count;
}

static void describe_ceiling(char *text, size_t size, const struct offload *offload)
{
	struct formatted low = format_gain(offload->benefit.low),
			 high = format_gain(offload->benefit.high);

	append(text, size, "%s", low.text);
	if (strcmp(low.text, high.text) != 0)
		append(text, size, " to %s", high.text);
}

static struct offload_row *add_offload(struct offload_row *row, const struct offload *offload,
				       const char *name)
{
	*row = (struct offload_row){ .offload = offload };
	append(row->name, sizeof(row->name), "%s", name);
	describe_ceiling(row->ceiling, sizeof(row->ceiling), offload);
	return row;
}

size_t offload_rows(struct offload_row rows[MAX_OFFLOAD_ROWS], const struct report *r,
		    struct style style)
{
	struct offload_row *row = rows;
	struct ratios nic = report_offload(r)->ratios;

	append(add_offload(row++, &r->offloads[0], "ideal NIC")->name, sizeof(row->name),
	       " takes %s of o", format_percent(r->offloads[0].ratios.share).text);
	if (r->nr_offloads > 1)
		append(add_offload(row++, &r->offloads[1], "this NIC")->name, sizeof(row->name),
		       " (%s %s, %s %s)", greek("alpha", style), format_number(nic.alpha).text,
		       greek("beta", style), format_number(nic.beta).text);
	if (r->change_profile)
		add_offload(row++, &r->change_offload, "the profiled change");
	if (r->rdma_offload.ratios.share > 0 && (!r->nr_offers || r->rdma_profile))
		add_offload(row++, &r->rdma_offload,
			    r->rdma_profile ? "RDMA, as profiled" : "RDMA, at assumed costs");
	return row - rows;
}

struct offer_row offer_row(const struct offer *offer)
{
	static const char *const needs[] = {
		[REQUIRES_SETTING] = "a setting",
		[REQUIRES_NETWORK] = "switches too",
		[REQUIRES_APPLICATION] = "app support",
		[REQUIRES_PURCHASE] = "a purchase",
	};
	struct offer_row row = { .needs = needs[offer->effect.requirement],
				 .rule = offer->entry->validated ? "validated" : "modelled" };
	double freed = offer->offload.cpus_freed;

	describe_ceiling(row.ceiling, sizeof(row.ceiling), &offer->offload);
	append(row.freed, sizeof(row.freed), "%s",
	       freed < 0  ? "slower" :
	       freed == 0 ? "0" :
			    format_cpus(freed).text);
	return row;
}

/* Those that the table leaves out, by the reason for it. */
void describe_other_offers(char *line, size_t size, const struct report *r)
{
	static const char *const leads[] = {
		[APPLICABLE] = "Under 2%",
		[ALREADY_IN_USE] = "In place",
		[NOT_APPLICABLE] = "Of no use here",
		[APPLICABILITY_UNKNOWN] = "Unknown",
	};

	for (size_t applicability = 0; applicability < ARRAY_SIZE(leads); applicability++) {
		bool any = false;

		for_each(o, r->offers, r->nr_offers) {
			if (o->effect.applicability != applicability || offer_matters(o, r))
				continue;
			append(line, size, "%s%s%s", any ? "" : leads[applicability],
			       any ? ", " : ": ", o->entry->name);
			any = true;
		}
		append(line, size, "%s", any ? ". " : "");
	}
}

struct fleet_row fleet_row(const struct report *r, struct style style)
{
	struct fleet_row row = { { "host", ">CPUs", ">load", ">payload", ">", ">", ">ceiling",
				   ">freed", "verdict", "file" } };
	const size_t size = sizeof(row.cell[0]);

	if (!r) {
		append(row.cell[4], size, "%s", greek("gamma", style));
		append(row.cell[5], size, "%s", greek("sigma", style));
		return row;
	}
	row = (struct fleet_row){};
	append(row.cell[0], size, "%s", r->interval->end->host);
	append(row.cell[1], size, "%s",
	       format_number(r->interval->gap ? NAN : r->interval->cpus).text);
	append(row.cell[2], size, "%s", format_percent(report_load(r)).text);
	append(row.cell[3], size, "%s", format_bit_rate(8 * r->bytes).text);
	append(row.cell[4], size, "%s", format_number(r->gamma).text);
	append(row.cell[5], size, "%s", format_number(r->sigma).text);
	describe_ceiling(row.cell[6], size, report_offload(r));
	append(row.cell[7], size, "%s", format_cpus(report_offload(r)->cpus_freed).text);
	append(row.cell[8], size, "%s", r->verdict_code);
	append(row.cell[9], size, "%s", r->interval->history->path);
	return row;
}
