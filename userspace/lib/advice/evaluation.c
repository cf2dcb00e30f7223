// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "advice/evaluation.h"

void evaluation_tabulate(struct evaluation *e, const struct query *q)
{
	owner_table_free(&e->table);
	owner_table_make(&e->table, &e->host, q->view, &q->scope);
}

void evaluation_make(struct evaluation *e, const struct snapshot *start, const struct snapshot *end,
		     const struct query *q, const struct history *history)
{
	struct interval *in = &e->host.interval;
	bool scoped;

	evaluation_free(e);
	interval_make(in, start, end, q->cpus);
	/* Without rows nothing is known about a scope. Do not show the host's figures in its place. */
	in->gap |= query_needs_rows(q) && !in->deltas;
	scoped = !scope_is_host(&q->scope) && !in->gap;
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
