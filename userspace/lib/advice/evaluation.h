/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_EVALUATION_H
#define LAWS_ADVICE_EVALUATION_H

/* Everything that a command shows about two snapshots, whether they are live or recorded. */
#include "advice/owner_table.h"

/* What the user asked about. */
struct query {
	const struct cpu_list *cpus;
	const struct what_if *what_if;
	struct scope scope;
	enum view view;
};

/* Zero it before the first use. It points into itself, so it must not be moved. */
struct evaluation {
	const struct report *report; /* on the scope if the query has one, and else on the host */
	struct owner_table table;

	struct report host, scoped;
	struct owner owner; /* the whole scope */
};

/* Replaces its contents. @history may be NULL. It, @end and @query must outlive the evaluation. */
void evaluation_make(struct evaluation *evaluation, const struct snapshot *start,
		     const struct snapshot *end, const struct query *query,
		     const struct history *history);

/* The same, but it makes only the measurements, without their breakdown. That is much quicker. */
const struct measurements *evaluation_measure(struct evaluation *evaluation,
					      const struct snapshot *start,
					      const struct snapshot *end,
					      const struct query *query);

/* Makes the table again, after the query's view has changed. */
void evaluation_tabulate(struct evaluation *evaluation, const struct query *query);
void evaluation_free(struct evaluation *evaluation);

static inline bool query_needs_rows(const struct query *query)
{
	return query->view || !scope_is_host(&query->scope);
}

#endif /* LAWS_ADVICE_EVALUATION_H */
