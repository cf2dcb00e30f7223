// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "advice/warning.h"

static const struct {
	const char *code;
	unsigned int flags;
} table[] = {
#define WARNING(code, flags) { #code, flags },
#include "advice/warnings.def"
};

void add_warning(struct warnings *warnings, enum warning_id id, const char *fmt, ...)
{
	struct warning *warning;
	va_list args;

	assert(warnings->count < NR_WARNINGS);
	warning = &warnings->list[warnings->count++];
	warning->code = table[id].code;
	warning->flags = table[id].flags;
	va_start(args, fmt);
	vsnprintf(warning->message, sizeof(warning->message), fmt, args);
	va_end(args);
}
