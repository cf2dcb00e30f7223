/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_DECISION_H
#define LAWS_ADVICE_DECISION_H

/* The buyer's decision: which free changes to make, whether a card pays after them, and what it saves. */
#include "advice/warning.h"
#include "offloads/prediction.h"

/* Without prices, a card is assumed to cost this share of a server. */
#define ASSUMED_COST_SHARE 0.1

/* A card with more offloads must gain this much more than a simpler one, after its price. */
#define CLEARLY_BETTER 0.02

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
	OBSTACLE_DISAGREEMENT, /* the answer depends on which of two sources is believed */
	OBSTACLE_FEW_INTERVALS,
	OBSTACLE_OVERFLOW,

	OBSTACLE_IDLE,
	OBSTACLE_LOCAL_TRAFFIC,
	OBSTACLE_QUOTA,
	OBSTACLE_ONE_THREAD,
	OBSTACLE_PEER,
	OBSTACLE_LOSS,
	OBSTACLE_LINK,
	OBSTACLE_CONNECTIONS,
	OBSTACLE_SMALL_GAIN,
	OBSTACLE_FEW_SERVERS, /* a card would pay in a large tier, but not in whole servers here */
	NR_OBSTACLES
};

static inline bool obstacle_is_unknown(enum obstacle obstacle)
{
	return obstacle && obstacle < OBSTACLE_IDLE;
}

/* Whether it is a limit that no card could lift. */
static inline bool obstacle_is_limit(enum obstacle obstacle)
{
	return obstacle >= OBSTACLE_IDLE && obstacle < OBSTACLE_CONNECTIONS;
}

/* Whether it is a limit that freeing CPU time would not lift. */
static inline bool obstacle_is_outside(enum obstacle obstacle)
{
	return obstacle == OBSTACLE_PEER || obstacle == OBSTACLE_LOSS || obstacle == OBSTACLE_LINK;
}

/* The size of a tier of servers like this one. Every figure is NAN unless --servers was given. */
struct tier_size {
	double servers, target_load;
	double needed;		   /* to carry today's traffic at the target load */
	double after_free;	   /* the same after the free changes */
	double after_free_at_most; /* the same at their low estimate */
	struct range with_card;	   /* the same with the card too; the low estimate needs the most */
	struct range net_saving; /* servers saved less cards bought, if a server's cost is known */
};

struct decision {
	enum purchase purchase;
	enum obstacle obstacle;
	enum obstacle first_obstacle;  /* the same before any second opinion was heard */
	const struct prediction *free; /* all the free changes together, or NULL */
	bool has_options;	       /* whether the plan's options are worth showing */
	const struct prediction *card; /* the card that pays, or NULL */
	const struct prediction *best; /* the same, or else the card that comes nearest, or NULL */

	double servers_left; /* after the free changes, not rounded; NAN unless --servers was given */

	/* These are NAN without a card. */
	double cost_share; /* the card's price, as a share of a server's cost */
	bool price_assumed;
	struct range servers_saved_share;
	double break_even_cost_share;

	/* What the link and the card must carry at the new peak, at the high estimate. */
	double peak_bits_per_s, peak_packets_per_s;

	struct tier_size tier;

	/* Sentences for people. Each may be empty, except for the one about the card. */
	char about_free[800], about_card[700], about_option[400], about_tier[400];
};

#define DECISION_EMPTY                                           \
	((struct decision){ .servers_left = NAN,                 \
			    .cost_share = NAN,                   \
			    .servers_saved_share = { NAN, NAN }, \
			    .break_even_cost_share = NAN,        \
			    .peak_bits_per_s = NAN,              \
			    .peak_packets_per_s = NAN })

/* @w holds the warnings about the same predictions, which must outlive the decision. */
void decision_make(struct decision *d, const struct predictions *p, const struct warnings *w);

/* Two steps of that, which a tier shares: they set purchase and best, and then card and its savings. */
void decision_choose_card(struct decision *d, const struct predictions *p,
			  const struct warnings *w);
void decision_take_card(struct decision *d, const struct what_if *what_if);

/* Whether a second opinion, which was made from @others, gives the same answer for the same card. */
bool decision_is_confirmed(const struct decision *d, const struct decision *other,
			   const struct predictions *others, const struct warnings *w);

/* Makes the decision unknown, because a second opinion does not confirm it. Free changes stay. */
void decision_withdraw(struct decision *d, const struct what_if *what_if, double load);

/* The share of the work that the free changes leave which may be network work of an unknown kind. */
double decision_unseen_share(const struct decision *d, const struct measurements *m);

/* Whether a profiled card is in use already, and whether a measurement applies to this host. */
bool card_is_in_place(const struct prediction *card, const struct warnings *w);
bool card_is_proven(const struct prediction *card, const struct warnings *w);

/* The new peak as a multiple of today's traffic, at the high estimate. The changes may be NULL. */
double peak_growth(const struct measurements *m, const struct prediction *free,
		   const struct prediction *card);

/* The share of the servers that a gain in peak throughput saves. */
double saved_share(double benefit);

/* The servers that a tier needs after the free changes, not rounded. @free may be NULL. */
double servers_after(const struct what_if *what_if, double servers, double load,
		     const struct prediction *free);

/* Whether a gain pays for a card in each server. If @servers is not NAN, only whole servers count. */
bool gain_pays(double benefit, double cost_share, double servers);

/* Whether the best card fails to pay only because the tier is small. */
bool tier_is_too_small(const struct decision *d, const struct what_if *what_if);

/* Sizes a tier whose servers have this load. @free and @card may be NULL. */
struct tier_size tier_size_for(const struct what_if *what_if, double servers, double load,
			       const struct prediction *free, const struct prediction *card);

/* A card's price as a share of a server's cost. It is NAN unless both are known. */
double card_cost_share(const struct prediction *card, const struct what_if *what_if);

/* The same, or else the share that is assumed. */
double judged_cost_share(const struct card *card, const struct what_if *what_if);

/* The names that JSON uses. The obstacle's is NULL if there is none. */
const char *purchase_name(enum purchase purchase);
const char *obstacle_name(enum obstacle obstacle);

/* A few words for a table, such as "trial a card". */
const char *purchase_words(enum purchase purchase);

/* A clause, such as "the link is the limit", or NULL if there is no obstacle. */
const char *obstacle_words(enum obstacle obstacle);

#endif /* LAWS_ADVICE_DECISION_H */
