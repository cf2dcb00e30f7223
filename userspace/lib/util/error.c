// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "util/error.h"

enum status fail(struct error *error, enum status status, const char *fmt, ...)
{
	FORMAT_ARGS(error->message, sizeof(error->message), fmt);
	return status;
}

void append(char *buf, size_t size, const char *fmt, ...)
{
	size_t used = strlen(buf);

	FORMAT_ARGS(buf + used, size - used, fmt);
}

void append_item(char *list, size_t size, const char *item)
{
	append(list, size, "%s%s", *list ? ", " : "", item);
}
