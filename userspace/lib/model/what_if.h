/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_MODEL_WHAT_IF_H
#define LAWS_MODEL_WHAT_IF_H

#include <stdbool.h>

#include "model/laws.h"
#include "model/rdma_cost.h"

/* What the user supposes; each is NAN unless given. */
struct what_if {
	double link_speed, nic_rate; /* bits per second */
	double alpha, beta, share;
	const struct rdma_profile *rdma_profile; /* these are NULL unless given */
	const struct change_profile *change_profile;
	const char *offload; /* the catalogue's entry to explain */
};

/* If not, the NIC is an ideal one. */
bool what_if_has_nic(const struct what_if *what_if);

/*
 * Completes @ratios, of which gamma and sigma are set, with the NIC that the user supposes.
 * @host_rate is the bits per second that the CPUs could put through the link with no application.
 */
struct ratios what_if_apply(const struct what_if *what_if, struct ratios ratios,
			    double default_share, double host_rate);

#endif /* LAWS_MODEL_WHAT_IF_H */
