// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linked into each unit test program. If SHUFFLE is set, it reorders the tests with that seed
 * before cmocka runs them.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

typedef int run_group(const char *name, const struct CMUnitTest *tests, size_t count,
		      CMFixtureFunction setup, CMFixtureFunction teardown);

/* The linker's --wrap option defines the meaning of these symbols. */
run_group run_in_order __asm__("__real__cmocka_run_group_tests");
run_group run_shuffled __asm__("__wrap__cmocka_run_group_tests");

int run_shuffled(const char *name, const struct CMUnitTest *tests, size_t count,
		 CMFixtureFunction setup, CMFixtureFunction teardown)
{
	const char *seed = getenv("SHUFFLE");
	struct CMUnitTest *shuffled;
	int failures;

	if (!seed || !*seed)
		return run_in_order(name, tests, count, setup, teardown);

	shuffled = calloc(count, sizeof(*shuffled));
	if (!shuffled)
		abort();
	srandom(strtoul(seed, NULL, 10));
	for (size_t i = 0; i < count; i++) {
		size_t j = random() % (i + 1);

		shuffled[i] = shuffled[j];
		shuffled[j] = tests[i];
	}
	failures = run_in_order(name, shuffled, count, setup, teardown);
	free(shuffled);
	return failures;
}
