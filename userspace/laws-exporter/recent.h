/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_RECENT_H
#define LAWS_EXPORTER_RECENT_H

/* A report on the recent past, for gauges. It covers between one and two spans of covered time. */
#include "advice/evaluation.h"
#include "snapshot/snapshot_sum.h"

/* Starts zeroed, and must not be moved. */
struct recent {
	struct snapshot_sum sums[2];  /* staggered by one span; the first is the older */
	struct evaluation evaluation; /* empty if an interval was added since it was made */
};

/* The interval must not be a gap. Its owners are left out. */
void recent_add(struct recent *recent, struct snapshot start, struct snapshot end,
		uint64_t span_ns);

/* Returns NULL before the first interval. The report is valid until the next one. */
const struct report *recent_report(struct recent *recent, const struct query *query);
void recent_free(struct recent *recent);

#endif /* LAWS_EXPORTER_RECENT_H */
