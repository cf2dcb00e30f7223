// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "advice/report.h"
#include "offloads/catalogue.h"

void analysis_tabulate(struct analysis *a, const struct query *q)
{
	table_free(&a->table);
	table_make(&a->table, &a->host, q->view, &q->scope, q->what_if);
}

void analysis_make(struct analysis *a, const struct snapshot *start, const struct snapshot *end,
		   const struct query *q, const struct history *history)
{
	bool scoped = !scope_is_host(&q->scope);
	struct report *report = &a->host;

	analysis_free(a);
	interval_make(&a->interval, start, end, q->cpus);
	/* Without rows nothing is known of a scope, and the host's figures must not pass for its. */
	a->interval.gap |= query_needs_rows(q) && !a->interval.deltas;
	a->interval.history = scoped && !a->interval.gap ? NULL : history;
	report_make(&a->host, &a->interval, q->what_if);
	if (scoped && !a->interval.gap) {
		owner_of_scope(&a->owner, &a->interval, &q->scope);
		a->owner.history = history;
		part_make(&a->part, &a->host, &a->owner, q->what_if);
		report = &a->part.report;
	}
	breakdown_make(&report->breakdown, report, &a->host, start);
	report->explained = q->what_if->offload;
	if (report->breakdown.known)
		rank_offers(report, &a->host, start, q->what_if);
	add_sample_findings(report);
	a->report = report;
	analysis_tabulate(a, q);
}

void analysis_free(struct analysis *a)
{
	table_free(&a->table);
	part_free(&a->part);
	free(a->owner.name);
	a->owner.name = NULL;
	report_free(&a->host);
	interval_free(&a->interval);
	a->report = NULL;
}
