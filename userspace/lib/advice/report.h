/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_REPORT_H
#define LAWS_ADVICE_REPORT_H

/* Every step from two snapshots to a report and a table, live or replayed. */
#include "advice/table.h"

struct query {
	const struct cpu_list *cpus;
	const struct what_if *what_if;
	struct scope scope;
	enum view view;
};

/* Zero it to begin. It points into itself, so it cannot be moved. */
struct analysis {
	struct interval interval;
	struct report host;
	struct owner owner; /* these two if there is a scope */
	struct part part;
	const struct report *report; /* the host's or the scope's */
	struct table table;
};

/* Replaces what it held. @history may be NULL; it, @end and @question must outlive the analysis. */
void analysis_make(struct analysis *analysis, const struct snapshot *start,
		   const struct snapshot *end, const struct query *query,
		   const struct history *history);

/* Makes the table anew, after the question's view has changed. */
void analysis_tabulate(struct analysis *analysis, const struct query *query);
void analysis_free(struct analysis *analysis);

static inline bool query_needs_rows(const struct query *query)
{
	return query->view || !scope_is_host(&query->scope);
}

#endif /* LAWS_ADVICE_REPORT_H */
