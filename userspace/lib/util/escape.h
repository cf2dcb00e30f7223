/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_ESCAPE_H
#define LAWS_UTIL_ESCAPE_H

#include <stdbool.h>
#include <stdio.h>

/*
 * Returns a copy of @text, for free(), that is safe to show: control characters, marks that
 * reorder text and bytes that are not UTF-8 become \xNN. Without @utf8, so does all but ASCII.
 */
char *escape(const char *text, bool utf8);

/* Makes any text safe in an element or an attribute. */
void print_markup_text(FILE *out, const char *text);

#endif /* LAWS_UTIL_ESCAPE_H */
