/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_TABLE_H
#define LAWS_ADVICE_TABLE_H

/* The main figures of each owner in a view. */
#include "analysis/owner_interval.h"

enum column {
	COLUMN_A_CPUS,
	COLUMN_O_CPUS,
	COLUMN_BYTES, /* per second */
	COLUMN_A,
	COLUMN_O,
	COLUMN_GAMMA,
	COLUMN_BENEFIT, /* or its upper bound */
	COLUMN_NAME,
};

struct table_row {
	const struct owner *owner;
	double figure[COLUMN_NAME];
	bool bound; /* the benefit is only that */
};

struct table {
	enum view view; /* VIEW_NONE if there is no table */
	bool known;
	const struct report *host;
	const struct what_if *what_if;
	struct owners owners;
	struct table_row *rows; /* one for each */
};

/* Rows come by their network time. @host and @what_if must outlive the table. */
void table_make(struct table *table, const struct report *host, enum view view,
		const struct scope *scope, const struct what_if *what_if);
void table_free(struct table *table);

/* The largest figure or the first name comes first, and what is unknown always last. */
void table_sort(struct table *table, enum column column, bool reverse);

#endif /* LAWS_ADVICE_TABLE_H */
