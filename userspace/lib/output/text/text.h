/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_TEXT_TEXT_H
#define LAWS_OUTPUT_TEXT_TEXT_H

/* Paragraphs and tables for a terminal. */
#include <stdio.h>

#include "advice/warning.h"
#include "output/style.h"

struct libscols_table;

/* Like print_wrapped(), at the usual width. */
void print_paragraph(FILE *out, const char *lead, const char *text, struct style style);

/* Escapes @text but does not wrap it, so that a command can be pasted. */
void print_line(FILE *out, const char *lead, const char *text, struct style style);

/* Prints a paragraph in bold, if the style has colour. */
void print_verdict(FILE *out, const char *text, struct style style);

void print_warning(FILE *out, const struct warning *warning, struct style style);

/* Prints a blank line and then the warnings, if there are any. */
void print_warnings(FILE *out, const struct warnings *warnings, struct style style);

/* The lists end with NULL. A heading that starts with '>' aligns its column to the right. */
struct libscols_table *table_new(const char *const *headings);
void table_add(struct libscols_table *table, const char *const *cells);

/* Wraps the last column, if the table would be wider than a paragraph. */
void table_wrap(struct libscols_table *table);
void table_print_and_free(struct libscols_table *table, FILE *out);

#define CELLS(...) ((const char *const[]){ __VA_ARGS__, NULL })

#endif /* LAWS_OUTPUT_TEXT_TEXT_H */
