/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_TEXT_TEXT_H
#define LAWS_OUTPUT_TEXT_TEXT_H

/* What the text presenters share. */
#include "output/output.h"

struct libscols_table;

const char *greek(const char *name, struct style style);
const char *limit_words(enum limit limit);

/* Escapes @text and wraps it, with @lead before the first line and as much space before others. */
void print_paragraph(FILE *out, const char *lead, const char *text, struct style style);
void print_wrapped(FILE *out, const char *lead, const char *text, size_t width, struct style style);
void print_warning(FILE *out, const struct warning *warning, struct style style);

/* Adds to @line. */
void describe_costs(char *line, size_t size, const struct report *report, struct style style);

/* A table's headings one at a time, and all of a row that comes before its name. */
#define ROW_TEXT_SIZE 160
void describe_heading(char text[ROW_TEXT_SIZE], enum column column, enum view view,
		      struct style style);
void describe_row(char text[ROW_TEXT_SIZE], const struct table_row *row, enum view view);
bool row_is_shown(const struct table_row *row);
const char *table_footnote(enum view view);

void print_parts(FILE *out, const struct report *report, struct style style);
void print_offers(FILE *out, const struct report *report, struct style style);
void print_working(FILE *out, const struct report *report, struct style style);
void print_rdma(FILE *out, const struct report *report, struct style style);

/* The lists end with NULL. A heading that starts with '>' makes a column of figures. */
struct libscols_table *table_new(const char *const *headings);
void table_add(struct libscols_table *table, const char *const *cells);
void table_print_and_free(struct libscols_table *table, FILE *out);

#define CELLS(...) ((const char *const[]){ __VA_ARGS__, NULL })

#endif /* LAWS_OUTPUT_TEXT_TEXT_H */
