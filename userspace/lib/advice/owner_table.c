// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "advice/owner_table.h"

static struct owner_row row_of(const struct owner *owner, const struct report *r)
{
	const struct measurements *m = &r->measured;
	const struct prediction *nic = predictions_nic(&r->predicted);
	bool bound = prediction_is_bound(nic);

	return (struct owner_row){ owner,
				   { m->a_cpus, m->o_cpus, m->bytes, m->a, m->o, m->gamma,
				     bound ? nic->benefit.high : nic->likely.benefit },
				   bound };
}

void owner_table_make(struct owner_table *table, const struct report *host, enum view view,
		      const struct scope *scope)
{
	*table = (struct owner_table){ view, view && host->interval.deltas, host };
	if (!table->known)
		return;

	owners_make(&table->owners, &host->interval, view, scope);
	table->rows = must(calloc(table->owners.count + 1, sizeof(*table->rows)));
	for (size_t i = 0; i < table->owners.count; i++) {
		struct report report;

		report_make_for_owner(&report, host, &table->owners.list[i], false);
		table->rows[i] = row_of(&table->owners.list[i], &report);
		report_free(&report);
	}
	owner_table_sort(table, COLUMN_O_CPUS, false);
}

void owner_table_free(struct owner_table *table)
{
	owners_free(&table->owners);
	free(table->rows);
	*table = (struct owner_table){};
}

struct order {
	enum column column;
	int sign;
};

static int in_order(const void *left, const void *right, void *data)
{
	const struct owner_row *x = left, *y = right;
	const struct order *order = data;
	int names = strverscmp(x->owner->name, y->owner->name) ?:
								 ORDER(x->owner->pid, y->owner->pid);
	double u, v;

	if (order->column == COLUMN_NAME)
		return order->sign * names;
	u = x->value[order->column];
	v = y->value[order->column];
	if (isnan(u) != isnan(v))
		return isnan(u) ? 1 : -1;
	return order->sign * ORDER(v, u)				       ?:
		       ORDER(y->value[COLUMN_A_CPUS], x->value[COLUMN_A_CPUS]) ?:
										 names;
}

void owner_table_sort(struct owner_table *table, enum column column, bool reverse)
{
	if (table->rows)
		qsort_r(table->rows, table->owners.count, sizeof(*table->rows), in_order,
			&(struct order){ column, reverse ? -1 : 1 });
}
