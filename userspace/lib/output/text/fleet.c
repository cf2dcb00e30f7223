// SPDX-License-Identifier: GPL-2.0-only
#include "output/fields.h"
#include "output/output.h"
#include "output/text/text.h"

void text_fleet(FILE *out, const struct fleet *fleet, struct style style)
{
	char **cells = fleet_cells(NULL, style);
	struct libscols_table *table = table_new((const char *const *)cells);

	for (size_t i = 0; i < fleet->count; i++) {
		fleet_cells_free(cells);
		cells = fleet_cells(fleet->hosts[i], style);
		table_add(table, (const char *const *)cells);
	}
	fleet_cells_free(cells);
	table_print_and_free(table, out);
	fputc('\n', out);
	print_paragraph(
		out, "",
		"Each row covers the busy periods of one recording. The benefit is the gain in peak throughput, and freed is the number of CPUs freed. 'laws report FILE' explains a host's verdict and gives its warnings.",
		style);
}
