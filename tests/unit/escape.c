// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include "util/escape.h"

static void expect_escaped(const char *text, bool utf8, const char *wanted)
{
	char *safe = escape(text, utf8);

	assert_string_equal(safe, wanted);
	free(safe);
}

static void ordinary_text_is_kept(void **state)
{
	expect_escaped("eth0 \"<b>\" γ 日本 😀", true, "eth0 \"<b>\" γ 日本 😀");
}

static void controls_cannot_reach_a_terminal(void **state)
{
	expect_escaped("a\033[2J\n\177", true, "a\\x1b[2J\\x0a\\x7f");
	expect_escaped("\xc2\x9b", true, "\\xc2\\x9b");
	expect_escaped((const char[]){ '\xe2', '\x80', '\xae', 0 }, true, "\\xe2\\x80\\xae");
}

static void broken_utf8_is_shown_as_bytes(void **state)
{
	expect_escaped("cut\xe6\x97", true, "cut\\xe6\\x97");
	expect_escaped("\xc0\xaf", true, "\\xc0\\xaf");
	expect_escaped("\xed\xa0\x80", true, "\\xed\\xa0\\x80");
	expect_escaped("\xff", true, "\\xff");
}

static void an_ascii_terminal_gets_ascii(void **state)
{
	expect_escaped("γ", false, "\\xce\\xb3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ordinary_text_is_kept),
		cmocka_unit_test(controls_cannot_reach_a_terminal),
		cmocka_unit_test(broken_utf8_is_shown_as_bytes),
		cmocka_unit_test(an_ascii_terminal_gets_ascii),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
