// SPDX-License-Identifier: GPL-2.0-only
#include "output/html/markup.h"
#include "util/escape.h"

void page_element(FILE *out, const char *tag, const char *class, const char *text)
{
	fprintf(out, "<%s%s%s%s>", tag, class ? " class=\"" : "", class ?: "", class ? "\"" : "");
	print_markup_text(out, text);
	fprintf(out, "</%s>\n", tag);
}

void page_row(FILE *out, const char *const *headings, const char *const *cells)
{
	fputs("<tr>", out);
	for (size_t i = 0; headings[i]; i++) {
		bool numeric = *headings[i] == '>';

		page_element(out, cells ? "td" : "th", numeric ? "figure" : NULL,
			     cells ? cells[i] : headings[i] + numeric);
	}
	fputs("</tr>\n", out);
}

void page_table_begin(FILE *out, const char *const *headings)
{
	fputs("<div class=\"table\"><table>", out);
	page_row(out, headings, NULL);
}

void page_table_end(FILE *out)
{
	fputs("</table></div>\n", out);
}
