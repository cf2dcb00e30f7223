/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_ADVICE_WARNING_H
#define LAWS_ADVICE_WARNING_H

#include "util/base.h"

#define MAX_WARNINGS 56 /* more than there are codes */

struct warnings {
	size_t count;
	struct warning {
		const char *code; /* stable, for programs */
		char message[480];
	} list[MAX_WARNINGS];
};

void add_warning(struct warnings *warnings, const char *code, const char *fmt, ...)
	PRINTF_LIKE(3, 4);

#endif /* LAWS_ADVICE_WARNING_H */
