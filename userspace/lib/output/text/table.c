// SPDX-License-Identifier: GPL-2.0-only
/* Rows of owners. The widths are fixed, so that columns stay still from one interval to the next. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/format.h"
#include "util/escape.h"
#include "output/phrases.h"
#include "output/text/text.h"

#define PID_WIDTH 7

static const struct {
	const char *heading;
	int width;
} columns[] = {
	[COLUMN_A_CPUS] = { "a CPUs", 6 },   [COLUMN_O_CPUS] = { "o CPUs", 6 },
	[COLUMN_BYTES] = { "payload", 9 },   [COLUMN_A] = { "a ns/B", 7 },
	[COLUMN_O] = { "o ns/B", 6 },	     [COLUMN_GAMMA] = { "gamma", 6 },
	[COLUMN_BENEFIT] = { "benefit", 7 }, [COLUMN_NAME] = { "name", 0 },
};

/* printf() pads by bytes, and a Greek letter has two. */
void describe_heading(char text[ROW_TEXT_SIZE], enum column column, enum view view,
		      struct style style)
{
	const char *heading = greek(columns[column].heading, style);

	*text = '\0';
	if (column != COLUMN_NAME)
		append(text, ROW_TEXT_SIZE, "%*s ",
		       columns[column].width + (heading != columns[column].heading), heading);
	else if (view == VIEW_PROCESS)
		append(text, ROW_TEXT_SIZE, "%*s %s", PID_WIDTH, "pid", view_name(view));
	else
		append(text, ROW_TEXT_SIZE, " %s", view_name(view));
}

/* A ratio that does not fit comes from a trickle of bytes, and its digits mean little. */
static struct formatted as_ratio(double value, int width)
{
	struct formatted figure = format_number(value);

	if ((int)strlen(figure.text) > width)
		snprintf(figure.text, sizeof(figure.text), value < 1 ? "%.4f" : "%.0e", value);
	return figure;
}

static struct formatted as_cell(const struct table_row *row, enum column column)
{
	double value = row->figure[column];
	struct formatted bound = { "<" };

	if (column == COLUMN_A_CPUS || column == COLUMN_O_CPUS)
		return format_cpus(value);
	if (column == COLUMN_BYTES)
		return value == 0 ? format_number(0) : format_bit_rate(8 * value);
	if (column != COLUMN_BENEFIT)
		return as_ratio(value, columns[column].width);
	if (value >= 100)
		return (struct formatted){ ">+9999%" };
	append(bound.text, sizeof(bound.text), "%s", format_gain(value).text);
	return row->bound ? bound : format_gain(value);
}

void describe_row(char text[ROW_TEXT_SIZE], const struct table_row *row, enum view view)
{
	*text = '\0';
	for (enum column column = 0; column < COLUMN_NAME; column++)
		append(text, ROW_TEXT_SIZE, "%*s ", columns[column].width,
		       as_cell(row, column).text);
	/* No pid prints as nothing. */
	if (view == VIEW_PROCESS)
		append(text, ROW_TEXT_SIZE, "%*.0u", PID_WIDTH, row->owner->pid);
	append(text, ROW_TEXT_SIZE, " ");
}

bool row_is_shown(const struct table_row *row)
{
	return !counts_are_zero(&row->owner->counts);
}

const char *table_footnote(enum view view)
{
	return view == VIEW_DEVICE ?
		       "Estimates: softirq time is shared by packets, and a by bytes." :
		       "Softirq and interrupt time is shared by packets: an estimate.";
}

void text_table(FILE *out, const struct table *table, size_t most, struct style style)
{
	char text[ROW_TEXT_SIZE];
	size_t count = 0;

	if (!table || !table->known)
		return;
	fputs("  ", out);
	for (enum column column = 0; column <= COLUMN_NAME; column++) {
		describe_heading(text, column, table->view, style);
		fputs(text, out);
	}
	fputc('\n', out);

	for_each(row, table->rows, table->owners.count) {
		char *name;

		if (!row_is_shown(row) || count++ >= most)
			continue;
		describe_row(text, row, table->view);
		name = escape(row->owner->name, style.utf8);
		fprintf(out, "  %s%s\n", text, name);
		free(name);
	}
	if (count > most)
		fprintf(out, "  And %zu more, which --json and 'laws top' show.\n", count - most);
	fprintf(out, "  %s\n\n", table_footnote(table->view));
}

void describe_costs(char *line, size_t size, const struct report *r, struct style style)
{
	append(line, size, "a %s  o %s ns/byte   %s %s  %s %s   payload %s",
	       format_number(r->a).text, format_number(r->o).text, greek("gamma", style),
	       format_number(r->gamma).text, greek("sigma", style), format_number(r->sigma).text,
	       format_bit_rate(8 * r->bytes).text);
}

void text_batch(FILE *out, const struct report *r, const struct table *table, struct style style)
{
	char line[512] = "", *safe;

	append(line, sizeof(line), "%s   ",
	       format_local_time((int64_t)r->interval->end->wall_ns).text);
	describe_host(line, sizeof(line), r);
	safe = escape(line, style.utf8);
	*line = '\0';
	describe_costs(line, sizeof(line), r, style);
	fprintf(out, "%s\n%s\n", safe, line);
	free(safe);
	print_paragraph(out, "", r->verdict, style);
	for (size_t i = 0; i < r->warnings.count; i++)
		fprintf(out, "%s%s", i ? ", " : "Warnings: ", r->warnings.list[i].code);
	fputs(r->warnings.count ? "\n\n" : "\n", out);
	text_table(out, table, SIZE_MAX, style);
}
