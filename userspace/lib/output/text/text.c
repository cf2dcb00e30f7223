// SPDX-License-Identifier: GPL-2.0-only
#include <libsmartcols/libsmartcols.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/escape.h"
#include "output/text/text.h"

#define PARAGRAPH_WIDTH 78

void print_paragraph(FILE *out, const char *lead, const char *text, struct style style)
{
	print_wrapped(out, lead, text, PARAGRAPH_WIDTH, style.utf8);
}

void print_warning(FILE *out, const struct warning *warning, struct style style)
{
	print_paragraph(out, "  - ", warning->message, style);
}

void print_warnings(FILE *out, const struct warnings *warnings, struct style style)
{
	fputs(warnings->count ? "\n" : "", out);
	for_each(warning, warnings->list, warnings->count)
		print_warning(out, warning, style);
}

void print_verdict(FILE *out, const char *text, struct style style)
{
	fputs(style.color ? "\033[1m" : "", out);
	print_paragraph(out, "", text, style);
	fputs(style.color ? "\033[0m" : "", out);
}

struct libscols_table *table_new(const char *const *headings)
{
	struct libscols_table *table = must(scols_new_table());

	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	scols_table_set_column_separator(table, "   ");
	for (; *headings; headings++) {
		bool right = **headings == '>';

		must(scols_table_new_column(table, *headings + right, 0,
					    right ? SCOLS_FL_RIGHT : 0));
	}
	return table;
}

void table_add(struct libscols_table *table, const char *const *cells)
{
	struct libscols_line *line = must(scols_table_new_line(table, NULL));

	for (size_t i = 0; cells[i]; i++)
		scols_line_set_data(line, i, cells[i]);
}

static const char *cell_text(struct libscols_table *table, size_t line, size_t column)
{
	return scols_cell_get_data(scols_line_get_cell(scols_table_get_line(table, line), column)) ?:
		       "";
}

static size_t column_width(struct libscols_table *table, size_t column)
{
	size_t width = strlen(scols_cell_get_data(
		scols_column_get_header(scols_table_get_column(table, column))));

	for (size_t line = 0; line < scols_table_get_nlines(table); line++)
		width = MAX(width, strlen(cell_text(table, line, column)));
	return width;
}

/* The library's own wrapping splits words, so this gives it line breaks to follow. */
void table_wrap(struct libscols_table *table)
{
	size_t last = scols_table_get_ncols(table) - 1, room = PARAGRAPH_WIDTH;
	struct libscols_column *column = scols_table_get_column(table, last);

	for (size_t i = 0; i < last; i++)
		room -= MIN(room, column_width(table, i) +
					  strlen(scols_table_get_column_separator(table)));
	for (size_t line = 0; line < scols_table_get_nlines(table); line++) {
		char *text = NULL;
		size_t size;
		FILE *out = must(open_memstream(&text, &size));

		print_wrapped(out, "", cell_text(table, line, last), room, true);
		fclose(out);
		text[size - 1] = '\0';
		scols_line_refer_data(scols_table_get_line(table, line), last, text);
	}
	scols_column_set_flags(column, SCOLS_FL_WRAP);
	scols_column_set_safechars(column, "\n");
	scols_column_set_wrapfunc(column, scols_wrapnl_chunksize, scols_wrapnl_nextchunk, NULL);
}

void table_print_and_free(struct libscols_table *table, FILE *out)
{
	char *text = NULL, *rest, *line;

	scols_print_table_to_string(table, &text);
	rest = must(text);
	while ((line = strsep(&rest, "\n"))) {
		int length = (int)strlen(line);

		while (length && line[length - 1] == ' ')
			length--;
		if (length)
			fprintf(out, "  %.*s\n", length, line);
	}
	free(text);
	scols_unref_table(table);
}

void print_line(FILE *out, const char *lead, const char *text, struct style style)
{
	char *safe = escape(text, style.utf8);

	fprintf(out, "%s%s\n", lead, safe);
	free(safe);
}
