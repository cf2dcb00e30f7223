// SPDX-License-Identifier: GPL-2.0-only
/* CSV for spreadsheets, as in RFC 4180 and in UTF-8. An unknown value is an empty cell. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "output/fields.h"
#include "output/output.h"
#include "util/escape.h"

/* A spreadsheet runs a cell that looks like a formula, even in quotes, unless it starts with '. */
static void print_text(FILE *out, const char *text)
{
	char *safe = escape(text, true);
	bool quoted = strpbrk(safe, "\",;") || *safe == ' ';

	fprintf(out, "%s%s", quoted ? "\"" : "",
		strspn(safe + strspn(safe, " "), "=+-@") ? "'" : "");
	for (const char *c = safe; *c; c++)
		fprintf(out, *c == '"' ? "\"%c" : "%c", *c);
	fputs(quoted ? "\"" : "", out);
	free(safe);
}

/* Prints the header if @report is NULL. */
static void print_record(FILE *out, const struct report *report, unsigned int outputs)
{
	const char *separator = "";

	for_each_field(field, outputs) {
		struct field_value value = report ? field_value(field, report) :
						    (struct field_value){};

		fputs(separator, out);
		separator = ",";
		if (!report || value.text)
			print_text(out, value.text ?: field->name);
		else if (isfinite(value.number))
			fprintf(out, "%.13g", value.number + 0.0);
		free(value.text);
	}
	fputs("\r\n", out);
}

void csv_report(FILE *out, const struct report *report, const struct owner_table *table, bool first)
{
	/* Only "laws report" has a history. */
	unsigned int outputs = IN_CSV | (report->interval.history ? IN_REPORT_CSV : 0);

	if (first)
		print_record(out, NULL, outputs);
	if (!table->known)
		print_record(out, report, outputs);
	for_each(row, table->rows, table->owners.count) {
		struct report owner;

		report_make_for_owner(&owner, table->host, row->owner, false);
		print_record(out, &owner, outputs);
		report_free(&owner);
	}
}
