// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "util/escape.h"
#include "output/phrases.h"
#include "output/text/text.h"

void text_fleet(FILE *out, const struct fleet *fleet, struct style style)
{
	struct libscols_table *table = NULL;

	for (size_t i = 0; i <= fleet->count; i++) {
		struct fleet_row row = fleet_row(i ? fleet->hosts[i - 1] : NULL, style);
		char *cells[FLEET_COLUMNS + 1] = {};

		for (size_t column = 0; column < FLEET_COLUMNS; column++)
			cells[column] = escape(row.cell[column], style.utf8);
		if (table)
			table_add(table, (const char *const *)cells);
		else
			table = table_new((const char *const *)cells);
		for (size_t column = 0; column < FLEET_COLUMNS; column++)
			free(cells[column]);
	}
	table_print_and_free(table, out);
	fputs("\nEach row is of that recording's busy periods. 'laws report FILE' gives its\nverdict and warnings.\n",
	      out);
}
