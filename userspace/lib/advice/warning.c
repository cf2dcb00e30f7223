// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

#include "advice/warning.h"

static const struct {
	const char *code, *summary;
	unsigned int flags;
} table[] = {
#define WARNING(code, flags, summary) { #code, summary, flags },
#include "advice/warnings.def"
};

void add_warning(struct warnings *warnings, enum warning_id id, const char *fmt, ...)
{
	struct warning *warning;
	va_list args;

	assert(warnings->count < NR_WARNINGS);
	warning = &warnings->list[warnings->count++];
	warning->code = table[id].code;
	warning->summary = table[id].summary;
	warning->flags = table[id].flags;
	va_start(args, fmt);
	vsnprintf(warning->message, sizeof(warning->message), fmt, args);
	va_end(args);
}

bool warnings_have(const struct warnings *warnings, enum warning_id id)
{
	return FIND(warning, warnings->list, warnings->count, warning->code == table[id].code);
}
