/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_WARNING_H
#define LAWS_ADVICE_WARNING_H

/* A list of warnings. Each has a stable code for programs, and a message for people. */
#include "util/base.h"

#define AFFECTS_COUNTS 1 /* the counts may be wrong, so even a line of "laws stat" shows it */
#define MINOR 2 /* it is unimportant, or the decision says it, so only --verbose shows it */

enum warning_id {
#define WARNING(code, flags, summary) WARN_##code,
#include "advice/warnings.def"
#undef WARNING
	NR_WARNINGS
};

struct warnings {
	size_t count;
	struct warning {
		const char *code, *summary;
		unsigned int flags;
		char message[600];
	} list[NR_WARNINGS];
};

/* A list holds each warning at most once. */
void add_warning(struct warnings *warnings, enum warning_id id, const char *fmt, ...)
	PRINTF_LIKE(3, 4);

bool warnings_have(const struct warnings *warnings, enum warning_id id);

#endif /* LAWS_ADVICE_WARNING_H */
