// SPDX-License-Identifier: GPL-2.0-only
#include <locale.h>

#include "laws/options.h"

int main(int argc, char **argv)
{
	struct options options;
	struct output output;
	struct error error;
	enum status status;

	protect_outputs();
	/* Use only the locale's character set, so that numbers look the same everywhere. */
	setlocale(LC_CTYPE, "");

	status = options_parse(&options, argc, argv, &error);
	if (!status)
		status = output_open(&output, options.output, options.color, &error);
	if (!status) {
		output.style.verbose = options.verbose;
		status = output_close(&output, options.run(&options, &output, &error), &error);
	}
	if (status)
		tell_user("laws: ", error.message);
	return (int)status;
}
