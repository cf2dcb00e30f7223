// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "output/fleet_table.h"
#include "output/phrases.h"
#include "util/escape.h"

struct row {
	char **cell;
	bool is_heading;
	struct style style;
};

static void add_cell(struct row *row, const char *heading, const char *text)
{
	*row->cell++ = escape(row->is_heading ? heading : text, row->style.utf8);
}

char **fleet_cells(const struct fleet_host *host, struct style style)
{
	static const struct fleet_host nobody = { "", "", .tier = "" };
	const struct fleet_host *h = host ?: &nobody;
	char **cells = must(calloc(MAX_FLEET_COLUMNS + 1, sizeof(*cells)));
	struct row row = { cells, !host, style };

	add_cell(&row, "host", h->name);
	if (style.verbose) {
		add_cell(&row, "tier", h->tier);
		add_cell(&row, ">CPUs", format_number(h->cpus).text);
		add_cell(&row, ">payload", format_bit_rate(8 * h->bytes).text);
	}
	add_cell(&row, ">load", format_percent(h->load).text);
	add_cell(&row, format_text(">%s", greek("gamma", style)).text,
		 format_number(h->gamma).text);
	add_cell(&row, format_text(">%s", greek("sigma", style)).text,
		 format_number(h->sigma).text);
	add_cell(&row, ">bound",
		 format_range(format_gain, h->benefit_range.low, h->benefit_range.high).text);
	add_cell(&row, "by itself", purchase_words(h->purchase));
	if (style.verbose)
		add_cell(&row, "card or reason",
			 h->card		     ? h->card->title :
			 obstacle_words(h->obstacle) ?:
						       "");
	add_cell(&row, "file", h->file);
	return cells;
}

void fleet_cells_free(char **cells)
{
	for (char **cell = cells; *cell; cell++)
		free(*cell);
	free(cells);
}
