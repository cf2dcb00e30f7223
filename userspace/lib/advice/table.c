// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "advice/table.h"

static struct table_row summarise(const struct owner *owner, const struct report *r)
{
	const struct offload *offload = report_offload(r);
	bool bound = isnan(offload->prediction.benefit) && isfinite(offload->benefit.high);

	return (struct table_row){ owner,
				   { r->a_cpus, r->o_cpus, r->bytes, r->a, r->o, r->gamma,
				     bound ? offload->benefit.high : offload->prediction.benefit },
				   bound };
}

void table_make(struct table *table, const struct report *host, enum view view,
		const struct scope *scope, const struct what_if *what_if)
{
	*table = (struct table){ view, view && host->interval->deltas, host, what_if };
	if (!table->known)
		return;

	owners_make(&table->owners, host->interval, view, scope);
	table->rows = must(calloc(table->owners.count + 1, sizeof(*table->rows)));
	for (size_t i = 0; i < table->owners.count; i++) {
		struct part part;

		part_make(&part, host, &table->owners.list[i], what_if);
		table->rows[i] = summarise(&table->owners.list[i], &part.report);
		part_free(&part);
	}
	table_sort(table, COLUMN_O_CPUS, false);
}

void table_free(struct table *table)
{
	owners_free(&table->owners);
	free(table->rows);
	*table = (struct table){};
}

struct order {
	enum column column;
	int sign;
};

static int larger_first(double x, double y)
{
	return (x < y) - (x > y);
}

static int in_order(const void *left, const void *right, void *data)
{
	const struct table_row *x = left, *y = right;
	const struct order *order = data;
	int names = strverscmp(x->owner->name, y->owner->name) ?:
			    larger_first(y->owner->pid, x->owner->pid);
	double u, v;

	if (order->column == COLUMN_NAME)
		return order->sign * names;
	u = x->figure[order->column];
	v = y->figure[order->column];
	if (isnan(u) != isnan(v))
		return isnan(u) ? 1 : -1;
	return order->sign * larger_first(u, v)						?:
		       larger_first(x->figure[COLUMN_A_CPUS], y->figure[COLUMN_A_CPUS]) ?:
											  names;
}

void table_sort(struct table *table, enum column column, bool reverse)
{
	if (table->rows)
		qsort_r(table->rows, table->owners.count, sizeof(*table->rows), in_order,
			&(struct order){ column, reverse ? -1 : 1 });
}
