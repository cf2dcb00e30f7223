/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LAWS_UTIL_CLI_H
#define LAWS_UTIL_CLI_H

/*
 * The command-line parser of all three programs. A program describes its options and its commands
 * in two tables. Parsing, defaults, usage errors and --help all come from those tables, and the
 * shell completions read --help.
 */
#include "util/parse.h"

/* One value of an option such as --color. A table of these ends with an empty row. */
struct cli_choice {
	const char *name;
	unsigned int value;
	const char *alias; /* another spelling, which --help does not show; or NULL */
};

/* A parser in the style of util/parse.h, and the variable that receives its result. */
#define CLI_VALUE(type)                                                   \
	struct {                                                          \
		const char *(*parse)(const char *text, typeof(type) *to); \
		typeof(type) *to;                                         \
	}

/* A row gives the first five members in order, and the others by name. */
struct cli_option {
	const char *name;
	char letter;	      /* the short form, or 0 */
	const char *argument; /* the value's name in --help; NULL if the option takes no value */
	const char *commands; /* those that take the option, as in "stat, top"; NULL for all */
	const char *help;

	/* How the value is parsed and where it goes. A row uses at most one of these. */
	CLI_VALUE(double) real;
	CLI_VALUE(int64_t) integer;
	CLI_VALUE(const char *) text;
	struct {
		const char *(*parse)(const char *text, uint64_t max, uint64_t *to);
		uint64_t *to, max;
	} count;
	struct {
		const struct cli_choice *table;
		unsigned int *to; /* may point to an enum */
	} choice;
	const char *(*custom)(const char *text); /* a parser that stores the value itself */

	bool *set;		   /* becomes true if the option is given */
	const char *default_value; /* parsed before the command line, and shown in --help */
	const char *(*value_name)(size_t index); /* lists a custom parser's values, up to a NULL */

	const char *heading; /* a row that has only this starts a section of --help */
	bool given;	     /* set by cli_parse() */
};

/* The last rows of every table of options. The parser recognizes them by their letters. */
/* clang-format off */
#define CLI_HELP { "help", 'h', .help = "print this help" }
#define CLI_VERSION { "version", 'V', .help = "print the version" }
/* clang-format on */

/* The first member of each row in a program's table of commands. The program adds the rest. */
struct cli_command {
	const char *name, *operands, *help;
};

struct cli {
	const char *program;
	const char *help_start, *help_end; /* the text before and after the tables in --help */
	bool stops_at_info;		   /* ignore whatever follows --help or --version */
	struct cli_option *options;
	size_t nr_options;
	const void *commands;
	size_t nr_commands, command_size;

	/* The results of cli_parse(). */
	const char *info; /* "help" or "version" if that option was given, and otherwise NULL */
	char **words;	  /* the words that are not options */
	size_t nr_words;
};

/* A custom parser returns this to have the error list the option's values. */
extern const char cli_unknown_value[];

/* Applies the defaults, then the options in @argv. Options may be abbreviated, as in getopt(3). */
enum status cli_parse(struct cli *cli, int argc, char **argv, struct error *error);

/* Returns the index of the command that the first word names, ignoring case, or -1. */
int cli_find_command(const struct cli *cli);

/* Fails if an option was given that @command does not take. */
enum status cli_check_options(const struct cli *cli, const char *command, struct error *error);

/*
 * Prints the help or the version, whichever the options or the command asked for. After a command,
 * --help lists only the options of that command.
 */
void cli_print_info(const struct cli *cli, FILE *out);

#endif /* LAWS_UTIL_CLI_H */
