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

struct tier_size tier_size_for(const struct what_if *what_if, double servers, double load,
			       const struct prediction *free, const struct prediction *card)
{
	struct tier_size t = { servers, what_if->target_load ?: load, .with_card = { NAN, NAN },
			       .net_saving = { NAN, NAN } };
	double needed = servers * load / t.target_load, server = what_if->server_cost ?: NAN, price;

	t.needed = round_up(needed);
	needed /= 1 + (free ? free->likely.benefit : 0);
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
