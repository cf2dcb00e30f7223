/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_PARSE_TIME_H
#define LAWS_UTIL_PARSE_TIME_H

#include "util/base.h"

/*
 * A moment as people type it, in a recording that runs from @first_ns to @last_ns. With @is_end a
 * date alone means the end of that day. Returns NULL, or what is wrong and how to mend it.
 */
const char *parse_time(const char *text, int64_t first_ns, int64_t last_ns, bool is_end,
		       int64_t *ns);

#endif /* LAWS_UTIL_PARSE_TIME_H */
