// SPDX-License-Identifier: GPL-2.0-only
#include <sys/ioctl.h>

#include "laws/commands.h"
#include "laws/common/session.h"

#define STAT_ROWS 10

/* The header comes once, and on a terminal again whenever it has scrolled away. */
static bool needs_header(FILE *out, uint64_t line)
{
	struct winsize size;

	if (ioctl(fileno(out), TIOCGWINSZ, &size) || size.ws_row < 4)
		return !line;
	return line % (size.ws_row - 2) == 0;
}

static void print_text(FILE *out, const struct session *s, uint64_t line, struct style style)
{
	const struct evaluation *a = &s->evaluation;
	bool timed = !session_is_live(s);

	if (s->options->command == COMMAND_TOP) {
		text_batch(out, a->report, &a->table, style);
		return;
	}
	if (s->query.view || needs_header(out, line))
		text_stat_header(out, timed, style);
	text_stat_line(out, a->report, timed);
	fputs(s->query.view ? "\n" : "", out);
	text_table(out, &a->table, STAT_ROWS, style);
}

static enum status print_line(const struct session *s, uint64_t line, struct output *output,
			      struct error *error)
{
	FILE *out = output_begin(output);

	if (s->options->json)
		json_report(out, s->evaluation.report, &s->evaluation.table, true);
	else if (s->options->csv)
		csv_report(out, s->evaluation.report, &s->evaluation.table, !line);
	else
		print_text(out, s, line, output->style);
	return output_flush(output, error);
}

/* Under a budget a line waits for the next window, and stands for the time since the last line. */
static int wait_for_line(struct session *s, int64_t *deadline)
{
	int signal;

	do {
		*deadline = live_deadline(*deadline, options_period(s->options));
		do {
			signal = live_sleep(&s->live, *deadline, NULL);
		} while (signal == SIGCHLD);
	} while (!signal && !live_has_news(&s->live));
	if (signal)
		live_finish(&s->live);
	return signal;
}

static enum status print_lines(struct session *s, struct output *output, struct error *error)
{
	int64_t deadline = monotonic_ns();
	enum status status = STATUS_OK;
	int signal = 0;

	for (uint64_t line = 0; !signal && (!line || line != s->options->count); line++) {
		signal = session_is_live(s) ? wait_for_line(s, &deadline) : 0;

		/* A module that went away is a gap, and may be back for the next line. */
		status = session_next(s, error);
		if ((status && status != STATUS_NO_MODULE) || session_is_over(s))
			return status;
		if (print_line(s, line, output, error))
			return STATUS_FAILED;
	}
	return status;
}

enum status run_stat(const struct options *options, struct output *output, struct error *error)
{
	struct session session;
	enum status status = session_begin(&session, options, error) ?:
				     print_lines(&session, output, error);

	session_end(&session);
	return status;
}
