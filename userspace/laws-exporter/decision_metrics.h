/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_EXPORTER_DECISION_METRICS_H
#define LAWS_EXPORTER_DECISION_METRICS_H

/* The gauges for the decision, each change and each card. Every label comes from a fixed list. */
#include <stdio.h>

#include "advice/report.h"

void print_decision_metrics(FILE *out, const struct report *report);

#endif /* LAWS_EXPORTER_DECISION_METRICS_H */
