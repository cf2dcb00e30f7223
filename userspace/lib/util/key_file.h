/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_KEY_FILE_H
#define LAWS_UTIL_KEY_FILE_H

/* Splits a file of "key = value" lines, which a person wrote, into its keys and values. */
#include "util/base.h"

struct key_line {
	unsigned int number;
	char *key;
	char *value; /* without its quotes and comment; NULL if the line has no = or colon */
};

/*
 * Moves to the next line of *@text that is neither blank nor a comment, or returns false. The text
 * comes from plain_file_text(), and is cut up in place. @line starts as zeros.
 */
bool key_file_next(char **text, struct key_line *line);

/* Cuts the blanks and one pair of quotes from the ends of @text, and returns its new start. */
char *unquote(char *text);

#endif /* LAWS_UTIL_KEY_FILE_H */
