// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "advice/warning.h"

void add_warning(struct warnings *warnings, const char *code, const char *fmt, ...)
{
	struct warning *warning;
	va_list args;

	assert(warnings->count < MAX_WARNINGS);
	warning = &warnings->list[warnings->count++];
	warning->code = code;
	va_start(args, fmt);
	vsnprintf(warning->message, sizeof(warning->message), fmt, args);
	va_end(args);
}
