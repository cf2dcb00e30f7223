/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UNIT_H
#define LAWS_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's macro has the name of one of our functions. */
#undef fail
#include "advice/warning.h"

#define assert_near(value, wanted) check_near(value, wanted, #value, __FILE__, __LINE__)
#define assert_unknown(value) assert_true(isnan(value))

static inline void check_near(double value, double wanted, const char *name, const char *file,
			      int line)
{
	char message[200] = "";

	append(message, sizeof(message), "%s is %.12g, not %.12g", name, value, wanted);
	_assert_true(fabs(value - wanted) <= 1e-9 * fmax(1, fabs(wanted)), message, file, line);
}

/* Fails the test if @code is no warning's code, so that a misspelt one cannot pass as absent. */
static inline bool has_warning(const struct warnings *warnings, const char *code)
{
	bool exists = false;

#define WARNING(name, ...) exists |= !strcmp(code, #name);
#include "advice/warnings.def"
#undef WARNING
	_assert_true(exists, code, __FILE__, __LINE__);
	for (size_t i = 0; i < warnings->count; i++)
		if (!strcmp(warnings->list[i].code, code))
			return true;
	return false;
}

#endif /* LAWS_UNIT_H */
