/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_PLAIN_TEXT_H
#define LAWS_UTIL_PLAIN_TEXT_H

/* Undoes what editors, word processors and web pages do to text. */
#include "util/base.h"

/*
 * Returns @size bytes of UTF-8, UTF-16 or Windows-1252 as UTF-8, which the caller frees. Lines end
 * in \n, blanks, quotes and dashes are ASCII, and invisible marks are gone. Returns NULL if the
 * bytes are not text.
 */
char *plain_text(const void *bytes, size_t size);

/* Cuts the blanks from both ends of @text, and returns its new start. */
char *trim(char *text);

/* Whether two names are equal but for case, blanks, hyphens and underscores. */
bool names_match(const char *typed, const char *name);

#endif /* LAWS_UTIL_PLAIN_TEXT_H */
