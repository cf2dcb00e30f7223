/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_OWNERS_OWNER_INTERVAL_H
#define LAWS_ANALYSIS_OWNERS_OWNER_INTERVAL_H

/* One owner's part of the host's interval, from which a report is made in the same way. */
#include "analysis/measurements.h"
#include "analysis/owners/owners.h"

/* @host and @owner must outlive the interval. Free it with interval_free(). */
void owner_interval_make(struct interval *interval, const struct measurements *host,
			 const struct owner *owner);

#endif /* LAWS_ANALYSIS_OWNERS_OWNER_INTERVAL_H */
