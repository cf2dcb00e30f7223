// SPDX-License-Identifier: GPL-2.0-only
/* Reads the cards that --card names, and checks them against each other and the prices. */
#include <string.h>

#include "laws/options.h"
#include "offloads/card_file.h"

/* A price, and the option or file that gave it. */
struct quotation {
	const char *source, *currency;
};

static enum status check_currencies(const struct options *o, struct error *error)
{
	struct quotation all[MAX_CARDS + 2] = { { "--server-cost", o->server_cost.currency },
						{ "--card-price", o->card_price.currency } };
	size_t count = 2;

	for (size_t i = 0; i < o->what_if.nr_cards; i++)
		all[count++] = (struct quotation){ o->card_names[i], o->cards[i].currency };
	for_each(one, all, count) {
		const struct quotation *other = FIND(q, all, count,
						     !currencies_match(one->currency, q->currency));

		if (other)
			return fail(
				error, STATUS_USAGE,
				"%.200s is in %s, but %.200s is in %s; give every price in one currency",
				one->source, one->currency, other->source, other->currency);
	}
	return STATUS_OK;
}

enum status options_read_cards(struct options *o, struct error *error)
{
	for (size_t i = 0; i < o->what_if.nr_cards; i++) {
		enum status status = card_find(o->card_names[i], &o->cards[i], error);
		const struct card *namesake;

		if (status)
			return status;
		namesake = FIND(card, o->cards, i, !strcasecmp(card->name, o->cards[i].name));
		if (namesake)
			return fail(
				error, STATUS_USAGE,
				"the cards '%.200s' and '%.200s' are both named '%s'; leave one out, or change the name in its file",
				o->card_names[namesake - o->cards], o->card_names[i],
				namesake->name);
	}
	o->what_if.cards = o->what_if.nr_cards ? o->cards : NULL;
	o->what_if.server_cost = o->server_cost.amount;
	o->what_if.card_price = o->card_price.amount;
	return check_currencies(o, error);
}
