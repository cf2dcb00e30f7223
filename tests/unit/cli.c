// SPDX-License-Identifier: GPL-2.0-only
/* Tests the command-line parser on a small invented program, and the tables of laws. */
#include "unit.h"

#include "laws/options.h"
#include "offloads/catalogue.h"
#include "util/cli.h"

#define ARGS(...)                                               \
	ARRAY_SIZE(((char *[]){ "", __VA_ARGS__ })), (char *[]) \
	{                                                       \
		"", __VA_ARGS__, NULL                           \
	}

static int64_t delay_ns;
static unsigned int speed;
static bool quiet;
static struct error error;

static const struct cli_choice speeds[] = { { "slow", 1 }, { "fast", 2, "quick" }, {} };

static const struct cli_command commands[] = {
	{ "walk", "PLACE", "go on foot" },
	{ "walk-on", NULL, "go further" },
};

static struct cli_option option_table[] = {
	{ .heading = "Walking" },
	{ "delay", 'd', "TIME", "walk-on", "wait first", .integer = { parse_duration, &delay_ns },
	  .default_value = "2s" },
	{ .heading = "General" },
	{ "speed", 0, "HOW", NULL, "the pace", .choice = { speeds, &speed } },
	{ "silent", 's', NULL, NULL, "say nothing", .set = &quiet },
	CLI_HELP,
	CLI_VERSION,
};

static struct cli cli = {
	.program = "toy",
	.help_start = "",
	.help_end = "",
	.options = option_table,
	.nr_options = ARRAY_SIZE(option_table),
	.commands = commands,
	.nr_commands = ARRAY_SIZE(commands),
	.command_size = sizeof(*commands),
};

static void expect_error(enum status status, const char *message)
{
	assert_int_equal(status, STATUS_USAGE);
	assert_string_equal(error.message, message);
}

static void expect_info(const char *wanted)
{
	char text[1000] = "";
	FILE *out = must(fmemopen(text, sizeof(text), "w"));

	cli_print_info(&cli, out);
	fclose(out);
	assert_string_equal(text, wanted);
}

static void options_override_defaults_and_may_be_abbreviated(void **state)
{
	assert_int_equal(cli_parse(&cli, ARGS("-sd5", "WALK", "--sp=Quick", "home"), &error), 0);
	assert_true(quiet && speed == 2 && delay_ns == 5 * NS_PER_S);
	assert_int_equal(cli.nr_words, 2);

	assert_int_equal(cli_parse(&cli, ARGS("walk"), &error), 0);
	assert_int_equal(delay_ns, 2 * NS_PER_S);
}

static void errors_name_the_cause(void **state)
{
	expect_error(cli_parse(&cli, ARGS("-sx"), &error), "unknown option -x; see 'toy --help'");
	expect_error(cli_parse(&cli, ARGS("--s"), &error),
		     "unknown or ambiguous option --s; see 'toy --help'");
	expect_error(cli_parse(&cli, ARGS("-d"), &error),
		     "--delay needs a value; see 'toy --help'");
	expect_error(cli_parse(&cli, ARGS("--silent=1"), &error),
		     "--silent takes no value; see 'toy --help'");
	expect_error(cli_parse(&cli, ARGS("--speed", "f"), &error),
		     "invalid --speed 'f': unknown value; choose from: slow, fast");
}

static void a_command_refuses_other_commands_options_but_not_their_defaults(void **state)
{
	assert_int_equal(cli_parse(&cli, ARGS("-d1"), &error), 0);
	assert_int_equal(cli_check_options(&cli, "walk-on", &error), 0);
	expect_error(cli_check_options(&cli, "walk", &error),
		     "--delay does not apply to 'toy walk'; leave it out");

	assert_int_equal(cli_parse(&cli, ARGS("-s"), &error), 0);
	assert_int_equal(cli_check_options(&cli, "walk", &error), 0);
}

static void help_lists_the_options_of_the_named_command(void **state)
{
	char *argv[] = { "", "Walk", "-h", NULL };

	assert_int_equal(cli_parse(&cli, 3, argv, &error), 0);
	expect_info("  walk PLACE            go on foot\n"
		    "  walk-on               go further\n"
		    "\n"
		    "General:\n"
		    "  --speed HOW           the pace; choose from: slow, fast\n"
		    "  -s, --silent          say nothing\n"
		    "  -h, --help            print this help\n"
		    "  -V, --version         print the version\n");
}

static void laws_takes_and_lists_every_offload_in_the_catalogue(void **state)
{
	char list[sizeof(error.message)] = "";
	struct options o;

	for (const struct offload_rule *rule = catalogue; rule->name; rule++) {
		assert_int_equal(options_parse(&o, ARGS("--offload", (char *)rule->name), &error),
				 0);
		assert_string_equal(o.what_if.offload, rule->name);
		append_item(list, sizeof(list), rule->name);
	}
	assert_int_equal(options_parse(&o, ARGS("--offload", "magic"), &error), STATUS_USAGE);
	assert_string_equal(strrchr(error.message, ':') + 2, list);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(options_override_defaults_and_may_be_abbreviated),
		cmocka_unit_test(errors_name_the_cause),
		cmocka_unit_test(a_command_refuses_other_commands_options_but_not_their_defaults),
		cmocka_unit_test(help_lists_the_options_of_the_named_command),
		cmocka_unit_test(laws_takes_and_lists_every_offload_in_the_catalogue),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
