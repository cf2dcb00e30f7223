// SPDX-License-Identifier: GPL-2.0-only
/* Adds one host's plan to its tier. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "advice/decision_words.h"
#include "advice/tiers/tiers.h"

/* A host's own predictions and decision, or those of a second opinion. */
struct host_plan {
	const struct predictions *predicted;
	const struct decision *decision;
	const struct warnings *warnings;
};

static struct change_sum *sum_of(struct tier_sum *sum, const struct prediction *change)
{
	struct change_sum *c = FIND(x, sum->changes, sum->nr_changes,
				    x->change.kind == change->kind &&
					    x->change.rule == change->rule &&
					    x->change.card == change->card);

	if (c)
		return c;
	c = PUSH(sum->changes, sum->nr_changes);
	c->change = prediction_unknown(change->kind, change->name);
	c->change.rule = change->rule;
	c->change.card = change->card;
	c->change.effect = change->effect;
	c->change.likely.after = change->likely.after;
	c->change.cpus_freed = 0;
	c->change.cpus_freed_range = (struct range){};
	c->peak_bits_per_s = c->peak_packets_per_s = NAN;
	return c;
}

/* Keeps a command or a limit only if it is the same on every host. */
static void merge_notes(struct prediction *all, const struct prediction *one)
{
	if (strcmp(all->effect.command, one->effect.command) != 0)
		*all->effect.command = '\0';
	if (!*all->effect.command || strcmp(all->effect.undo, one->effect.undo) != 0)
		*all->effect.undo = '\0';
	all->effect.risks |= one->effect.risks;
	if (all->likely.after != one->likely.after)
		all->likely.after = LIMIT_UNKNOWN;
	if (strlen(one->effect.needs) > strlen(all->effect.needs))
		memcpy(all->effect.needs, one->effect.needs, sizeof(all->effect.needs));
	all->credited |= one->credited;
	all->not_allowed |= one->not_allowed;
	all->unknown |= one->unknown;
}

/* A host that cannot gain can still lose, as it does to a card that is slower than its link. */
static double credited(double value, bool gains)
{
	return gains ? value : fmin(value, 0);
}

static struct change_sum *add_change(struct tier_sum *sum, const struct prediction *change,
				     double busy_cpus, bool gains)
{
	struct change_sum *c = sum_of(sum, change);

	merge_notes(&c->change, change);
	c->nr_hosts += gains;
	c->saved += busy_cpus * saved_share(credited(change->likely.benefit, gains));
	c->saved_range.low += busy_cpus * saved_share(credited(change->benefit.low, gains));
	c->saved_range.high += busy_cpus * saved_share(credited(change->benefit.high, gains));
	c->change.cpus_freed += credited(change->cpus_freed, gains);
	c->change.cpus_freed_range.low += credited(change->cpus_freed_range.low, gains);
	c->change.cpus_freed_range.high += credited(change->cpus_freed_range.high, gains);
	return c;
}

static void add_peak(struct change_sum *c, const struct host_plan *h, const struct prediction *card)
{
	const struct measurements *m = h->predicted->measured;
	double growth = peak_growth(m, h->decision->free, card);

	c->peak_bits_per_s = fmax(c->peak_bits_per_s, growth * m->limiting->bits);
	c->peak_packets_per_s = fmax(c->peak_packets_per_s, growth * measured_packets(m));
}

/* Returns the busy CPUs that are left. */
static double add_free_changes(struct tier_sum *sum, const struct host_plan *h, double busy_cpus)
{
	const struct prediction *all = h->decision->free;
	double left = busy_cpus;

	if (!all)
		return busy_cpus;
	for_each(step, h->predicted->list, h->predicted->count) {
		if (step->kind != PREDICTION_FREE_STEP)
			continue;
		add_change(sum, step, left, true);
		left /= 1 + step->likely.benefit;
	}
	add_peak(add_change(sum, all, busy_cpus, true), h, NULL);
	return busy_cpus / (1 + all->likely.benefit);
}

static void add_cards(struct tier_sum *sum, const struct host_plan *h, double busy_cpus)
{
	const struct decision *d = h->decision;
	const struct warnings *w = h->warnings;

	for_each(card, h->predicted->list, h->predicted->count) {
		struct change_sum *c;
		bool gains;

		if (card->kind != PREDICTION_CARD || isnan(card->likely.benefit))
			continue;
		gains = d->best && !card_is_in_place(card, w);
		c = add_change(sum, card, busy_cpus, gains);
		if (!gains)
			continue;
		c->is_estimate |= !card_is_proven(card, w);
		add_peak(c, h, card);
	}
}

/* A change that the user asked about is predicted by itself, outside the plan. */
static void add_asked(struct tier_sum *sum, const struct prediction *change, double busy_cpus)
{
	if (change && !change->effect.applicability && !isnan(change->cpus_freed))
		add_change(sum, change, busy_cpus, true);
}

static void add_plan(struct tier *tier, const struct host_plan *h)
{
	const struct measurements *m = h->predicted->measured;
	const struct decision *d = h->decision;
	double busy_cpus = measured_busy_cpus(m), load = measured_load(m);
	struct tier_sum *sum = tier->sum;

	tier->nr_hosts++;
	tier->nr_unknown += d->purchase == PURCHASE_UNKNOWN;
	tier->nr_blocked += obstacle_is_limit(d->obstacle);
	sum->reported[d->obstacle]++;
	sum->hosts[d->first_obstacle]++;
	if (isnan(busy_cpus)) {
		sum->unweighed[d->first_obstacle]++;
		return;
	}
	sum->busy_cpus[d->first_obstacle] += busy_cpus;
	if (d->best && FIND(card, h->predicted->list, h->predicted->count, card->unknown))
		sum->unseen_cpus += busy_cpus;
	else if (d->best || d->first_obstacle == OBSTACLE_UNSEEN_WORK)
		sum->unseen_cpus += busy_cpus * m->unseen_share;
	sum->loads += load;
	sum->nr_loads++;
	sum->nr_without_speed += (d->free || d->best) && isnan(m->sigma);
	sum->nr_with_tls_13 += d->best && tls_version_obstacle(h->predicted);
	sum->has_small_packets |= d->best && has_small_packets(m);

	add_asked(sum, predictions_find(h->predicted, PREDICTION_PROFILE), busy_cpus);
	add_asked(sum, predictions_explained(h->predicted), busy_cpus);
	busy_cpus = add_free_changes(sum, h, busy_cpus);
	add_cards(sum, h, busy_cpus);
	for_each(option, h->predicted->list, h->predicted->count)
		if (option->kind == PREDICTION_OPTION && d->has_options)
			add_change(sum, option, busy_cpus, true);
}

void tier_add_host(struct tier *tier, const struct report *r)
{
	const struct host_plan own = { &r->predicted, &r->advice.decision, &r->advice.warnings };

	add_plan(tier, &own);
	for (size_t id = 0; id < NR_CROSS_CHECKS; id++) {
		const struct second_opinion *other = r->advice.second_opinions.of[id];

		add_plan(tier->second_opinions[id],
			 other ? &(struct host_plan){ &other->predicted, &other->decision,
						      own.warnings } :
				 &own);
		tier->second_opinions[id]->sum->has_second_opinion |= other != NULL;
	}
}

void tier_begin(struct tier *tier)
{
	tier->sum = must(calloc(1, sizeof(*tier->sum)));
	for_each(other, tier->second_opinions, NR_CROSS_CHECKS) {
		*other = must(calloc(1, sizeof(**other)));
		(*other)->sum = must(calloc(1, sizeof(*tier->sum)));
	}
}

static void free_sum(struct tier *tier)
{
	if (tier->sum)
		free(tier->sum->changes);
	free(tier->sum);
	tier->sum = NULL;
}

void tier_free_sums(struct tier *tier)
{
	free_sum(tier);
	for_each(other, tier->second_opinions, NR_CROSS_CHECKS) {
		if (!*other)
			continue;
		free_sum(*other);
		if (!(*other)->predicted.what_if) {
			free(*other);
			*other = NULL;
		}
	}
}

void tier_free_predictions(struct tier *tier)
{
	free(tier->predicted.list);
	for_each(other, tier->second_opinions, NR_CROSS_CHECKS) {
		if (*other)
			free((*other)->predicted.list);
		free(*other);
	}
}
