/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_WHAT_IF_H
#define LAWS_OFFLOADS_WHAT_IF_H

/* The user's assumptions about the hardware that might be bought. */
#include "model/laws.h"
#include "store/card.h"
#include "store/profile.h"

/* A number is NAN and a pointer is NULL unless the user gave it. */
struct what_if {
	double link_speed, nic_rate; /* bits per second */
	double alpha, beta, share;
	const struct rdma_profile *rdma_profile;
	const struct change_profile *change_profile;
	const char *offload; /* the name of the catalogue's entry to explain */

	const struct card *cards; /* those to judge */
	size_t nr_cards;
	uint64_t allowed; /* a bit for each row of the catalogue that --allow names */

	/* The tier and its prices. Unlike the numbers above, each is 0 unless the user gave it. */
	uint64_t servers;
	double target_load, server_cost, card_price;
};

/* Whether the user described a NIC. If not, an ideal NIC is assumed. */
bool what_if_has_nic(const struct what_if *what_if);

/*
 * Adds the user's NIC to @ratios, in which gamma and sigma are set. The user's share is of the
 * @offloadable share of the overhead. @host_rate is the bits per second that the CPUs could put through the link if the application took no time.
 */
struct ratios what_if_apply(const struct what_if *what_if, struct ratios ratios, double offloadable,
			    double host_rate);

#endif /* LAWS_OFFLOADS_WHAT_IF_H */
