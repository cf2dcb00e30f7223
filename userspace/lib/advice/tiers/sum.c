// SPDX-License-Identifier: GPL-2.0-only
/* Adds one host's plan to its tier. */
#include <math.h>
#include <string.h>

#include "advice/decision_words.h"
#include "advice/tiers/tiers.h"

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

static void add_peak(struct change_sum *c, const struct report *r, const struct prediction *card)
{
	const struct measurements *m = &r->measured;
	double growth = peak_growth(m, r->advice.decision.free, card);

	c->peak_bits_per_s = fmax(c->peak_bits_per_s, growth * m->limiting->bits);
	c->peak_packets_per_s = fmax(c->peak_packets_per_s, growth * measured_packets(m));
}

/* Returns the busy CPUs that are left. */
static double add_free_changes(struct tier_sum *sum, const struct report *r, double busy_cpus)
{
	const struct prediction *all = r->advice.decision.free;
	double left = busy_cpus;

	if (!all)
		return busy_cpus;
	for_each(step, r->predicted.list, r->predicted.count) {
		if (step->kind != PREDICTION_FREE_STEP)
			continue;
		add_change(sum, step, left, true);
		left /= 1 + step->likely.benefit;
	}
	add_peak(add_change(sum, all, busy_cpus, true), r, NULL);
	return busy_cpus / (1 + all->likely.benefit);
}

static void add_cards(struct tier_sum *sum, const struct report *r, double busy_cpus)
{
	const struct decision *d = &r->advice.decision;
	const struct warnings *w = &r->advice.warnings;

	for_each(card, r->predicted.list, r->predicted.count) {
		struct change_sum *c;
		bool gains;

		if (card->kind != PREDICTION_CARD || isnan(card->likely.benefit))
			continue;
		gains = d->best && !card_is_in_place(card, w);
		c = add_change(sum, card, busy_cpus, gains);
		if (!gains)
			continue;
		c->is_estimate |= !card_is_proven(card, w);
		add_peak(c, r, card);
	}
}

/* A change that the user asked about is predicted by itself, outside the plan. */
static void add_asked(struct tier_sum *sum, const struct prediction *change, double busy_cpus)
{
	if (change && !change->effect.applicability && !isnan(change->cpus_freed))
		add_change(sum, change, busy_cpus, true);
}

void tier_add_host(struct tier *tier, const struct report *r)
{
	const struct measurements *m = &r->measured;
	const struct decision *d = &r->advice.decision;
	double busy_cpus = measured_busy_cpus(m), load = measured_load(m);
	struct tier_sum *sum = tier->sum;

	tier->nr_hosts++;
	tier->nr_unknown += d->purchase == PURCHASE_UNKNOWN;
	tier->nr_blocked += obstacle_is_limit(d->obstacle);
	sum->hosts[d->obstacle]++;
	if (isnan(busy_cpus)) {
		sum->unweighed[d->obstacle]++;
		return;
	}
	sum->busy_cpus[d->obstacle] += busy_cpus;
	if (d->best && FIND(card, r->predicted.list, r->predicted.count, card->unknown))
		sum->unseen_cpus += busy_cpus;
	sum->loads += load;
	sum->nr_loads++;
	sum->nr_without_speed += (d->free || d->best) && isnan(m->sigma);
	sum->has_small_packets |= d->best && has_small_packets(m);

	add_asked(sum, predictions_find(&r->predicted, PREDICTION_PROFILE), busy_cpus);
	add_asked(sum, predictions_explained(&r->predicted), busy_cpus);
	add_cards(sum, r, add_free_changes(sum, r, busy_cpus));
}
