/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_PROMETHEUS_H
#define LAWS_EXPORTER_PROMETHEUS_H

/* All the metrics, as the text that Prometheus reads. */
#include <stdio.h>

#include "laws-exporter/metric_counters.h"

struct metrics {
	bool up;
	double budget;
	double process_s, attaching_s; /* of CPU time */
	uint64_t windows;
	const struct metric_counters *counters;
	const struct report *report;   /* for the gauges, or NULL */
	const struct report *decision; /* for the gauges of changes and cards, or NULL */
};

void prometheus_metrics(FILE *out, const struct metrics *metrics);

/* Only the metrics that say whether the others are current. @updated_ns is a Unix time. */
void prometheus_status(FILE *out, bool up, int64_t updated_ns);

#endif /* LAWS_EXPORTER_PROMETHEUS_H */
