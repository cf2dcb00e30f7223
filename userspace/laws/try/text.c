// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws/try/result.h"
#include "output/text/text.h"

/* A NIC can have hundreds of queues, so they share a line. */
static void print_settings(FILE *out, const struct change *c, bool undone, struct style style)
{
	for_each(item, c->items, c->count) {
		struct sentence queues = {};
		size_t count = 0;

		for_each(other, c->items, c->count)
			count += other->kind == ITEM_QUEUE && other->ifindex == item->ifindex;
		if (!item_is_changed(item) ||
		    (item->kind == ITEM_QUEUE && item > c->items && item[-1].kind == ITEM_QUEUE &&
		     item[-1].ifindex == item->ifindex))
			continue;
		if (item->kind == ITEM_QUEUE)
			APPEND(queues.text, ", for %zu queue%s", count, count == 1 ? "" : "s");
		print_line(out, "    ",
			   format_text("%s%s%s%s%s %s %s%s", item->device,
				       item->ifindex ? ": " : "", item_label(item).text,
				       undone ? "" : " from ",
				       undone ? "" : item_value(item, item->before).text,
				       undone ? "is" : "to",
				       item_value(item, undone ? item->before : item->after).text,
				       queues.text)
				   .text,
			   style);
	}
}

static struct sentence describe_predicted(const struct trial_result *r)
{
	if (isnan(r->predicted))
		return format_text("There is no prediction. %s", r->no_prediction.text);
	return format_text("The prediction for peak throughput is %s.",
			   describe_gain_range(r->predicted, r->predicted_range).text);
}

void trial_print_plan(FILE *out, const struct trial_result *r, const struct schedule *s, bool keep,
		      struct style style)
{
	struct sentence text = describe_predicted(r);

	print_paragraph(out, "",
			format_text("A trial of %s changes these settings:", r->rule->title).text,
			style);
	print_settings(out, &r->plan.change, false, style);
	APPEND(text.text, " The trial takes %s, and switches the settings %zu times.",
	       format_duration(schedule_period_s(s) * (double)(2 * s->nr_pairs + 1)).text,
	       schedule_switches(s));
	if (s->interrupts)
		APPEND(text.text,
		       " Each switch may reset the link, which stops traffic for some seconds and makes the trial longer.");
	APPEND(text.text, " It stops early if the service gets worse. %s",
	       keep ? "If it runs to its end and the result is not worse, the change is kept." :
		      "Afterwards every setting is restored.");
	print_paragraph(out, "", text.text, style);
}

struct sentence trial_describe_prediction(const struct trial_result *r)
{
	struct range measured = r->verdict.benefit_range, predicted = r->predicted_range;
	struct sentence text = describe_predicted(r);

	if (isnan(r->predicted) || !r->verdict.has_figures)
		return text;
	if (r->verdict.benefit >= predicted.low && r->verdict.benefit <= predicted.high)
		APPEND(text.text, " The result is within that range.");
	else if (measured.low > predicted.high || measured.high < predicted.low)
		APPEND(text.text, " The result is %s that range.",
		       measured.low > predicted.high ? "above" : "below");
	else
		APPEND(text.text, " The result agrees with that, within its margin of error.");
	return text;
}

static struct formatted format_points(double difference)
{
	struct formatted text = {};

	APPEND(text.text, "%+.2f", fabs(difference) < 0.00005 ? 0 : 100 * difference);
	return text;
}

static void add_effect(struct libscols_table *table, const char *name, enum metric metric,
		       const struct measured_effect *e)
{
	bool is_share = metric == METRIC_RETRANSMISSIONS;
	struct formatted (*format)(double) = is_share ? format_points : format_gain;

	table_add(table, CELLS(name, format_metric(metric, e->before).text,
			       format_metric(metric, e->after).text,
			       isnan(e->change) ? "-" :
						  format_text("%s%s", format(e->change).text,
							      is_share ? " points" : "")
							  .text,
			       isnan(e->range.low) ?
				       "unknown" :
			       isinf(e->range.high) ?
				       "unbounded" :
				       format_range(format, e->range.low, e->range.high).text));
}

static void print_effects(FILE *out, const struct trial_verdict *v)
{
	static const char *const names[NR_METRICS] = {
		[METRIC_COST] = "CPU time per byte", [METRIC_OVERHEAD] = "  network overhead",
		[METRIC_THROUGHPUT] = "throughput",  [METRIC_RETRANSMISSIONS] = "retransmissions",
		[METRIC_RTT] = "round-trip time",
	};
	struct libscols_table *table =
		table_new(CELLS("measured", ">without", ">with", ">change", ">95% range"));

	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		add_effect(table, names[metric], metric, &v->effects[metric]);
	table_print_and_free(table, out);
}

void trial_print_text(FILE *out, const struct trial_result *r, bool keep, struct style style)
{
	const struct experiment *e = &r->experiment;
	bool suggests = !r->kept && r->verdict.outcome == OUTCOME_BETTER;

	print_verdict(out, r->verdict.text.text, style);
	print_paragraph(out, "", trial_describe_prediction(r).text, style);
	fputc('\n', out);
	if (r->verdict.has_figures) {
		print_effects(out, &r->verdict);
		fputc('\n', out);
	}
	print_paragraph(
		out, "",
		format_text(
			"%zu of %zu pairs of periods were completed. %s%s", e->nr_pairs,
			e->schedule.nr_pairs,
			r->kept ?
				"The change was kept. It lasts until the next reboot, unless you add it to the host's network configuration." :
			keep ? "The change was not kept, and every setting is as it was." :
			       "Every setting is as it was.",
			!suggests	 ? "" :
			*r->command.text ? " To make the change:" :
					   " To make the change, repeat the trial with --keep.")
			.text,
		style);
	if (suggests && *r->command.text)
		print_line(out, "    ", r->command.text, style);
}

void restoration_print_text(FILE *out, const struct change *change, const char *lost,
			    struct style style)
{
	if (!change) {
		print_paragraph(out, "", "No trial has left a setting to restore.", style);
		return;
	}
	print_paragraph(out, "",
			format_text("The settings from before the trial of %s are restored%s%s",
				    change->name, *lost ? " on the devices that remain. " : ":",
				    lost)
				.text,
			style);
	if (!*lost)
		print_settings(out, change, true, style);
}
