// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>
#include <string.h>

#include "util/cli.h"
#include "util/escape.h"

#define MAX_OPTIONS 128 /* in one program */
#define LONG_OPTION 256 /* getopt_long() returns this plus the row's index */
#define HELP_INDENT 24
#define HELP_WIDTH 79
#define MAX_TEXT 600

const char cli_unknown_value[] = "unknown value";

static const struct cli_command *command_at(const struct cli *cli, size_t index)
{
	return (const void *)((const char *)cli->commands + index * cli->command_size);
}

static bool applies_to(const struct cli_option *option, const char *command)
{
	return !option->commands || is_one_of(command, option->commands);
}

static const char *value_name(const struct cli_option *option, size_t index)
{
	if (option->choice.table)
		return option->choice.table[index].name;
	return option->value_name ? option->value_name(index) : NULL;
}

/* Appends the option's values to @text, of MAX_TEXT bytes, if it has a fixed set of them. */
static void append_values(char *text, const struct cli_option *option)
{
	for (size_t i = 0; value_name(option, i); i++)
		append(text, MAX_TEXT, i ? ", %s" : "; choose from: %s", value_name(option, i));
}

static const char *parse_value(const struct cli_option *o, const char *text)
{
	if (o->real.to)
		return o->real.parse(text, o->real.to);
	if (o->integer.to)
		return o->integer.parse(text, o->integer.to);
	if (o->text.to)
		return o->text.parse(text, o->text.to);
	if (o->count.to)
		return o->count.parse(text, o->count.max, o->count.to);
	if (!o->choice.to)
		return o->custom ? o->custom(text) : NULL;
	for (const struct cli_choice *choice = o->choice.table; choice->name; choice++) {
		*o->choice.to = choice->value;
		if (!strcasecmp(text, choice->name) ||
		    (choice->alias && !strcasecmp(text, choice->alias)))
			return NULL;
	}
	return cli_unknown_value;
}

static enum status store_value(const struct cli_option *option, const char *text,
			       struct error *error)
{
	const char *problem = parse_value(option, text);
	char values[MAX_TEXT] = "";

	if (!problem)
		return STATUS_OK;
	if (problem == cli_unknown_value)
		append_values(values, option);
	return fail(error, STATUS_USAGE, "invalid --%s '%.80s': %s%s", option->name, text, problem,
		    values);
}

/* Finds the row for a value that getopt_long() returned or left in optopt; or returns NULL. */
static struct cli_option *find_option(const struct cli *cli, int id)
{
	for_each(option, cli->options, cli->nr_options)
		if (id == LONG_OPTION + (option - cli->options) || (id && id == option->letter))
			return option;
	return NULL;
}

/* Explains why getopt_long() refused @word. */
static enum status bad_option(const struct cli *cli, const char *word, struct error *error)
{
	const struct cli_option *option = find_option(cli, optopt);

	if (option)
		return fail(error, STATUS_USAGE, "--%s %s; see '%s --help'", option->name,
			    option->argument ? "needs a value" : "takes no value", cli->program);
	return fail(error, STATUS_USAGE, "unknown%s option %.80s; see '%s --help'",
		    optopt ? "" : " or ambiguous", optopt ? (char[]){ '-', (char)optopt, 0 } : word,
		    cli->program);
}

enum status cli_parse(struct cli *cli, int argc, char **argv, struct error *error)
{
	struct option names[MAX_OPTIONS + 1] = {}, *next = names;
	char letters[MAX_TEXT] = ":"; /* the colon keeps getopt_long() from printing errors */
	int id = LONG_OPTION;

	for_each(option, cli->options, cli->nr_options) {
		option->given = false;
		if (option->name)
			*next++ = (struct option){ option->name, !!option->argument, NULL, id };
		if (option->letter)
			append(letters, MAX_TEXT, option->argument ? "%c:" : "%c", option->letter);
		if (option->default_value && store_value(option, option->default_value, error))
			return STATUS_USAGE;
		id++;
	}

	cli->info = NULL;
	optind = 0; /* restarts getopt_long() */
	while (!(cli->info && cli->stops_at_info) &&
	       (id = getopt_long(argc, argv, letters, names, NULL)) != -1) {
		struct cli_option *option = find_option(cli, id);

		if (!option)
			return bad_option(cli, argv[optind - 1], error);
		if (store_value(option, optarg, error))
			return STATUS_USAGE;
		option->given = true;
		if (option->set)
			*option->set = true;
		if (option->letter == 'h' || option->letter == 'V')
			cli->info = option->name;
	}
	cli->words = argv + optind;
	cli->nr_words = argc - optind;
	return STATUS_OK;
}

int cli_find_command(const struct cli *cli)
{
	for (size_t i = 0; cli->nr_words && i < cli->nr_commands; i++)
		if (!strcasecmp(*cli->words, command_at(cli, i)->name))
			return (int)i;
	return -1;
}

enum status cli_check_options(const struct cli *cli, const char *command, struct error *error)
{
	for_each(option, cli->options, cli->nr_options)
		if (option->given && !applies_to(option, command))
			return fail(error, STATUS_USAGE,
				    "--%s does not apply to '%s %s'; leave it out", option->name,
				    cli->program, command);
	return STATUS_OK;
}

/* Prints one entry of --help in two columns. The shell completions rely on this layout. */
static void print_entry(FILE *out, const char *name, const char *argument, const char *text)
{
	char lead[MAX_TEXT] = "";

	append(lead, MAX_TEXT, argument ? "  %s %s" : "  %s", name, argument);
	if (strlen(lead) + 2 > HELP_INDENT) {
		fprintf(out, "%s\n", lead);
		*lead = '\0';
	}
	append(lead, HELP_INDENT + 1, "%*s", HELP_INDENT, "");
	print_wrapped(out, lead, text, HELP_WIDTH, false);
}

static void print_option(FILE *out, const struct cli_option *option)
{
	char name[MAX_TEXT] = "", text[MAX_TEXT] = "";

	if (option->letter)
		append(name, MAX_TEXT, "-%c, ", option->letter);
	append(name, MAX_TEXT, "--%s", option->name);
	append(text, MAX_TEXT, option->default_value ? "%s (default: %s)" : "%s", option->help,
	       option->default_value);
	append_values(text, option);
	print_entry(out, name, option->argument, text);
}

void cli_print_info(const struct cli *cli, FILE *out)
{
	bool all = cli_find_command(cli) < 0 || is_one_of(*cli->words, "help, version");
	const char *heading = NULL;

	if (!strcasecmp(cli->info ?: *cli->words, "version")) {
		fprintf(out, "%s " LAWS_VERSION "\n", cli->program);
		return;
	}
	fputs(cli->help_start, out);
	for (size_t i = 0; i < cli->nr_commands; i++) {
		const struct cli_command *command = command_at(cli, i);

		print_entry(out, command->name, command->operands, command->help);
	}
	for_each(option, cli->options, cli->nr_options) {
		heading = option->heading ?: heading;
		if (!option->name || !(all || applies_to(option, *cli->words)))
			continue;
		if (heading)
			fprintf(out, "\n%s:\n", heading);
		heading = NULL;
		print_option(out, option);
	}
	fputs(cli->help_end, out);
}
