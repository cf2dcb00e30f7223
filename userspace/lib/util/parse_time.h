/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_PARSE_TIME_H
#define LAWS_UTIL_PARSE_TIME_H

/* Parses a point in time within a recording, as given to --from and --to. */
#include "util/base.h"

/*
 * The recording runs from @first_ns to @last_ns. A date without a time means the start of that day,
 * or its end if @is_end is set. Returns NULL, or a message that says what is wrong and how to fix it.
 */
const char *parse_time(const char *text, int64_t first_ns, int64_t last_ns, bool is_end,
		       int64_t *ns);

/* Whether @text counts from the start or the end, as "+10m" and "-1h" do. */
bool time_is_relative(const char *text);

#endif /* LAWS_UTIL_PARSE_TIME_H */
