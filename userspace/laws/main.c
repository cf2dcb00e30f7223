// SPDX-License-Identifier: GPL-2.0-only
#include <locale.h>

#include "laws/commands.h"

static enum status run(const struct options *options, struct output *output, struct error *error)
{
	switch (options->command) {
	case COMMAND_REPORT:
		return run_report(options, output, error);
	case COMMAND_STAT:
		return run_stat(options, output, error);
	case COMMAND_TOP:
		return run_top(options, output, error);
	case COMMAND_RECORD:
		return run_record(options, output, error);
	case COMMAND_COMPARE:
		return run_compare(options, output, error);
	case COMMAND_MODEL:
		return run_model(options, output, error);
	case COMMAND_DOCTOR:
		return run_doctor(options, output, error);
	case COMMAND_HELP:
		options_print_help(options, output_begin(output));
		return STATUS_OK;
	default:
		fputs("laws " LAWS_VERSION "\n", output_begin(output));
		return STATUS_OK;
	}
}

int main(int argc, char **argv)
{
	struct options options;
	struct output output;
	struct error error;
	enum status status;

	/* Only the character set: numbers are read and written the same way everywhere. */
	setlocale(LC_CTYPE, "");

	status = options_parse(&options, argc, argv, &error) ?:
			 output_open(&output, options.output, options.color, &error);
	if (!status)
		status = output_close(&output, run(&options, &output, &error), &error);
	if (status)
		tell_user("laws: ", error.message);
	return (int)status;
}
