// SPDX-License-Identifier: GPL-2.0-only
/* One line for each interval. The lines appear one at a time, so the columns have fixed widths. */
#include <stdlib.h>

#include "output/fields.h"
#include "output/output.h"
#include "output/phrases.h"

#define DATE_WIDTH 10

static void print_cell(FILE *out, const char *text, int width)
{
	fprintf(out, width ? "%*s " : "%*s", width, text);
}

/* A line with a time leaves out one column, to fit in 80. */
static bool is_shown(const struct field *field, bool timed)
{
	return !timed || field != &fields[FIELD_cpus_freed];
}

void text_stat_introduction(FILE *out, const struct report *r)
{
	fprintf(out, "The benefit is for %s. 'laws report' decides what to buy.\n",
		predictions_nic(&r->predicted)->kind == PREDICTION_IDEAL ?
			"an ideal NIC" :
			"the NIC that you described");
}

void text_stat_header(FILE *out, const struct report *r, bool timed, struct style style)
{
	if (timed)
		fprintf(out, "%.*s", DATE_WIDTH,
			format_local_time((int64_t)r->interval.end->wall_ns).text);
	for_each_field(field, IN_STAT) {
		const char *heading = greek(field->heading, style);

		/* printf() pads by bytes, and a Greek letter has two. */
		if (is_shown(field, timed))
			print_cell(out, heading, field->width + (heading != field->heading));
	}
	fputc('\n', out);
}

void text_stat_line(FILE *out, const struct report *r, bool timed)
{
	if (timed)
		fprintf(out, "%-*s", DATE_WIDTH,
			format_local_time((int64_t)r->interval.end->wall_ns).text + DATE_WIDTH + 1);
	for_each_field(field, IN_STAT) {
		char *text = field_format(field, r);

		if (is_shown(field, timed))
			print_cell(out, text, field->width);
		free(text);
	}
	fputc('\n', out);
	for_each(warning, r->advice.warnings.list, r->advice.warnings.count)
		if (warning->flags & AFFECTS_COUNTS)
			fprintf(out, "  - %s\n", warning->summary);
}
