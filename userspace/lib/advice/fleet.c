// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "advice/tiers/tiers.h"
#include "offloads/catalogue.h"

static struct tier *tier_named(struct fleet *fleet, const char *name)
{
	struct tier *tier = FIND(t, fleet->tiers, fleet->nr_tiers, !strcasecmp(t->name, name));

	if (tier)
		return tier;
	tier = PUSH(fleet->tiers, fleet->nr_tiers);
	tier->name = must(strdup(name));
	tier_begin(tier);
	return tier;
}

static struct fleet_host summarize(const struct report *r)
{
	const struct prediction *nic = predictions_nic(&r->predicted);
	const struct decision *d = &r->advice.decision;
	const struct measurements *m = &r->measured;
	const struct history *history = r->interval.history;
	struct fleet_host host = {
		.name = must(strdup(r->interval.end->host)),
		.file = must(strdup(history && history->path ? history->path : "")),
		.cpus = r->interval.gap ? NAN : r->interval.cpus,
		.busy_cpus = measured_busy_cpus(m),
		.load = measured_load(m),
		.bytes = m->bytes,
		.gamma = m->gamma,
		.sigma = m->sigma,
		.benefit = nic->likely.benefit,
		.cpus_freed = nic->cpus_freed,
		.benefit_range = isnan(nic->ratios.sigma) ? nic->cpu_bound : nic->benefit,
		.purchase = d->purchase,
		.obstacle = d->obstacle,
		.card = d->card ? d->card->card : NULL,
	};

	for_each(warning, r->advice.warnings.list, r->advice.warnings.count)
		if (!strcmp(warning->code, "setup_changed"))
			host.changes = must(strdup(warning->message));
	for_each(step, r->predicted.list, r->predicted.count)
		if (step->kind == PREDICTION_FREE_STEP && d->free)
			host.free_changes |= catalogue_bit(step->rule);
	return host;
}

static void count_warnings(struct fleet *fleet, const struct warnings *warnings)
{
	for_each(one, warnings->list, warnings->count) {
		struct fleet_warning *all = FIND(w, fleet->warnings, fleet->nr_warnings,
						 !strcmp(w->code, one->code));

		if (!all) {
			all = &fleet->warnings[fleet->nr_warnings++];
			*all = (struct fleet_warning){ one->code, one->summary, one->flags };
		}
		all->nr_hosts++;
	}
}

void fleet_add(struct fleet *fleet, const struct report *report, const char *tier_name)
{
	struct tier *tier = tier_named(fleet, tier_name);
	struct fleet_host host = summarize(report);

	host.tier = tier->name;
	host.number = fleet->count;
	*PUSH(fleet->hosts, fleet->count) = host;
	tier_add_host(tier, report);
	count_warnings(fleet, &report->advice.warnings);
}

/* fmax() turns an unknown value, which is NAN, into the lowest one. */
static int higher_first(double left, double right)
{
	return ORDER(fmax(right, -INFINITY), fmax(left, -INFINITY));
}

int fleet_host_order(const void *left, const void *right)
{
	const struct fleet_host *x = left, *y = right;

	return higher_first(x->benefit, y->benefit)				  ?:
		       higher_first(x->benefit_range.high, y->benefit_range.high) ?:
		       ORDER(x->number, y->number);
}

static int host_by_tier(const void *left, const void *right)
{
	const struct fleet_host *x = left, *y = right;

	return strcmp(x->tier, y->tier) ?: fleet_host_order(x, y);
}

static int tier_by_name(const void *left, const void *right)
{
	return strcmp(((const struct tier *)left)->name, ((const struct tier *)right)->name);
}

/* Not rounded to whole servers, so that small tiers have an order too. */
static double servers_saved(const struct tier *tier)
{
	const struct decision *d = &tier->decision;

	return d->tier.servers * saved_share((1 + (d->free ? d->free->likely.benefit : 0)) *
						     (1 + (d->card ? d->card->benefit.low : 0)) -
					     1);
}

static int tier_by_saving(const void *left, const void *right)
{
	return higher_first(servers_saved(left), servers_saved(right)) ?: tier_by_name(left, right);
}

/*
 * The servers that the first @count recordings stand for. Rounding this running total, and not each
 * tier's share, makes the tiers add up to --servers.
 */
static double servers_for(const struct fleet *fleet, size_t count)
{
	double servers = fmax((double)fleet->what_if->servers, (double)fleet->count);

	return round(servers * (double)count / (double)fleet->count);
}

static void add_range(struct range *sum, struct range more, double otherwise)
{
	sum->low += isnan(more.low) ? otherwise : more.low;
	sum->high += isnan(more.high) ? otherwise : more.high;
}

static void add_to_total(struct fleet_total *total, const struct decision *d)
{
	const struct tier_size *t = &d->tier;
	double after_free = isnan(t->after_free) ? t->servers : t->after_free;

	total->servers += t->servers;
	total->needed += isnan(t->needed) ? t->servers : t->needed;
	total->after_free += after_free;
	total->after_free_at_most += isnan(t->after_free) ? t->servers : t->after_free_at_most;
	add_range(&total->with_cards, t->with_card, after_free);
	add_range(&total->cards, t->with_card, 0);
	add_range(&total->net_saving, t->net_saving, 0);
	total->nr_undecided += d->purchase == PURCHASE_UNKNOWN;
}

void fleet_finish(struct fleet *fleet)
{
	size_t first = 0;

	if (!fleet->count)
		return;
	qsort(fleet->hosts, fleet->count, sizeof(*fleet->hosts), host_by_tier);
	qsort(fleet->tiers, fleet->nr_tiers, sizeof(*fleet->tiers), tier_by_name);
	for_each(tier, fleet->tiers, fleet->nr_tiers) {
		tier->hosts = fleet->hosts + first;
		tier_decide(tier, fleet->what_if,
			    servers_for(fleet, first + tier->nr_hosts) - servers_for(fleet, first));
		tier_put_in_words(tier);
		tier_free_sums(tier);
		add_to_total(&fleet->total, &tier->decision);
		first += tier->nr_hosts;
	}
	qsort(fleet->tiers, fleet->nr_tiers, sizeof(*fleet->tiers), tier_by_saving);
	if (!fleet->what_if->server_cost || fleet->total.nr_undecided == fleet->nr_tiers)
		fleet->total.net_saving = (struct range){ NAN, NAN };
	fleet_total_put_in_words(&fleet->total, fleet);
}

void fleet_free(struct fleet *fleet)
{
	for_each(host, fleet->hosts, fleet->count) {
		free(host->name);
		free(host->file);
		free(host->changes);
	}
	for_each(tier, fleet->tiers, fleet->nr_tiers) {
		tier_free_sums(tier);
		tier_free_predictions(tier);
		free(tier->name);
		free(tier->message);
	}
	free(fleet->hosts);
	free(fleet->tiers);
}
