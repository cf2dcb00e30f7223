/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_OUTPUT_H
#define LAWS_OUTPUT_OUTPUT_H

/* Writes each kind of result as text, JSON, CSV or HTML. A @table may be NULL, except in CSV and HTML. */
#include <stdio.h>

#include "advice/comparison_report.h"
#include "advice/fleet.h"
#include "advice/owner_table.h"
#include "advice/stacks/stack_advice.h"
#include "model/sweep.h"
#include "output/spool.h"
#include "output/style.h"

void text_report(FILE *out, const struct report *report, const struct owner_table *table,
		 struct style style);
void text_sweep(FILE *out, const struct sweep *sweep, const struct warnings *warnings,
		struct style style);
void text_stacks(FILE *out, const struct stack_advice *advice, struct style style);
void text_comparison(FILE *out, const struct comparison_report *report, struct style style);

/* With @timed, the header starts with the date, and each line with the time at which its interval ended. */
void text_stat_introduction(FILE *out, const struct report *report);
void text_stat_header(FILE *out, const struct report *report, bool timed, struct style style);
void text_stat_line(FILE *out, const struct report *report, bool timed);

/* Prints at most @max_rows rows. */
void text_table(FILE *out, const struct owner_table *table, size_t max_rows, struct style style);

/* What "laws top" prints when its output is not a terminal. */
void text_batch(FILE *out, const struct report *report, const struct owner_table *table,
		struct style style);

/* With @stream, the object takes one line. */
void json_report(FILE *out, const struct report *report, const struct owner_table *table,
		 bool stream);
void json_sweep(FILE *out, const struct sweep *sweep, const struct warnings *warnings);
void json_stacks(FILE *out, const struct stack_advice *advice);
void json_comparison(FILE *out, const struct comparison_report *report);

/*
 * Each host of a fleet is written to a spool when it is added, and @hosts is that spool. Text needs
 * one only for --by and --offload.
 */
void text_fleet_host(FILE *out, const struct report *report, const struct owner_table *table,
		     struct style style);
void text_fleet(FILE *out, const struct fleet *fleet, const struct spool *hosts,
		struct style style);
void json_fleet_host(FILE *out, const struct report *report, const struct owner_table *table);
void json_fleet(FILE *out, const struct fleet *fleet, const struct spool *hosts);

/* Prints a line for each row of the table, or else one for the report. @first adds the header. */
void csv_report(FILE *out, const struct report *report, const struct owner_table *table,
		bool first);

void html_report(FILE *out, const struct report *report, const struct owner_table *table);
void html_fleet(FILE *out, const struct fleet *fleet);
void html_sweep(FILE *out, const struct sweep *sweep);

#endif /* LAWS_OUTPUT_OUTPUT_H */
