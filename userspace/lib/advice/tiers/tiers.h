/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_TIERS_TIERS_H
#define LAWS_ADVICE_TIERS_TIERS_H

/*
 * The steps of fleet.c. A host with w busy CPUs and a gain b needs w / (1 + b) CPUs afterwards.
 * Those add up over a tier, and gains do not, so a tier's gain is found from the CPUs.
 */
#include "advice/fleet.h"

/* One change, added up over the hosts on which it was predicted. */
struct change_sum {
	struct prediction change; /* has no benefit until the tier is decided */
	size_t nr_hosts;
	double saved; /* busy CPUs that the same traffic would no longer need */
	struct range saved_range;
	double peak_bits_per_s, peak_packets_per_s; /* the highest of any host */
	bool is_estimate;			    /* on some host it is not measured */
};

struct tier_sum {
	struct change_sum *changes;
	size_t nr_changes;

	size_t reported[NR_OBSTACLES]; /* hosts, by the obstacle that their own reports give */
	bool has_second_opinion;

	/* By each host's obstacle before its second opinions. The tier has its own. */
	size_t hosts[NR_OBSTACLES];
	double busy_cpus[NR_OBSTACLES];
	size_t unweighed[NR_OBSTACLES]; /* hosts whose busy CPUs are unknown */

	double unseen_cpus; /* of hosts whose cards were judged, but with some offload unknown */
	double loads;
	size_t nr_loads;
	size_t nr_without_speed; /* hosts that would gain, but whose link states no speed */
	size_t nr_with_tls_13;	 /* hosts on which only the version rules TLS offload out */
	bool has_small_packets;
};

void tier_begin(struct tier *tier);
void tier_add_host(struct tier *tier, const struct report *report);

/* The sums are not needed once the tier is decided and put in words. */
void tier_free_sums(struct tier *tier);
void tier_free_predictions(struct tier *tier);

/* Fills in the predictions and the decision, and then the sentences. */
void tier_decide(struct tier *tier, const struct what_if *what_if, double servers);
void tier_put_in_words(struct tier *tier);

void fleet_total_put_in_words(struct fleet_total *total, const struct fleet *fleet);

#endif /* LAWS_ADVICE_TIERS_TIERS_H */
