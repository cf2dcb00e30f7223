// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "offloads/card_file.h"
#include "offloads/catalogue.h"
#include "offloads/plan.h"
#include "offloads/ranking.h"
#include "offloads/workload.h"

#define MAX_FREE_STEPS 8

/* An option must free this share of the busy time to be worth a mention. */
#define MIN_OPTION_SHARE 0.05

static bool is_allowed(const struct workload *w, const struct offload_rule *rule,
		       const struct effect *effect)
{
	return !effect->opt_in || w->predicted->what_if->allowed & catalogue_bit(rule);
}

static bool is_free(const struct prediction *ranked)
{
	return ranked->kind == PREDICTION_RULE && !ranked->effect.applicability &&
	       ranked->effect.requirement != REQUIRES_PURCHASE;
}

/* Returns the free change that would save most, or one with no rule if none is worth making. */
static struct prediction best_free_step(const struct workload *w, uint64_t made)
{
	struct prediction best = { .cpus_freed = MIN_SHOWN_GAIN *
						 (w->measured.a_cpus + w->measured.o_cpus) };

	for_each(ranked, w->predicted->list, w->predicted->count) {
		struct prediction step;

		if (!is_free(ranked) || made & catalogue_bit(ranked->rule) ||
		    !is_allowed(w, ranked->rule, &ranked->effect))
			continue;
		step = workload_predict_rule(w, ranked->rule, PREDICTION_FREE_STEP);
		if (step.cpus_freed_range.low > 0 && step.cpus_freed > best.cpus_freed)
			best = step;
	}
	return best;
}

static struct prediction predict_steps(const struct workload *today,
				       const struct offload_rule *const *steps, size_t count,
				       enum scenario scenario)
{
	struct workload after = *today;
	struct saving saving = {};

	for (size_t i = 0; i < count; i++) {
		struct effect effect = workload_effect(&after, steps[i], scenario);

		if (!effect.applicability)
			workload_apply(&after, &effect, &saving);
	}
	return workload_predict(today, saving, scenario);
}

/* Leaves @w as the free changes would, and returns the set of them. */
static uint64_t add_free_changes(struct predictions *p, struct workload *w)
{
	const struct offload_rule *steps[MAX_FREE_STEPS];
	struct prediction step, in[NR_SCENARIOS], *all = &in[SCENARIO_LIKELY];
	const struct workload today = *w;
	uint64_t made = 0;
	size_t count = 0;

	while (count < MAX_FREE_STEPS && (step = best_free_step(w, made)).rule) {
		workload_apply(w, &step.effect, &(struct saving){});
		predictions_add(p, step);
		made |= catalogue_bit(steps[count++] = step.rule);
	}
	if (!count)
		return 0;
	for (enum scenario scenario = 0; scenario < NR_SCENARIOS; scenario++)
		in[scenario] = predict_steps(&today, steps, count, scenario);
	prediction_widen(all, &in[SCENARIO_LOW], &in[SCENARIO_HIGH]);
	all->kind = PREDICTION_FREE;
	all->name = "free_changes";
	predictions_add(p, *all);
	return made;
}

/* A kernel protocol that moves to its RDMA transport takes only its share, and leaves the application alone. */
static void limit_to_share(struct effect *effect, double share)
{
	for (size_t part = 0; part < NR_PARTS; part++)
		for (size_t unit = 0; unit < NR_UNITS; unit++)
			effect->left[part][unit] =
				part < FIRST_PART_OF_A ?
					1 - share * (1 - effect->left[part][unit]) :
					1;
	effect->added_ns *= share;
	effect->nic_time *= share;
	*effect->needs = '\0';
	APPEND(effect->needs, "RDMA on the peers");
}

/* The card's time per byte, in units of the measured o, at the first of its limits to be reached. */
static double card_time(const struct predictions *p, const struct card *card)
{
	const struct measurements *m = p->measured;
	double bits = m->limiting->bits / fmin(card->bits_per_s, p->what_if->nic_rate);
	double packets = measured_packets(m) / card->packets_per_s;
	double connections = measured_connections(m) / card->connections_per_s;

	return fmax(fmax(fmax(bits, packets), connections), 0) / (m->o_cpus / m->usable_cpus);
}

/* A card is credited only with what today's NIC cannot do, and what the user can deploy. */
static void apply_offload(struct workload *w, const struct offload_rule *rule,
			  enum scenario scenario, struct saving *saving, struct prediction *notes)
{
	struct effect effect = workload_effect(w, rule, scenario);
	bool is_rdma = rule->apply == rule_rdma, allowed = is_allowed(w, rule, &effect);

	if (!allowed && !(is_rdma && w->measured.peers.rdma_ready > 0)) {
		notes->not_allowed |= effect.applicability || effect.requirement != REQUIRES_PURCHASE ? 0 : catalogue_bit(rule);
		return;
	}
	notes->unknown |= effect.applicability == APPLICABILITY_UNKNOWN ? catalogue_bit(rule) : 0;
	if (effect.applicability || effect.requirement != REQUIRES_PURCHASE)
		return;
	if (!allowed)
		limit_to_share(&effect, w->measured.peers.rdma_ready);
	workload_apply(w, &effect, saving);
	notes->credited |= catalogue_bit(rule);
	if (*effect.needs)
		APPEND(notes->effect.needs, "%s%s", *notes->effect.needs ? "; " : "", effect.needs);
	if (is_rdma && w->predicted->what_if->rdma_profile)
		notes->is_measured = !w->predicted->what_if->rdma_profile->software;
}

static uint64_t offloads_of(const struct card *card)
{
	uint64_t set = 0;

	for (size_t i = 0; card && i < card->nr_offloads; i++) {
		const struct offload_rule *rule = catalogue_find(card->offloads[i]);

		set |= rule ? catalogue_bit(rule) : 0;
	}
	return set;
}

static struct prediction predict_card(const struct workload *w, const struct card *card,
				      uint64_t made, enum scenario scenario)
{
	struct saving saving = { .nic_time = card_time(w->predicted, card) };
	uint64_t offloads = offloads_of(card) & ~made;
	struct prediction notes = {}, p;
	struct workload after = *w;

	for (const struct offload_rule *rule = catalogue; rule->name; rule++)
		if (offloads & catalogue_bit(rule))
			apply_offload(&after, rule, scenario, &saving, &notes);
	p = workload_predict(w, saving, scenario);
	p.effect = notes.effect;
	p.credited = notes.credited;
	p.not_allowed = notes.not_allowed;
	p.unknown = notes.unknown;
	p.is_measured = notes.is_measured;
	return p;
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
	likely->benefit_after_options = NAN;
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

/* Adds the free changes that were left out of the plan, and what each card would gain after them. */
static void add_options(struct predictions *p, const struct workload *w, uint64_t made)
{
	double min_cpus = MIN_OPTION_SHARE * (w->measured.a_cpus + w->measured.o_cpus);
	struct workload after = *w;
	size_t first = p->count;

	for (size_t i = 0; i < first; i++) {
		struct prediction option;

		if (!is_free(&p->list[i]) || made & catalogue_bit(p->list[i].rule))
			continue;
		option = workload_predict_rule(w, p->list[i].rule, PREDICTION_OPTION);
		/* What the user has allowed is left out only because its gain is uncertain. */
		option.effect.opt_in = !is_allowed(w, option.rule, &option.effect);
		if (option.cpus_freed >= min_cpus)
			predictions_add(p, option);
	}
	qsort(p->list + first, p->count - first, sizeof(*p->list), most_freed_first);
	for_each(option, p->list + first, p->count - first) {
		struct effect effect = workload_effect(&after, option->rule, SCENARIO_LIKELY);

		if (!effect.applicability)
			workload_apply(&after, &effect, &(struct saving){});
	}
	for_each(card, p->list, first)
		if (p->count > first && card->card && card->card->nr_offloads)
			card->benefit_after_options =
				predict_card(&after, card->card, made, SCENARIO_LIKELY).likely.benefit;
}

static struct prediction predict_trial(const struct workload *today, uint64_t changes,
				       const struct card *card, enum scenario scenario)
{
	struct saving saving = { .nic_time = card ? card_time(today->predicted, card) : 0 };
	uint64_t offloads = offloads_of(card);
	struct prediction notes = {}, p;
	struct workload after = *today;

	for (const struct offload_rule *rule = catalogue; rule->name; rule++) {
		if (changes & catalogue_bit(rule)) {
			struct effect effect = workload_effect(&after, rule, scenario);

			if (effect.applicability == APPLICABILITY_UNKNOWN)
				notes.unknown |= catalogue_bit(rule);
			if (effect.applicability)
				continue;
			workload_apply(&after, &effect, &saving);
			notes.credited |= catalogue_bit(rule);
		} else if (offloads & catalogue_bit(rule)) {
			apply_offload(&after, rule, scenario, &saving, &notes);
		}
	}
	p = workload_predict(today, saving, scenario);
	p.credited = notes.credited;
	p.unknown = notes.unknown;
	return p;
}

struct prediction plan_predict_trial(const struct predictions *p, uint64_t changes,
				     const struct card *card)
{
	struct prediction in[NR_SCENARIOS];
	struct workload today;

	workload_begin(&today, p);
	today.measured.sigma = 0;
	for (enum scenario scenario = 0; scenario < NR_SCENARIOS; scenario++)
		in[scenario] = predict_trial(&today, changes, card, scenario);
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

		for (enum scenario scenario = 0; scenario < NR_SCENARIOS; scenario++)
			in[scenario] = predict_card(&w, card, made, scenario);
		add_card(p, card, in);
	}
	if (!isnan(what_if->share))
		add_share_card(p, &w,
			       what_if_has_nic(what_if) ? PREDICTION_CUSTOM : PREDICTION_IDEAL,
			       (struct estimate){ what_if->share, MODEL_ERROR * what_if->share });
	if (what_if->change_profile && profile_is_of_a_card(what_if->change_profile))
		add_share_card(p, &w, PREDICTION_PROFILE, what_if->change_profile->share);
	add_options(p, &w, made);
}
