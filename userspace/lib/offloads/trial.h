/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_TRIAL_H
#define LAWS_OFFLOADS_TRIAL_H

/* The change that was made between two runs, and what the first run predicts for it. */
#include "offloads/prediction.h"

/* The rows of the catalogue that "laws try" has a recipe for. */
#define LIVE_TRIAL_NAMES \
	"checksum, tso, gro, hw_gro, big_tcp, coalescing, flow_steering, udp_gso, tunnel_offload"

struct trial {
	uint64_t changes;	  /* a bit for each row of the catalogue */
	const struct card *card;  /* the one that --card names, or NULL */
	char title[256];	  /* such as "TSO and sendfile"; empty if no change is known */
	bool changes_application; /* the change alters the application's time and its calls */

	struct prediction predicted; /* if the CPUs are the limit */
	const char *problem;	     /* why there is no prediction, or NULL */
};

/* Finds the change from the settings, from the samples, and from --offload and --card. */
void trial_make(struct trial *trial, const struct predictions *before,
		const struct predictions *after);

/* Whether "laws try NAME" can make a predicted change: it is a setting that can be undone at once. */
bool trial_can_run_live(const struct prediction *prediction);

#endif /* LAWS_OFFLOADS_TRIAL_H */
