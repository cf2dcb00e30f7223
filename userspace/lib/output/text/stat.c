// SPDX-License-Identifier: GPL-2.0-only
/* One line for each interval. The lines appear one at a time, so the columns have fixed widths. */
#include <stdlib.h>

#include "output/fields.h"
#include "output/output.h"
#include "output/phrases.h"

static void print_cell(FILE *out, const char *text, int width)
{
	fprintf(out, width ? "%*s " : "%*s", width, text);
}

void text_stat_header(FILE *out, bool timed, struct style style)
{
	if (timed)
		fprintf(out, "%-19s ", "ending at");
	for_each_field(field, IN_STAT) {
		const char *heading = greek(field->heading, style);

		/* printf() pads by bytes, and a Greek letter has two. */
		print_cell(out, heading, field->width + (heading != field->heading));
	}
	fputc('\n', out);
}

void text_stat_line(FILE *out, const struct report *r, bool timed)
{
	if (timed)
		fprintf(out, "%s ", format_local_time((int64_t)r->interval.end->wall_ns).text);
	for_each_field(field, IN_STAT) {
		char *text = field_format(field, r);

		print_cell(out, text, field->width);
		free(text);
	}
	for_each(warning, r->advice.warnings.list, r->advice.warnings.count)
		if (warning->flags & AFFECTS_COUNTS)
			fprintf(out, " (%s)", warning->code);
	fputc('\n', out);
}
