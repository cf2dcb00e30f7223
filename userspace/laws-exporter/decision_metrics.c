// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "laws-exporter/decision_metrics.h"
#include "laws-exporter/metric_format.h"
#include "offloads/ranking.h"

/* A change that is in use already, or that does not apply, is known to gain nothing. */
static double known(const struct prediction *p, double value)
{
	if (p->effect.applicability == APPLICABILITY_UNKNOWN || (p->unknown && !p->credited))
		return NAN;
	return p->effect.applicability ? 0 : value;
}

static const char *label_of(enum prediction_kind kind)
{
	return kind == PREDICTION_CARD ? "card" : "change";
}

/* As in a report, a gain is the CPU-bound one if the link's speed is unknown. */
static void print_benefits(struct family family, const struct predictions *all,
			   enum prediction_kind kind)
{
	const char *label = label_of(kind);

	for_each(p, all->list, all->count) {
		struct range range = isnan(p->ratios.sigma) ? p->cpu_bound : p->benefit;

		if (p->kind != kind)
			continue;
		print_sample(&family, LABELS(label, p->name, "estimate", "low"),
			     known(p, range.low));
		print_sample(&family, LABELS(label, p->name, "estimate", "likely"),
			     known(p, ranking_benefit(p)));
		print_sample(&family, LABELS(label, p->name, "estimate", "high"),
			     known(p, range.high));
	}
}

static void print_cpus_freed(struct family family, const struct predictions *all,
			     enum prediction_kind kind)
{
	for_each(p, all->list, all->count)
		if (p->kind == kind)
			print_sample(&family, LABELS(label_of(kind), p->name),
				     known(p, p->cpus_freed));
}

static void print_recommended(FILE *out, const struct report *r)
{
	const struct predictions *all = &r->predicted;
	struct family family = {
		out, "change_recommended",
		"1 if the change is one of the decision's free changes, and otherwise 0."
	};

	for_each(p, all->list, all->count) {
		bool is_step = FIND(step, all->list, all->count,
				    step->kind == PREDICTION_FREE_STEP && step->rule == p->rule);

		if (p->kind == PREDICTION_RULE)
			print_sample(&family, LABELS("change", p->name),
				     known(p, is_step && r->advice.decision.free));
	}
}

static void print_decision(FILE *out, const struct report *r)
{
	const struct decision *d = &r->advice.decision;
	struct family info = { out, "decision_info",
			       "Whether to buy a card, which one, or why not, in the labels." };

	print_sample(&info,
		     LABELS("purchase", purchase_name(d->purchase), "card",
			    d->card ? d->card->name : "", "reason",
			    obstacle_name(d->obstacle) ?: ""),
		     1);
	print_single(
		out, "cards_blocked",
		"1 if the host is idle or has a limit that no card could lift, and otherwise 0.",
		d->purchase == PURCHASE_UNKNOWN ? NAN : (double)obstacle_is_limit(d->obstacle));
	print_single(out, "free_changes_cpus_freed",
		     "The CPUs that the decision's free changes would free together.",
		     d->free			     ? d->free->cpus_freed :
		     d->purchase == PURCHASE_UNKNOWN ? NAN :
						       0);
}

void print_decision_metrics(FILE *out, const struct report *r)
{
	const struct predictions *p = &r->predicted;

	print_decision(out, r);
	print_recommended(out, r);
	print_benefits(
		(struct family){
			out, "change_benefit_ratio",
			"The gain in peak throughput from one change by itself; 0.5 is 50%." },
		p, PREDICTION_RULE);
	print_cpus_freed(
		(struct family){
			out, "change_cpus_freed",
			"The CPUs that one change by itself would free at the current load." },
		p, PREDICTION_RULE);
	print_benefits(
		(struct family){
			out, "card_benefit_ratio",
			"The gain in peak throughput from a card, after the free changes." },
		p, PREDICTION_CARD);
	print_cpus_freed(
		(struct family){
			out, "card_cpus_freed",
			"The CPUs that a card would free at the current load, after the free changes." },
		p, PREDICTION_CARD);
}
