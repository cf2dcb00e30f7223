// SPDX-License-Identifier: GPL-2.0-only
/* The table of owners. Its widths are fixed, so that columns do not move between intervals. */
#include <string.h>

#include "output/fields.h"
#include "output/output.h"
#include "output/text/report.h"

#define PID_WIDTH 7

static const struct field *const columns[] = {
	[COLUMN_A_CPUS] = &fields[FIELD_a_cpus],
	[COLUMN_O_CPUS] = &fields[FIELD_o_cpus],
	[COLUMN_BYTES] = &fields[FIELD_payload_bytes_per_s],
	[COLUMN_A] = &fields[FIELD_a_ns_per_byte],
	[COLUMN_O] = &fields[FIELD_o_ns_per_byte],
	[COLUMN_GAMMA] = &fields[FIELD_gamma],
	[COLUMN_BENEFIT] = &fields[FIELD_benefit],
};

void describe_heading(char text[ROW_TEXT_SIZE], enum column column, enum view view,
		      struct style style)
{
	*text = '\0';
	if (column != COLUMN_NAME) {
		const struct field *field = columns[column];
		const char *heading = greek(field->heading, style);

		/* printf() pads by bytes, and a Greek letter has two. */
		append(text, ROW_TEXT_SIZE, "%*s ", field->width + (heading != field->heading),
		       heading);
	} else if (view == VIEW_PROCESS) {
		append(text, ROW_TEXT_SIZE, "%*s %s", PID_WIDTH, "pid", view_name(view));
	} else {
		append(text, ROW_TEXT_SIZE, " %s", view_name(view));
	}
}

static struct formatted format_cell(const struct owner_row *row, enum column column)
{
	const struct field *field = columns[column];
	double value = row->value[column];
	struct formatted cell = { "" };

	if (column == COLUMN_BYTES && value == 0)
		return format_number(0);
	if (column == COLUMN_BENEFIT && value >= 100)
		return (struct formatted){ ">+9999%" };
	APPEND(cell.text, "%s%s", column == COLUMN_BENEFIT && row->bound ? "<" : "",
	       field->format(value).text);
	/* A ratio that does not fit comes from very few bytes, so its digits mean little. */
	if (field->format == format_number && (int)strlen(cell.text) > field->width)
		snprintf(cell.text, sizeof(cell.text), value < 1 ? "%.4f" : "%.0e", value);
	return cell;
}

void describe_row(char text[ROW_TEXT_SIZE], const struct owner_row *row, enum view view)
{
	*text = '\0';
	for (enum column column = 0; column < COLUMN_NAME; column++)
		append(text, ROW_TEXT_SIZE, "%*s ", columns[column]->width,
		       format_cell(row, column).text);
	/* With a precision of 0, a pid of 0 prints as blanks. */
	if (view == VIEW_PROCESS)
		append(text, ROW_TEXT_SIZE, "%*.0u", PID_WIDTH, row->owner->pid);
	append(text, ROW_TEXT_SIZE, " ");
}

bool row_is_shown(const struct owner_row *row)
{
	return !counts_are_zero(&row->owner->counts);
}

const char *table_footnote(enum view view)
{
	return view == VIEW_DEVICE ?
		       "Estimated: softirq time is shared out by packets, application time by bytes." :
		       "Estimated: softirq and interrupt time is shared out by packets.";
}

void text_table(FILE *out, const struct owner_table *table, size_t max_rows, struct style style)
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
		if (!row_is_shown(row) || count++ >= max_rows)
			continue;
		describe_row(text, row, table->view);
		print_line(out, format_text("  %s", text).text, row->owner->name, style);
	}
	if (count > max_rows)
		fprintf(out,
			"  %zu more rows are not shown; --json and 'laws top' have them all.\n",
			count - max_rows);
	fprintf(out,
		"  In the headings, 'a' is application time and 'o' is network overhead.\n  %s\n\n",
		table_footnote(table->view));
}
