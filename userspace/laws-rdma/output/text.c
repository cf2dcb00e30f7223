// SPDX-License-Identifier: GPL-2.0-only
#include "laws-rdma/output/result_output.h"
#include "output/text/text.h"

static void heading(struct layout *layout, const char *text)
{
	fprintf(layout->out, layout->style.color ? "\n\033[1m%s\033[0m\n" : "\n%s\n", text);
}

static void paragraph(struct layout *layout, const char *text)
{
	/* Only the first has nothing above it. */
	if (layout->state)
		fputc('\n', layout->out);
	print_paragraph(layout->out, layout->state ? "  " : "", text, layout->style);
	layout->state = layout;
}

static void table(struct layout *layout, const char *const *headings)
{
	layout->state = table_new(headings);
}

static void row(struct layout *layout, const char *const *cells)
{
	table_add(layout->state, cells);
}

static void table_end(struct layout *layout)
{
	fputc('\n', layout->out);
	table_print_and_free(layout->state, layout->out);
	layout->state = layout;
}

void text_result(FILE *out, const struct bench_result *result, struct style style)
{
	struct layout layout = { heading,   paragraph,	table,	       row,
				 table_end, .out = out, .style = style };

	lay_out_result(&layout, result);
}
