/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_ESCAPE_H
#define LAWS_UTIL_ESCAPE_H

/* Makes untrusted text, such as a process name, safe to print. */
#include <stdbool.h>
#include <stdio.h>

/*
 * Returns a copy of @text, which the caller frees. Control characters, line separators,
 * bidirectional controls and invalid UTF-8 become \xNN. Unless @utf8 is set, so does every
 * non-ASCII byte.
 */
char *escape(const char *text, bool utf8);

/* Prints @text, escaped and wrapped. @lead starts the first line, and sets the others' indent. */
void print_wrapped(FILE *out, const char *lead, const char *text, size_t width, bool utf8);

/* Prints @text, escaped for an HTML or SVG element or attribute. */
void print_markup_text(FILE *out, const char *text);

#endif /* LAWS_UTIL_ESCAPE_H */
