// SPDX-License-Identifier: GPL-2.0-only
/* One decision for a tier, by the same rules as for a host. */
#include <math.h>

#include "advice/tiers/tiers.h"

/* Hosts without a decision that do more than this share of the work leave the tier without one. */
#define MAX_UNKNOWN_SHARE 0.5

static const struct warnings none;

static double gain_from(double saved_cpus, double busy_cpus)
{
	return saved_cpus >= busy_cpus ? INFINITY : saved_cpus / (busy_cpus - saved_cpus);
}

/* A host of which nothing is known is taken to be as busy as the others are on average. */
static void weigh_hosts(struct tier *tier)
{
	struct tier_sum *sum = tier->sum;
	double known = 0;

	for (size_t obstacle = 0; obstacle < NR_OBSTACLES; obstacle++)
		known += sum->busy_cpus[obstacle];
	for (size_t obstacle = 0; obstacle < NR_OBSTACLES; obstacle++)
		sum->busy_cpus[obstacle] += (double)sum->unweighed[obstacle] * known /
					    fmax((double)sum->nr_loads, 1);
	tier->busy_cpus = known * (double)tier->nr_hosts / (double)sum->nr_loads;
	tier->load = sum->loads / (double)sum->nr_loads;
}

/*
 * The hosts on which no card could be judged. A host with unseen work is not among them: it has no
 * decision only at some prices, and what a tier gains must not depend on the price.
 */
static size_t nr_unjudged(const struct tier *tier)
{
	size_t count = 0;

	for (enum obstacle obstacle = 0; obstacle < NR_OBSTACLES; obstacle++)
		if (obstacle_is_unknown(obstacle) && obstacle != OBSTACLE_UNSEEN_WORK)
			count += tier->sum->hosts[obstacle];
	return count;
}

/* Appends the changes of a kind. Returns the busy CPUs that they would save together. */
static double add_predictions(struct tier *tier, enum prediction_kind kind, double busy_cpus)
{
	double saved = 0;

	for_each(c, tier->sum->changes, tier->sum->nr_changes) {
		double before = kind == PREDICTION_FREE_STEP ? busy_cpus - saved : busy_cpus;

		if (c->change.kind != kind)
			continue;
		c->change.likely.benefit = gain_from(c->saved, before);
		c->change.benefit = (struct range){ gain_from(c->saved_range.low, before),
						    gain_from(c->saved_range.high, before) };
		c->change.cpu_bound = c->change.benefit;
		c->change.is_measured = kind == PREDICTION_CARD && c->nr_hosts && !c->is_estimate &&
					!nr_unjudged(tier);
		predictions_add(&tier->predicted, c->change);
		saved += c->saved;
	}
	return saved;
}

static double unjudged_cpus(const struct tier_sum *sum)
{
	double cpus = 0;

	for (enum obstacle obstacle = 0; obstacle < NR_OBSTACLES; obstacle++)
		cpus += obstacle_is_unknown(obstacle) && obstacle != OBSTACLE_UNSEEN_WORK ?
				sum->busy_cpus[obstacle] :
				0;
	return cpus;
}

/* The obstacle of the hosts that do the most work, among those with a decision or those without. */
static enum obstacle main_obstacle(const struct tier_sum *sum, bool unknown)
{
	enum obstacle found = unknown ? sum->unseen_cpus > 0 ? OBSTACLE_UNSEEN_WORK :
							       OBSTACLE_NO_DATA :
					OBSTACLE_SMALL_GAIN;
	double most = -1;

	for (enum obstacle obstacle = OBSTACLE_NONE + 1; obstacle < NR_OBSTACLES; obstacle++) {
		if (sum->hosts[obstacle] && obstacle_is_unknown(obstacle) == unknown &&
		    sum->busy_cpus[obstacle] > most) {
			most = sum->busy_cpus[obstacle];
			found = obstacle;
		}
	}
	return !unknown && sum->busy_cpus[OBSTACLE_NONE] > most ? OBSTACLE_SMALL_GAIN : found;
}

/* Whether a card could pay, if it removed all the work of the hosts that were not fully judged. */
static bool could_pay(const struct tier *tier, double busy_cpus)
{
	const struct what_if *what_if = tier->predicted.what_if;
	double unknown = tier->unknown_share * busy_cpus;

	if (!tier->decision.best)
		return gain_from(unknown, busy_cpus) > ASSUMED_COST_SHARE;
	return FIND(c, tier->sum->changes, tier->sum->nr_changes,
		    c->change.card && gain_from(c->saved + unknown, busy_cpus) >
					      judged_cost_share(c->change.card, what_if));
}

/* Hosts without a decision gain nothing in the sums, so only "do not buy" needs a second look. */
static void judge(struct tier *tier, double busy_cpus)
{
	struct decision *d = &tier->decision;
	bool unknown = nr_unjudged(tier) == tier->nr_hosts ||
		       unjudged_cpus(tier->sum) > MAX_UNKNOWN_SHARE * tier->busy_cpus;

	tier->unknown_share = (unjudged_cpus(tier->sum) + tier->sum->unseen_cpus) / busy_cpus;
	if (!unknown) {
		add_predictions(tier, PREDICTION_CARD, busy_cpus);
		decision_choose_card(d, &tier->predicted, &none);
	}
	if (d->purchase > PURCHASE_NO) {
		decision_take_card(d, tier->predicted.what_if);
		return;
	}
	unknown = unknown || (tier->unknown_share > 0 && could_pay(tier, busy_cpus));
	d->obstacle = !unknown && tier_is_too_small(d, tier->predicted.what_if) ?
			      OBSTACLE_FEW_SERVERS :
			      main_obstacle(tier->sum, unknown);
	d->purchase = unknown ? PURCHASE_UNKNOWN : PURCHASE_NO;
}

static void decide(struct tier *tier, const struct what_if *what_if, double servers)
{
	struct decision *d = &tier->decision;
	const struct change_sum *last;
	double freed;

	tier->predicted = (struct predictions){ .what_if = what_if };
	*d = DECISION_EMPTY;
	weigh_hosts(tier);
	add_predictions(tier, PREDICTION_PROFILE, tier->busy_cpus);
	add_predictions(tier, PREDICTION_RULE, tier->busy_cpus);
	add_predictions(tier, PREDICTION_FREE_STEP, tier->busy_cpus);
	freed = add_predictions(tier, PREDICTION_FREE, tier->busy_cpus);
	add_predictions(tier, PREDICTION_OPTION, tier->busy_cpus - freed);
	d->has_options = true;
	/* Without --servers the recordings may be a sample, so parts of a server count too. */
	if (what_if->servers)
		d->servers_left =
			servers_after(what_if, servers, tier->load,
				      predictions_find(&tier->predicted, PREDICTION_FREE));
	judge(tier, tier->busy_cpus - freed);
	d->free = predictions_find(&tier->predicted, PREDICTION_FREE);

	last = FIND(c, tier->sum->changes, tier->sum->nr_changes,
		    d->card ? c->change.card == d->card->card : c->change.kind == PREDICTION_FREE);
	if (last) {
		d->peak_bits_per_s = last->peak_bits_per_s;
		d->peak_packets_per_s = last->peak_packets_per_s;
	}
	d->tier = tier_size_for(what_if, servers, tier->load, d->free, d->card);
	d->first_obstacle = d->obstacle;
}

void tier_decide(struct tier *tier, const struct what_if *what_if, double servers)
{
	bool confirmed = true;

	decide(tier, what_if, servers);
	for (size_t id = 0; id < NR_CROSS_CHECKS; id++) {
		struct tier *other = tier->second_opinions[id];

		if (!other->sum->has_second_opinion)
			continue;
		decide(other, what_if, servers);
		confirmed &= decision_is_confirmed(&tier->decision, &other->decision,
						   &other->predicted, &none);
	}
	if (!confirmed)
		decision_withdraw(&tier->decision, what_if, tier->load);
}
