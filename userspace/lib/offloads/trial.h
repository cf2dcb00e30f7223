/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OFFLOADS_TRIAL_H
#define LAWS_OFFLOADS_TRIAL_H

/* The change that was made between two runs, and what the first run predicts for it. */
#include "offloads/prediction.h"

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

#endif /* LAWS_OFFLOADS_TRIAL_H */
