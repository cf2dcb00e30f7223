/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_OUTPUT_HTML_MARKUP_H
#define LAWS_OUTPUT_HTML_MARKUP_H

/* HTML elements. Their text is escaped. */
#include <stdio.h>

/* @class may be NULL. */
void page_element(FILE *out, const char *tag, const char *class, const char *text);

/* Prints the headings if @cells is NULL. A heading that starts with '>' is aligned to the right. */
void page_row(FILE *out, const char *const *headings, const char *const *cells);

/* A table that scrolls sideways on a narrow screen, and its headings. */
void page_table_begin(FILE *out, const char *const *headings);
void page_table_end(FILE *out);

#endif /* LAWS_OUTPUT_HTML_MARKUP_H */
