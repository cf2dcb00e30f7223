/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_FLEET_H
#define LAWS_ADVICE_FLEET_H

/*
 * Many hosts, grouped into tiers. Each tier gets one decision, and the fleet gets their total.
 * Only a summary of each host's report is kept, so that a large fleet fits in memory.
 */
#include "advice/report.h"

/* Every name is outside text. A figure is NAN if it is unknown. */
struct fleet_host {
	char *name, *file;
	char *changes; /* when its setup changed, and which period was judged; may be NULL */
	const char *tier;
	size_t number; /* how many hosts were added before it */

	double cpus, busy_cpus, load;
	double bytes; /* payload per second */
	double gamma, sigma;

	/* The LAWS bound: the ideal NIC, or the one that the user described. */
	double benefit, cpus_freed;
	struct range benefit_range;

	/* The decision that the host would get by itself. */
	enum purchase purchase;
	enum obstacle obstacle;
	const struct card *card; /* NULL unless one pays */
	uint64_t free_changes;	 /* a bit for each row of the catalogue */
};

struct tier {
	char *name;
	const struct fleet_host *hosts; /* a part of the fleet's array */
	size_t nr_hosts;
	size_t nr_unknown;    /* hosts that have no decision */
	size_t nr_blocked;    /* hosts with a limit that no card could lift */
	double busy_cpus;     /* the sum over the hosts */
	double load;	      /* the mean over the hosts */
	double unknown_share; /* of the work that the free changes leave, on hosts not fully judged */

	/*
	 * The hosts' plans combined: the free steps, all of those together, and each card, after
	 * the changes that --profile and --offload ask about. There are no measurements behind these,
	 * so predicted.measured is NULL and the ratios are unknown. The CPUs freed are the sum over the recorded hosts.
	 */
	struct predictions predicted;
	struct decision decision; /* decision.tier is filled in even without --servers */
	char about_hosts[1400];	  /* which hosts gain nothing or are unknown; may be empty */
	char notes[400];	  /* about --profile and --offload; may be empty */
	char *message;		  /* all the sentences together */

	/*
	 * The same tier once for each cross-check, with each host's second opinion where it has one.
	 * Once the fleet is finished, an element is NULL if no host has one.
	 */
	struct tier *second_opinions[NR_CROSS_CHECKS];

	struct tier_sum *sum; /* only while hosts are being added */
};

/* The sum over the tiers. A tier without a decision gets no cards. */
struct fleet_total {
	double servers, needed, after_free, after_free_at_most;
	struct range with_cards; /* the servers that are left, in all tiers */
	struct range cards;	 /* to buy: one for each server that is left in a tier that gains */
	struct range net_saving; /* NAN unless a server's cost is known */
	size_t nr_undecided;	 /* tiers */
	char message[700];
};

/* Start with only @what_if set. It must outlive the fleet. */
struct fleet {
	const struct what_if *what_if;
	struct fleet_host *hosts; /* tier by tier, and within a tier the highest bound first */
	size_t count;
	struct tier *tiers; /* the one that would save the most servers first */
	size_t nr_tiers;
	size_t nr_skipped; /* recordings that could not be read */
	struct fleet_total total;

	struct fleet_warning {
		const char *code, *summary;
		unsigned int flags;
		size_t nr_hosts;
	} warnings[NR_WARNINGS];
	size_t nr_warnings;
};

/* Copies what it needs, so the report may be freed afterwards. */
void fleet_add(struct fleet *fleet, const struct report *report, const char *tier);

/* Sorts the hosts and makes the decisions. Call it once, after the last host. */
void fleet_finish(struct fleet *fleet);
void fleet_free(struct fleet *fleet);

/* The order of the released "hosts" list, for qsort(): the highest bound first. */
int fleet_host_order(const void *left, const void *right);

#endif /* LAWS_ADVICE_FLEET_H */
