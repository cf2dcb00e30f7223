// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "advice/evaluation.h"
#include "analysis/owners/owner_interval.h"

void evaluation_tabulate(struct evaluation *e, const struct query *q)
{
	owner_table_free(&e->table);
	owner_table_make(&e->table, &e->host, q->view, &q->scope);
}

/* Makes the host's interval. Returns whether there is a scope, and something is known about it. */
static bool begin(struct evaluation *e, const struct snapshot *start, const struct snapshot *end,
		  const struct query *q)
{
	struct interval *in = &e->host.interval;

	evaluation_free(e);
	interval_make(in, start, end, q->cpus);
	/* Without rows nothing is known about a scope. Do not show the host's figures in its place. */
	in->gap |= query_needs_rows(q) && !in->deltas;
	return !scope_is_host(&q->scope) && !in->gap;
}

const struct measurements *evaluation_measure(struct evaluation *e, const struct snapshot *start,
					      const struct snapshot *end, const struct query *q)
{
	bool scoped = begin(e, start, end, q);
	struct report *host = &e->host, *owner = &e->scoped;

	measurements_make(&host->measured, &host->interval, NULL, q->what_if->link_speed);
	if (!scoped)
		return &host->measured;
	owner_of_scope(&e->owner, &host->interval, &q->scope);
	e->owner.history = NULL;
	owner_interval_make(&owner->interval, &host->measured, &e->owner);
	measurements_make(&owner->measured, &owner->interval, &host->measured,
			  q->what_if->link_speed);
	return &owner->measured;
}

void evaluation_make(struct evaluation *e, const struct snapshot *start, const struct snapshot *end,
		     const struct query *q, const struct history *history)
{
	struct interval *in = &e->host.interval;
	bool scoped = begin(e, start, end, q);

	in->history = scoped ? NULL : history;
	report_make(&e->host, NULL, q->what_if, !scoped);
	if (scoped) {
		owner_of_scope(&e->owner, in, &q->scope);
		e->owner.history = history;
		report_make_for_owner(&e->scoped, &e->host, &e->owner, true);
	}
	e->report = scoped ? &e->scoped : &e->host;
	evaluation_tabulate(e, q);
}

void evaluation_free(struct evaluation *e)
{
	owner_table_free(&e->table);
	report_free(&e->scoped);
	free(e->owner.name);
	e->owner.name = NULL;
	report_free(&e->host);
	e->report = NULL;
}
