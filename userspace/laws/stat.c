// SPDX-License-Identifier: GPL-2.0-only
/* laws stat: prints one line for each interval. laws top uses it too, when it has no terminal. */
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>

#include "laws/commands.h"
#include "laws/common/session.h"
#include "util/format.h"

#define MAX_ROWS 10

/* The header is printed first, and on a terminal again each time it scrolls out of view. */
static bool needs_header(FILE *out, uint64_t line)
{
	struct winsize size;

	if (ioctl(fileno(out), TIOCGWINSZ, &size) || size.ws_row < 4)
		return !line;
	return line % (size.ws_row - 2) == 0;
}

static bool passed_midnight(const struct interval *in)
{
	int64_t end_ns = (int64_t)in->end->wall_ns;

	return strncmp(format_local_time(end_ns - llround(in->seconds * NS_PER_S)).text,
		       format_local_time(end_ns).text, strlen("YYYY-MM-DD")) != 0;
}

static void print_text(FILE *out, const struct session *s, uint64_t line, struct style style)
{
	const struct evaluation *a = &s->evaluation;
	bool timed = !source_is_live(&s->source);

	if (s->options->command == COMMAND_TOP) {
		text_batch(out, a->report, &a->table, style);
		return;
	}
	if (!line)
		text_stat_introduction(out, a->report);
	if (s->query.view || needs_header(out, line) ||
	    (timed && passed_midnight(&a->report->interval)))
		text_stat_header(out, a->report, timed, style);
	text_stat_line(out, a->report, timed);
	fputs(s->query.view ? "\n" : "", out);
	text_table(out, &a->table, MAX_ROWS, style);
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
	/* A live run may never end, so its file grows line by line. */
	return source_is_live(&s->source) ? output_flush(output, error) :
					    output_check(output, error);
}

/*
 * Returns false if a signal says to stop. Under a budget, a line waits for the next window and
 * then covers all the time since the previous line.
 */
static bool wait_for_line(struct session *s, int64_t *deadline)
{
	do {
		*deadline = pacing_next(*deadline, options_period(s->options));
		if (!source_sleep(&s->source, *deadline))
			return false;
	} while (!source_is_ready(&s->source));
	return true;
}

static enum status print_lines(struct session *s, struct output *output, struct error *error)
{
	int64_t deadline = monotonic_ns();
	enum status status = STATUS_OK;

	for (uint64_t line = 0; !s->source.finishing && (!line || line != s->options->count);
	     line++) {
		if (source_is_live(&s->source))
			s->source.finishing = !wait_for_line(s, &deadline);

		/* If the module was unloaded, print a gap and continue: it may come back. */
		status = session_next(s, error);
		if ((status && status != STATUS_NO_MODULE) || s->source.ended)
			return status;
		if (print_line(s, line, output, error))
			return STATUS_FAILED;
	}
	return status;
}

enum status run_stat(const struct options *options, struct output *output, struct error *error)
{
	struct session session;
	enum status status = session_open(&session, options, error) ?:
				     print_lines(&session, output, error);

	session_close(&session);
	return status;
}
