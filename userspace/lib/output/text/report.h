/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_TEXT_REPORT_H
#define LAWS_OUTPUT_TEXT_REPORT_H

/* The sections of a report in text, and the pieces that "laws top" shares. */
#include "advice/owner_table.h"
#include "output/phrases.h"
#include "output/text/text.h"

#define ROW_TEXT_SIZE 160

void print_details(FILE *out, const struct report *report, struct style style);
void print_predictions(FILE *out, const struct report *report, struct style style);
void print_remedies(FILE *out, const struct decision *d, const struct predictions *p,
		    struct style style);
void print_explanation(FILE *out, const struct predictions *p, struct style style);
void print_transports(FILE *out, const struct measurements *m, struct style style);

/* Returns whether any slice was large enough to print. */
bool print_slices(FILE *out, const char *lead, const struct slice *slices, size_t count,
		  struct style style);

/* One line with a, o, the ratios and the payload. */
struct sentence describe_costs(const struct measurements *m, struct style style);

/*
 * What one interval shows, and how to get a decision, for which an interval is too short.
 */
struct sentence describe_interval(const struct report *report);

/* One heading of the table of owners, and the cells of a row that come before the name. */
void describe_heading(char text[ROW_TEXT_SIZE], enum column column, enum view view,
		      struct style style);
void describe_row(char text[ROW_TEXT_SIZE], const struct owner_row *row, enum view view);
bool row_is_shown(const struct owner_row *row);
const char *table_footnote(enum view view);

#endif /* LAWS_OUTPUT_TEXT_REPORT_H */
