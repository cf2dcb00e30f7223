// SPDX-License-Identifier: GPL-2.0-only
/* Renders a layout as a self-contained HTML page. */
#include "laws-rdma/output/layout.h"
#include "output/html/markup.h"

static const char page_start[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	"<title>laws-rdma</title><style>\n"
	":root { color-scheme: light dark }\n"
	"body { font: 15px/1.45 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }\n"
	"p { max-width: 48rem }\n"
	"figure { display: inline-block; vertical-align: top; width: 34rem; max-width: 100%; margin: 0 1rem 1.5rem 0 }\n"
	"figcaption { font-weight: 600 }\n"
	"svg text { font-size: 12px; fill: currentColor }\n"
	".grid { stroke: #8884 }\n"
	".key span { font-size: 13px; white-space: nowrap; margin-right: .6em }\n"
	"table { display: block; overflow-x: auto; border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
	"th, td { padding: .1em .7em; text-align: left; white-space: nowrap; border-bottom: 1px solid #8884 }\n"
	".figure { text-align: right }\n"
	"</style></head><body>\n<h1>laws-rdma</h1>\n";

static void heading(struct layout *layout, const char *text)
{
	page_element(layout->out, "h2", NULL, text);
}

static void paragraph(struct layout *layout, const char *text)
{
	page_element(layout->out, "p", NULL, text);
}

static void table(struct layout *layout, const char *const *headings)
{
	layout->headings = headings;
	fputs("<table>", layout->out);
	page_row(layout->out, headings, NULL);
}

static void row(struct layout *layout, const char *const *cells)
{
	page_row(layout->out, layout->headings, cells);
}

static void table_end(struct layout *layout)
{
	fputs("</table>\n", layout->out);
}

void html_result(FILE *out, const struct bench_result *result)
{
	struct layout layout = {
		heading, paragraph, table, row, table_end, out, .with_charts = true
	};

	fputs(page_start, out);
	lay_out_result(&layout, result);
	fputs("</body></html>\n", out);
}
