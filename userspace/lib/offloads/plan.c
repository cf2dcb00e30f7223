// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "offloads/card_file.h"
#include "offloads/catalogue.h"
#include "offloads/plan.h"
#include "offloads/ranking.h"
#include "offloads/sequence.h"

#define MAX_FREE_STEPS 8

/* An option must free this share of the busy time to be worth a mention. */
#define MIN_OPTION_SHARE 0.05

static bool is_free(const struct prediction *change)
{
	return !change->effect.applicability && change->effect.requirement != REQUIRES_PURCHASE;
}

/* Predicts a change from the ranking again on @w. It has no rule unless it is free both times. */
static struct prediction predict_if_free(const struct workload *w, const struct prediction *ranked,
					 uint64_t made, enum prediction_kind kind)
{
	struct prediction again;

	if (ranked->kind != PREDICTION_RULE || !is_free(ranked) ||
	    made & catalogue_bit(ranked->rule))
		return (struct prediction){};
	again = workload_predict_rule(w, ranked->rule, kind);
	return is_free(&again) ? again : (struct prediction){};
}

/* Returns the free change that would save most, or one with no rule if none is worth making. */
static struct prediction best_free_step(const struct workload *w, uint64_t made)
{
	struct prediction best = { .cpus_freed = MIN_SHOWN_GAIN *
						 (w->measured.a_cpus + w->measured.o_cpus) };

	for_each(ranked, w->predicted->list, w->predicted->count) {
		struct prediction step = predict_if_free(w, ranked, made, PREDICTION_FREE_STEP);

		if (step.rule &&
		    change_is_allowed(w->predicted->what_if, step.rule, &step.effect) &&
		    step.cpus_freed_range.low > 0 && step.cpus_freed > best.cpus_freed)
			best = step;
	}
	return best;
}

/* Leaves @w as the free changes would, and returns the set of them. */
static uint64_t add_free_changes(struct predictions *p, struct workload *w)
{
	struct prediction step, in[NR_SCENARIOS], *all = &in[SCENARIO_LIKELY];
	const struct workload today = *w;
	struct sequence steps = {};

	while (steps.nr_steps < MAX_FREE_STEPS && (step = best_free_step(w, steps.made)).rule) {
		workload_apply(w, &step.effect, &(struct saving){});
		predictions_add(p, step);
		sequence_add(&steps, step.rule);
	}
	if (!steps.nr_steps)
		return 0;
	sequence_predict(&steps, &today, in);
	prediction_widen(all, &in[SCENARIO_LOW], &in[SCENARIO_HIGH]);
	all->kind = PREDICTION_FREE;
	all->name = "free_changes";
	all->unknown = 0;
	predictions_add(p, *all);
	return steps.made;
}

/* The distance from @likely, as a factor of peak throughput, of two independent errors together. */
static double both_errors(double likely, double one, double other)
{
	return exp(hypot(log((1 + one) / (1 + likely)), log((1 + other) / (1 + likely))));
}

/*
 * Widens the rules' range for the differences between a recording's busy intervals. The result is
 * never wider than if both errors were at their worst.
 */
static struct range add_noise(struct range rules, const struct prediction *likely,
			      const struct prediction in[NR_SCENARIOS], struct margins margins)
{
	struct range noise = prediction_with_margins(likely, margins);
	double b = likely->likely.benefit;

	if (!isfinite(b + rules.high + noise.high))
		return rules;
	return (struct range){
		fmin(fmax((1 + b) / both_errors(b, rules.low, noise.low) - 1,
			  prediction_with_margins(&in[SCENARIO_LOW], margins).low),
		     rules.low),
		fmax(fmin((1 + b) * both_errors(b, rules.high, noise.high) - 1,
			  prediction_with_margins(&in[SCENARIO_HIGH], margins).high),
		     rules.high),
	};
}

static void add_card(struct predictions *p, const struct card *card,
		     struct prediction in[NR_SCENARIOS])
{
	const struct history *h = interval_recording(p->measured->interval);
	struct prediction *likely = &in[SCENARIO_LIKELY];
	struct prediction before = *likely;

	prediction_widen(likely, &in[SCENARIO_LOW], &in[SCENARIO_HIGH]);
	if (h)
		likely->benefit = add_noise(likely->benefit, &before, in, h->margins);
	likely->kind = PREDICTION_CARD;
	likely->name = card->name;
	likely->card = card;
	predictions_add(p, *likely);
}

/*
 * A NIC that is known only by the share of the overhead that it removes. That share may include
 * what the free changes have already saved, so the low estimate assumes that it does.
 */
static struct prediction predict_share(const struct workload *w, const struct prediction *whole,
				       double share, enum scenario scenario)
{
	const struct measurements *m = &w->measured, *today = w->predicted->measured;
	struct ratios ratios = { m->gamma,
				 m->sigma,
				 .beta = 1,
				 .share = fmin(share, 1) * m->wire_share,
				 .quota = whole->ratios.quota,
				 .in_tasks = m->in_tasks };

	if (scenario == SCENARIO_LOW)
		ratios.share = fmin(ratios.share,
				    fmax(1 - (1 - share * today->wire_share) * today->o / m->o, 0));
	ratios.added = fmax(whole->ratios.added * today->o / m->o, -m->gamma);
	if (scenario == SCENARIO_LOW && m->a < today->a)
		ratios.added = fmax(ratios.added, 0);
	ratios.alpha = laws_alpha_for(ratios, laws_nic_time(whole->ratios) * today->o / m->o);
	return prediction_make(m, PREDICTION_CARD, NULL, ratios, true);
}

static void add_share_card(struct predictions *p, const struct workload *w,
			   enum prediction_kind kind, struct estimate share)
{
	static const struct card described = { "custom", "the NIC that you described",
					       .price = NAN };
	static const struct card profiled = { "profile", "the profiled card", .price = NAN };
	struct prediction in[NR_SCENARIOS];

	for (enum scenario scenario = 0; scenario < NR_SCENARIOS; scenario++)
		in[scenario] = predict_share(w, predictions_find(p, kind),
					     share.value + ((int)scenario - SCENARIO_LIKELY) *
								   fmax(share.margin, 0),
					     scenario);
	/* A profile without a margin of error has no low end to buy on. */
	in[SCENARIO_LIKELY].is_measured = kind == PREDICTION_PROFILE && !isnan(share.margin);
	add_card(p, kind == PREDICTION_PROFILE ? &profiled : &described, in);
}

static int most_freed_first(const void *left, const void *right)
{
	const struct prediction *x = left, *y = right;

	return ORDER(y->cpus_freed, x->cpus_freed) ?: ORDER(x->rule, y->rule);
}

/* Adds the free changes that need --allow, or that may gain nothing. */
static void add_options(struct predictions *p, const struct workload *w, uint64_t made)
{
	double min_cpus = MIN_OPTION_SHARE * (w->measured.a_cpus + w->measured.o_cpus);
	size_t first = p->count;

	for (size_t i = 0; i < first; i++) {
		struct prediction option = predict_if_free(w, &p->list[i], made, PREDICTION_OPTION);

		if (!option.rule || !(option.cpus_freed >= min_cpus))
			continue;
		/* Nobody can change the settings of the Internet. */
		if (option.effect.requirement == REQUIRES_NETWORK && w->measured.peers.nearby < 0.5)
			continue;
		option.effect.opt_in = !change_is_allowed(p->what_if, option.rule, &option.effect);
		predictions_add(p, option);
	}
	qsort(p->list + first, p->count - first, sizeof(*p->list), most_freed_first);
}

const struct prediction *plan_best_option(const struct predictions *p)
{
	const struct prediction *best = NULL;

	for_each(x, p->list, p->count)
		if (x->kind == PREDICTION_OPTION && !(x->effect.risks & RISK_SECURITY) &&
		    (!best || x->cpus_freed > best->cpus_freed))
			best = x;
	return best;
}

/* A card must not get all the credit for work that the best option would remove at no cost. */
static void predict_cards_after_option(struct predictions *p, struct workload w, uint64_t made)
{
	const struct prediction *option = plan_best_option(p);
	struct prediction in[NR_SCENARIOS];

	if (!option)
		return;
	workload_apply(&w, &option->effect, &(struct saving){});
	made |= catalogue_bit(option->rule);
	for_each(card, p->list, p->count) {
		if (!card->card || !card->card->nr_offloads)
			continue;
		sequence_predict(&(struct sequence){ .card = card->card, .made = made }, &w, in);
		card->benefit_after_option = in[SCENARIO_LIKELY].likely.benefit;
	}
}

struct prediction plan_predict_trial(const struct predictions *p, uint64_t changes,
				     const struct card *card)
{
	struct sequence trial = { .card = card };
	struct prediction in[NR_SCENARIOS];
	struct workload today;

	for (const struct offload_rule *rule = catalogue; rule->name; rule++)
		if (changes & catalogue_bit(rule))
			sequence_add(&trial, rule);
	workload_begin(&today, p);
	today.measured.sigma = 0;
	sequence_predict(&trial, &today, in);
	prediction_widen(&in[SCENARIO_LIKELY], &in[SCENARIO_LOW], &in[SCENARIO_HIGH]);
	return in[SCENARIO_LIKELY];
}

bool profile_is_of_a_card(const struct change_profile *profile)
{
	return !profile->nr_settings ||
	       FIND(s, profile->settings, profile->nr_settings,
		    !strcmp(s->name, "driver") || strstr(s->before, "[fixed]"));
}

void plan_add(struct predictions *p)
{
	const struct what_if *what_if = p->what_if;
	size_t nr_cards = what_if->nr_cards;
	const struct card *cards = nr_cards ? what_if->cards : card_classes(&nr_cards);
	struct workload w;
	uint64_t made;

	workload_begin(&w, p);
	/* If the link's speed is unknown, the plan gives the gain when the CPUs are the limit. */
	w.measured.sigma = isnan(w.measured.sigma) ? 0 : w.measured.sigma;
	made = add_free_changes(p, &w);
	if (!w.measured.breakdown.known)
		nr_cards = 0;
	for_each(card, cards, nr_cards) {
		struct prediction in[NR_SCENARIOS];

		sequence_predict(&(struct sequence){ .card = card, .made = made }, &w, in);
		add_card(p, card, in);
	}
	if (!isnan(what_if->share))
		add_share_card(p, &w,
			       what_if_has_nic(what_if) ? PREDICTION_CUSTOM : PREDICTION_IDEAL,
			       (struct estimate){ what_if->share, MODEL_ERROR * what_if->share });
	if (what_if->change_profile && profile_is_of_a_card(what_if->change_profile))
		add_share_card(p, &w, PREDICTION_PROFILE, what_if->change_profile->share);
	add_options(p, &w, made);
	predict_cards_after_option(p, w, made);
}
