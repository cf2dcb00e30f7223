// SPDX-License-Identifier: GPL-2.0-only
#include <sys/ioctl.h>

#include "cli/commands.h"
#include "cli/live.h"

#define STAT_ROWS 10

/* The header comes once, and on a terminal again whenever it has scrolled away. */
static bool needs_header(FILE *out, uint64_t line)
{
	struct winsize size;

	if (ioctl(fileno(out), TIOCGWINSZ, &size) || size.ws_row < 4)
		return !line;
	return line % (size.ws_row - 2) == 0;
}

static enum status print_line(const struct live *live, uint64_t line, struct output *output,
			      struct error *error)
{
	FILE *out = output_begin(output);

	if (live->options->json) {
		json_report(out, live->report, &live->table, true);
	} else if (live->options->command == COMMAND_TOP) {
		text_batch(out, live->report, &live->table, output->style);
	} else {
		if (live->view || needs_header(out, line))
			text_stat_header(out, output->style);
		text_stat_line(out, live->report);
		fputs(live->view ? "\n" : "", out);
		text_table(out, &live->table, STAT_ROWS, output->style);
	}
	return output_flush(output, error);
}

static enum status print_lines(struct live *live, struct output *output, struct error *error)
{
	int64_t period = live->options->duration_ns ?: NS_PER_S;
	int64_t deadline = monotonic_ns();
	enum status status = STATUS_OK;
	int signal = 0;

	for (uint64_t line = 0; !signal && (!line || line != live->options->count); line++) {
		deadline = live_deadline(deadline, period);
		do {
			signal = live_wait(deadline, NULL);
		} while (signal == SIGCHLD);

		/* A module that went away is a gap, and may be back for the next line. */
		status = live_next(live, error);
		if (status && status != STATUS_NO_MODULE)
			return status;
		if (print_line(live, line, output, error))
			return STATUS_FAILED;
	}
	return status;
}

enum status run_stat(const struct options *options, struct output *output, struct error *error)
{
	struct live live;
	enum status status = live_begin(&live, options, error) ?: print_lines(&live, output, error);

	live_end(&live);
	return status;
}
