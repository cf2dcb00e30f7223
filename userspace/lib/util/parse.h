/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_PARSE_H
#define LAWS_UTIL_PARSE_H

/*
 * Parsers for the values that people type. Each stores its result and returns NULL, or returns a
 * message that says what is wrong and how to fix it. laws(8) lists the accepted forms.
 */
#include "util/base.h"

const char *parse_rate(const char *text, double *bits_per_s);
const char *parse_duration(const char *text, int64_t *ns);
const char *parse_ratio(const char *text, double *ratio);
const char *parse_share(const char *text, double *share);  /* a ratio of at most 1 */
const char *parse_budget(const char *text, double *share); /* "1" and "1%" both give 0.01 */
const char *parse_file_size(const char *text, int64_t *bytes);
const char *parse_count(const char *text, uint64_t *count);
const char *parse_text(const char *text, const char **result); /* accepts anything */
const char *parse_path(const char *text, const char **path);   /* refuses "" and "-" */

/* Whether @word is in a @list such as "a, b", ignoring case. The list ", a" also matches "". */
bool is_one_of(const char *word, const char *list);

#endif /* LAWS_UTIL_PARSE_H */
