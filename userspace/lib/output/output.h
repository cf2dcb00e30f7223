/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_OUTPUT_H
#define LAWS_OUTPUT_OUTPUT_H

#include <stdio.h>

#include "analysis/comparison.h"
#include "model/sweep.h"
#include "advice/table.h"

struct style {
	bool utf8; /* if not, Greek letters are spelled out */
	bool color;
};

/* Reports on recordings, in the order in which they are shown. */
struct fleet {
	const struct report **hosts;
	size_t count;
};

/* Here and below, @table may be NULL. */
void text_report(FILE *out, const struct report *report, const struct table *table,
		 struct style style);
void text_sweep(FILE *out, const struct sweep *study, struct style style);
void text_stat_header(FILE *out, bool timed, struct style style);
void text_stat_line(FILE *out, const struct report *report, bool timed);
void text_fleet(FILE *out, const struct fleet *fleet, struct style style);
void text_change(FILE *out, const struct change *change, struct style style);

/* The first @most rows, if there is a table. */
void text_table(FILE *out, const struct table *table, size_t most, struct style style);

/* What laws top shows, for a pipe. */
void text_batch(FILE *out, const struct report *report, const struct table *table,
		struct style style);

/* With @stream, the object takes one line. */
void json_report(FILE *out, const struct report *report, const struct table *table, bool stream);
void json_sweep(FILE *out, const struct sweep *study);
void json_fleet(FILE *out, const struct fleet *fleet);
void json_change(FILE *out, const struct change *change);

/* A line for each row of the table or, with none, for the report. The @first has the headings. */
void csv_report(FILE *out, const struct report *report, const struct table *table, bool first);

void html_report(FILE *out, const struct report *report, const struct table *services);
void html_fleet(FILE *out, const struct fleet *fleet);
void html_sweep(FILE *out, const struct sweep *study);

#endif /* LAWS_OUTPUT_OUTPUT_H */
