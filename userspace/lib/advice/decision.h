/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_DECISION_H
#define LAWS_ADVICE_DECISION_H

/* The buyer's decision: which free changes to make, whether a card pays after them, and what it saves. */
#include "advice/warning.h"
#include "offloads/prediction.h"

/* Without prices, a card is assumed to cost this share of a server. */
#define ASSUMED_COST_SHARE 0.1

/* From the worst answer to the best. */
enum purchase {
	PURCHASE_UNKNOWN,
	PURCHASE_NO,
	PURCHASE_MARGINAL, /* a card pays at its likely estimate, but not at its low one */
	PURCHASE_TRIAL,	   /* it pays at its low estimate, which is only modelled */
	PURCHASE_BUY,	   /* it pays at the low end of a measured profile */
};

/* Why no card pays, or why that is unknown. */
enum obstacle {
	OBSTACLE_NONE,

	OBSTACLE_NO_DATA,
	OBSTACLE_LITTLE_TRAFFIC,
	OBSTACLE_POLLING,
	OBSTACLE_NO_SAMPLES,
	OBSTACLE_UNSEEN_WORK,

	OBSTACLE_IDLE,
	OBSTACLE_LOCAL_TRAFFIC,
	OBSTACLE_QUOTA,
	OBSTACLE_ONE_THREAD,
	OBSTACLE_PEER,
	OBSTACLE_LOSS,
	OBSTACLE_LINK,
	OBSTACLE_CONNECTIONS,
	OBSTACLE_SMALL_GAIN,
};

/* The size of a tier of servers like this one. Every figure is NAN unless --servers was given. */
struct tier_size {
	double servers, target_load;
	double needed;		 /* to carry today's traffic at the target load */
	double after_free;	 /* the same after the free changes */
	struct range with_card;	 /* the same with the card too; the low estimate needs the most */
	struct range net_saving; /* servers saved less cards bought, if a server's cost is known */
};

struct decision {
	enum purchase purchase;
	enum obstacle obstacle;
	const struct prediction *free; /* all the free changes together, or NULL */
	const struct prediction *card; /* the card that pays, or NULL */
	const struct prediction *best; /* the same, or else the card that comes nearest, or NULL */

	/* These are NAN without a card. */
	double cost_share; /* the card's price, as a share of a server's cost */
	bool price_assumed;
	struct range servers_saved_share;
	double break_even_cost_share;

	/* What the link and the card must carry at the new peak, at the high estimate. */
	double peak_bits_per_s, peak_packets_per_s;

	struct tier_size tier;

	/* Sentences for people. Each may be empty, except for the one about the card. */
	char about_free[400], about_card[700], about_tier[400];
};

/* @w holds the warnings about the same predictions, which must outlive the decision. */
void decision_make(struct decision *d, const struct predictions *p, const struct warnings *w);

/* Sizes a tier whose servers have this load. @free and @card may be NULL. */
struct tier_size tier_size_for(const struct what_if *what_if, double servers, double load,
			       const struct prediction *free, const struct prediction *card);

/* A card's price as a share of a server's cost. It is NAN unless both are known. */
double card_cost_share(const struct prediction *card, const struct what_if *what_if);

/* The names that JSON uses. The obstacle's is NULL if there is none. */
const char *purchase_name(enum purchase purchase);
const char *obstacle_name(enum obstacle obstacle);

/* A few words for a table, such as "trial a card". */
const char *purchase_words(enum purchase purchase);

#endif /* LAWS_ADVICE_DECISION_H */
