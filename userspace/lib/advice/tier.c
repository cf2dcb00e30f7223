// SPDX-License-Identifier: GPL-2.0-only
/* From a gain in peak throughput to servers and money. */
#include <math.h>

#include "advice/decision.h"

/* A count that is whole must not be rounded up for an error in the last bit. */
static double round_up(double servers)
{
	return isnan(servers) ? NAN : fmax(ceil(servers * (1 - 1e-9)), 1);
}

static double card_price(const struct card *card, const struct what_if *what_if)
{
	return what_if->card_price ?: card->price;
}

double card_cost_share(const struct prediction *card, const struct what_if *what_if)
{
	return card_price(card->card, what_if) / (what_if->server_cost ?: NAN);
}

double judged_cost_share(const struct card *card, const struct what_if *what_if)
{
	double share = card_price(card, what_if) / (what_if->server_cost ?: NAN);

	return isnan(share) ? ASSUMED_COST_SHARE : share;
}

double servers_after(const struct what_if *what_if, double servers, double load,
		     const struct prediction *free)
{
	return servers * load / (what_if->target_load ?: load) /
	       (1 + (free ? free->likely.benefit : 0));
}

/* A tier needs 1/(1 + b) of its servers, so a card pays if it costs less than b servers. */
bool gain_pays(double benefit, double cost_share, double servers)
{
	return benefit > cost_share &&
	       !(round_up(servers / (1 + benefit)) * (1 + cost_share) >= round_up(servers));
}

bool tier_is_too_small(const struct decision *d, const struct what_if *what_if)
{
	double cost = d->best ? judged_cost_share(d->best->card, what_if) : NAN;

	return d->best && d->best->likely.benefit > cost &&
	       !gain_pays(d->best->likely.benefit, cost, d->servers_left);
}

struct tier_size tier_size_for(const struct what_if *what_if, double servers, double load,
			       const struct prediction *free, const struct prediction *card)
{
	struct tier_size t = { servers, what_if->target_load ?: load, .with_card = { NAN, NAN },
			       .net_saving = { NAN, NAN } };
	double needed = servers * load / t.target_load, server = what_if->server_cost ?: NAN, price;

	t.needed = round_up(needed);
	t.after_free_at_most = round_up(needed / (1 + (free ? fmax(free->benefit.low, 0) : 0)));
	needed = servers_after(what_if, servers, load, free);
	t.after_free = round_up(needed);
	if (!card)
		return t;

	price = judged_cost_share(card->card, what_if) * server;
	t.with_card.low = round_up(needed / (1 + card->benefit.high));
	t.with_card.high = round_up(needed / (1 + card->benefit.low));
	t.net_saving.low = t.after_free * server - t.with_card.high * (server + price);
	t.net_saving.high = t.after_free * server - t.with_card.low * (server + price);
	return t;
}
