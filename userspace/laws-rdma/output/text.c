// SPDX-License-Identifier: GPL-2.0-only
/* Renders a layout for a terminal. */
#include "laws-rdma/output/layout.h"
#include "output/text/text.h"

static void heading(struct layout *layout, const char *text)
{
	fprintf(layout->out, layout->style.color ? "\n\033[1m%s\033[0m\n" : "\n%s\n", text);
	layout->in_section = true;
}

static void paragraph(struct layout *layout, const char *text)
{
	/* Every paragraph but the first comes below a heading, and is indented. */
	if (layout->in_section)
		fputc('\n', layout->out);
	print_paragraph(layout->out, layout->in_section ? "  " : "", text, layout->style);
}

static void table(struct layout *layout, const char *const *headings)
{
	layout->text_table = table_new(headings);
}

static void row(struct layout *layout, const char *const *cells)
{
	table_add(layout->text_table, cells);
}

static void table_end(struct layout *layout)
{
	fputc('\n', layout->out);
	table_print_and_free(layout->text_table, layout->out);
}

void text_result(FILE *out, const struct bench_result *result, struct style style)
{
	struct layout layout = { heading, paragraph, table, row, table_end, out, .style = style };

	lay_out_result(&layout, result);
}
