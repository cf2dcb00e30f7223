/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_PLAIN_TEXT_H
#define LAWS_UTIL_PLAIN_TEXT_H

/* Undoes what editors, word processors and web pages do to text. */
#include "util/base.h"

/*
 * Returns a copy of @text, which the caller frees. Its lines end in \n, its blanks, quotes and
 * dashes are ASCII, and it has no invisible marks.
 */
char *plain_text(const char *text);

/* The same for a file's @size bytes, which may be UTF-16. Returns NULL if they are not text. */
char *plain_file_text(const void *bytes, size_t size);

/* Cuts the blanks from both ends of plain @text, and returns its new start. */
char *trim(char *text);

/* Whether two names are equal but for case, blanks, hyphens and underscores. */
bool names_match(const char *typed, const char *name);

#endif /* LAWS_UTIL_PLAIN_TEXT_H */
