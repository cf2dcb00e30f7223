// SPDX-License-Identifier: GPL-2.0-only
/* For spreadsheets: RFC 4180 in UTF-8, with JSON's names for the columns. Unknown is empty. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/format.h"
#include "util/escape.h"
#include "output/output.h"

/* With no values, each cell is its column's name. */
struct record {
	FILE *out;
	bool names, begun;
};

static bool begin_cell(struct record *line, const char *name)
{
	fprintf(line->out, "%s%s", line->begun ? "," : "", line->names ? name : "");
	line->begun = true;
	return !line->names;
}

static void put_number(struct record *line, const char *name, double value)
{
	if (begin_cell(line, name) && isfinite(value))
		fprintf(line->out, "%.13g", value + 0.0);
}

/* A spreadsheet would run a cell that starts as a formula does, even in quotes. */
static void put_text(struct record *line, const char *name, const char *text)
{
	char *safe;
	bool quoted;

	if (!begin_cell(line, name) || !text)
		return;
	safe = escape(text, true);
	quoted = strpbrk(safe, "\",;") || *safe == ' ';
	fprintf(line->out, "%s%s", quoted ? "\"" : "",
		strspn(safe + strspn(safe, " "), "=+-@") ? "'" : "");
	for (const char *c = safe; *c; c++)
		fprintf(line->out, *c == '"' ? "\"%c" : "%c", *c);
	fputs(quoted ? "\"" : "", line->out);
	free(safe);
}

static void put_line(FILE *out, const struct report *r, bool names)
{
	const struct interval *in = r->interval;
	const struct offload *offload = report_offload(r);
	struct record line = { out, names };
	char codes[1024] = "";

	for (size_t i = 0; i < r->warnings.count; i++)
		append(codes, sizeof(codes), "%s%s", i ? " " : "", r->warnings.list[i].code);
	put_text(&line, "local_time", format_local_time((int64_t)in->end->wall_ns).text);
	put_number(&line, "unix_time_s", (double)in->end->wall_ns / NS_PER_S);
	put_text(&line, "host", in->end->host);
	put_text(&line, "name", in->owner ? in->owner->name : NULL);
	put_number(&line, "pid", in->owner && in->owner->pid ? (double)in->owner->pid : NAN);
	put_number(&line, "interval_s", in->seconds);
	put_number(&line, "cpus", in->gap ? NAN : in->cpus);
	put_number(&line, "cpu_utilization", r->busy);
	put_text(&line, "limiting_link", r->limiting ? r->limiting->usage->name : NULL);
	put_number(&line, "link_utilization", r->limiting ? r->limiting->utilization : NAN);
	put_number(&line, "payload_bytes_per_s", r->bytes);
	put_number(&line, "a_cpus", r->a_cpus);
	put_number(&line, "o_cpus", r->o_cpus);
	put_number(&line, "a_ns_per_byte", r->a);
	put_number(&line, "o_ns_per_byte", r->o);
	put_number(&line, "gamma", r->gamma);
	put_number(&line, "sigma", r->sigma);
	put_number(&line, "benefit", offload->prediction.benefit);
	put_number(&line, "benefit_low", offload->benefit.low);
	put_number(&line, "benefit_high", offload->benefit.high);
	put_number(&line, "cpus_freed", offload->cpus_freed);
	put_text(&line, "verdict_code", r->verdict_code);
	put_text(&line, "warnings", codes);
	fputs("\r\n", out);
}

void csv_report(FILE *out, const struct report *report, const struct table *table, bool first)
{
	if (first)
		put_line(out, report, true);
	if (!table->known)
		put_line(out, report, false);
	for (size_t i = 0; i < table->owners.count; i++) {
		struct part part;

		part_make(&part, table->host, table->rows[i].owner, table->what_if);
		put_line(out, &part.report, false);
		part_free(&part);
	}
}
