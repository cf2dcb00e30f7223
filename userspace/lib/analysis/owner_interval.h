/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ANALYSIS_OWNER_INTERVAL_H
#define LAWS_ANALYSIS_OWNER_INTERVAL_H

/* A report on one owner, made as the host's is. It points into itself, so it cannot be moved. */
#include "analysis/owners.h"
#include "analysis/measurements.h"

struct part {
	struct interval interval;
	struct report report;
};

/* @host and @owner must outlive the part. */
void part_make(struct part *part, const struct report *host, const struct owner *owner,
	       const struct what_if *what_if);
void part_free(struct part *part);

#endif /* LAWS_ANALYSIS_OWNER_INTERVAL_H */
