/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_PARSE_H
#define LAWS_UTIL_PARSE_H

/* Values as people type them. Each parser returns NULL, or what is wrong and how to mend it. */
#include "util/base.h"

const char *parse_rate(const char *text, double *bits_per_s);
const char *parse_duration(const char *text, int64_t *ns);
const char *parse_ratio(const char *text, double *ratio);
const char *parse_share(const char *text, double *share);
const char *parse_budget(const char *text, double *share); /* 1 and 1% are both 0.01 */
const char *parse_file_size(const char *text, int64_t *bytes);
const char *parse_count(const char *text, uint64_t *count);

#endif /* LAWS_UTIL_PARSE_H */
