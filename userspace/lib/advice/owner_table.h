/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_OWNER_TABLE_H
#define LAWS_ADVICE_OWNER_TABLE_H

/* The main figures for each process, cgroup or device, as --by and "laws top" show them. */
#include "advice/report.h"

enum column {
	COLUMN_A_CPUS,
	COLUMN_O_CPUS,
	COLUMN_BYTES, /* per second */
	COLUMN_A,
	COLUMN_O,
	COLUMN_GAMMA,
	COLUMN_BENEFIT,
	COLUMN_NAME,
};

struct owner_row {
	const struct owner *owner;
	double value[COLUMN_NAME];
	bool bound; /* the benefit is only an upper bound */
};

struct owner_table {
	enum view view; /* VIEW_NONE if there is no table */
	bool known;
	const struct report *host;
	struct owners owners;
	struct owner_row *rows; /* one for each owner */
};

/* The rows are sorted by network overhead. @host must outlive the table. */
void owner_table_make(struct owner_table *table, const struct report *host, enum view view,
		      const struct scope *scope);
void owner_table_free(struct owner_table *table);

/* Sorts numbers in descending order and names in ascending order. Unknown values always come last. */
void owner_table_sort(struct owner_table *table, enum column column, bool reverse);

#endif /* LAWS_ADVICE_OWNER_TABLE_H */
