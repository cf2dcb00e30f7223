// SPDX-License-Identifier: GPL-2.0-only
#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "util/format.h"
#include "util/escape.h"
#include "laws/top/screen.h"
#include "output/text/report.h"

#define VERDICT_LINES 3
#define MIN_FULL_LINES 12 /* on a shorter terminal, most of the summary is hidden */

static const char help[] =
	"Keys\n"
	"  p c d, Tab    show processes, cgroups or devices\n"
	"  < >  r        sort by the previous or next column; reverse the order\n"
	"  /             filter by name, pid or cgroup; Enter keeps it, Esc clears it\n"
	"  arrows, PgUp, PgDn, Home, End    scroll\n"
	"  w             show the warnings in full\n"
	"  Space         pause or resume; the next interval includes the pause\n"
	"  [ ]           in a recording, step back or forward by one interval\n"
	"  ? h           show this help           q   go back, or quit\n"
	"\n"
	"Columns\n"
	"  a             application time, in CPUs and in nanoseconds per byte\n"
	"  o             network overhead, in CPUs and in nanoseconds per byte\n"
	"  payload       bits per second, sent and received\n"
	"  gamma         application time divided by network overhead; the lower it is,\n"
	"                the more an offload can gain\n"
	"  benefit       the gain in the row's peak throughput, if it could use the\n"
	"                spare CPU and link capacity; < is an upper bound, - is unknown\n"
	"\n"
	"A row in brackets is a total of several. See laws(8) for more.\n";

static SCREEN *terminal;

bool screen_open(void)
{
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal)
		return false;
	if (!tigetstr("cup")) {
		screen_close();
		return false;
	}
	cbreak();
	noecho();
	nodelay(stdscr, true);
	keypad(stdscr, true);
	set_escdelay(50);
	curs_set(0);
	return true;
}

void screen_close(void)
{
	endwin();
	delscreen(terminal);
}

/* Escapes @text and converts it to wide characters. The caller frees the result. */
static wchar_t *widen(const char *text, struct style style)
{
	char *safe = escape(text, style.utf8);
	wchar_t *wide = must(calloc(strlen(safe) + 1, sizeof(*wide)));

	if (mbstowcs(wide, safe, strlen(safe)) == (size_t)-1)
		wcscpy(wide, L"?");
	free(safe);
	for (wchar_t *at = wide; *at; at++)
		if (wcwidth(*at) < 0)
			*at = L'?';
	return wide;
}

/* Writes at the cursor. Text that does not fit loses its end, or its start with @keep_end. */
static void put(const char *text, bool keep_end, struct style style)
{
	wchar_t *wide = widen(text, style), *from = wide;
	int room = COLS - 1 - getcurx(stdscr), width = wcswidth(wide, wcslen(wide));
	size_t length = wcslen(wide);
	bool cut = width > room;

	for (; length && width > room - cut; length--)
		width -= wcwidth(keep_end ? *from++ : wide[length - 1]);
	if (cut && keep_end && room > 0)
		addch('+');
	addnwstr(from, (int)length);
	if (cut && !keep_end && room > 0)
		addch('+');
	free(wide);
}

static void put_line(int y, const char *text, struct style style)
{
	if (move(y, 0) == OK)
		put(text, false, style);
}

static long clamp_first(struct screen *screen, long count, long height)
{
	screen->height = height;
	screen->first = MAX(MIN(screen->first, count - height), 0);
	return screen->first;
}

/* Skips @skip lines of @text, then draws at most @height lines. */
static void put_lines(int y, long height, const char *text, long skip, struct style style)
{
	char *copy = must(strdup(text)), *rest = copy, *line;

	for (long i = -skip; i < height && (line = strsep(&rest, "\n")); i++)
		if (i >= 0)
			put_line(y + (int)i, line, style);
	free(copy);
}

/* The caller frees the result. */
static char *describe_verdict(const struct report *r, bool warnings, struct style style)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	print_wrapped(out, "", describe_interval(r).text, COLS - 2, style.utf8);
	fputs(warnings ? "\n" : "", out);
	/* Cards can be judged only with stack samples, which a recording may have. */
	if (warnings && r->advice.decision.best) {
		print_wrapped(out, "", "On this interval alone, the decision would be:", COLS - 2,
			      style.utf8);
		print_wrapped(out, "  ", r->advice.verdict, COLS - 2, style.utf8);
		fputc('\n', out);
	} else if (warnings && *r->advice.notes) {
		print_wrapped(out, "", r->advice.notes + 1, COLS - 2, style.utf8);
		fputc('\n', out);
	}
	for (size_t i = 0; warnings && i < r->advice.warnings.count; i++)
		print_wrapped(out, "  - ", r->advice.warnings.list[i].message, COLS - 2,
			      style.utf8);
	fclose(out);
	return must(text);
}

static void draw_page(struct screen *screen, const char *text)
{
	long count = 0;

	for (const char *at = text; *at; at++)
		count += *at == '\n';
	put_lines(0, LINES - 1, text, clamp_first(screen, count, LINES - 1), screen->style);
	put_line(LINES - 1, "q back", screen->style);
}

static struct sentence summarize_warnings(const struct warnings *w)
{
	const struct warning *first = FIND(x, w->list, w->count, x->flags & AFFECTS_COUNTS)   ?:
					      FIND(x, w->list, w->count, !(x->flags & MINOR)) ?:
					      w->list;

	if (w->count > 1)
		return format_text("%zu warnings (w): %s", w->count, first->summary);
	return w->count ? format_text("Warning (w): %s", first->summary) : (struct sentence){};
}

/* Returns the first line below the summary. */
static int draw_summary(const struct screen *screen, const struct report *r)
{
	char line[512] = "", *verdict;

	if (screen->replaying)
		APPEND(line, "%s   ",
		       format_local_time((int64_t)r->interval.end->wall_ns).text + 5);
	APPEND(line, "%s", describe_host(&r->measured).text);
	put_line(0, line, screen->style);
	if (LINES < MIN_FULL_LINES)
		return 1;

	put_line(1, describe_costs(&r->measured, screen->style).text, screen->style);
	verdict = describe_verdict(r, false, screen->style);
	attrset(A_BOLD);
	put_lines(2, VERDICT_LINES, verdict, 0, screen->style);
	attrset(A_NORMAL);
	free(verdict);

	put_line(2 + VERDICT_LINES, summarize_warnings(&r->advice.warnings).text, screen->style);
	return 3 + VERDICT_LINES;
}

static void draw_headings(int y, const struct screen *screen, enum view view)
{
	char text[ROW_TEXT_SIZE];

	mvhline(y, 0, ' ' | A_REVERSE, COLS);
	for (enum column column = 0; column <= COLUMN_NAME; column++) {
		describe_heading(text, column, view, screen->style);
		attrset(column == screen->column ? A_BOLD | A_UNDERLINE : A_REVERSE);
		put(text, false, screen->style);
	}
	attrset(A_NORMAL);
}

static bool matches(const struct owner_row *row, const char *filter)
{
	const struct owner *owner = row->owner;
	struct sentence pid = format_text("%.0u", owner->pid);

	return row_is_shown(row) && (strcasestr(owner->name, filter) || !strcmp(pid.text, filter) ||
				     (owner->cgroup && strcasestr(owner->cgroup, filter)));
}

/* Returns the number of rows that match the filter. */
static long draw_rows(int y, long height, struct screen *screen, const struct owner_table *table,
		      const char *filter)
{
	char text[ROW_TEXT_SIZE];
	long count = 0, skip;

	for_each(row, table->rows, table->owners.count)
		count += matches(row, filter);
	skip = clamp_first(screen, count, height);

	for_each(row, table->rows, table->owners.count) {
		if (!matches(row, filter) || skip-- > 0 || height-- <= 0)
			continue;
		describe_row(text, row, table->view);
		put_line(y++, text, screen->style);
		put(row->owner->name, row->owner->kind == OWNER_CGROUP, screen->style);
	}
	return count;
}

static void draw_status(const struct screen *screen, enum view view, long count, const char *filter)
{
	char line[512] = "", heading[ROW_TEXT_SIZE];

	describe_heading(heading, screen->column, VIEW_CGROUP, screen->style);
	if (screen->typing) {
		APPEND(line, "Filter: %s_", filter);
	} else {
		APPEND(line, "%s%ld by %s%s  ", screen->paused ? "PAUSED  " : "", count,
		       screen->column == COLUMN_NAME ? "name " : heading + strspn(heading, " "),
		       screen->reverse ? "reversed " : "");
		if (*filter)
			APPEND(line, "with '%s'   ", filter);
		APPEND(line, "p c d view  < > sort  / filter  ? help  q quit");
	}
	if (LINES >= MIN_FULL_LINES)
		put_line(LINES - 2, table_footnote(view), screen->style);
	put_line(LINES - 1, line, screen->style);
}

static void draw_table(struct screen *screen, const struct report *r,
		       const struct owner_table *table)
{
	char filter[sizeof(screen->filter) + 1] = "";
	int y = draw_summary(screen, r);
	long height = LINES - y - (LINES < MIN_FULL_LINES ? 2 : 3);

	if (wcstombs(filter, screen->filter, sizeof(filter) - 1) == (size_t)-1)
		*filter = '\0';
	draw_headings(y, screen, table->view);
	draw_status(screen, table->view, draw_rows(y + 1, height, screen, table, filter), filter);
}

void screen_draw(struct screen *screen, const struct report *report,
		 const struct owner_table *table)
{
	erase();
	if (screen->page == PAGE_HELP) {
		draw_page(screen, help);
	} else if (!report) {
		put_line(0, "Measuring...", screen->style);
	} else if (screen->page == PAGE_WARNINGS) {
		char *text = describe_verdict(report, true, screen->style);

		draw_page(screen, text);
		free(text);
	} else {
		draw_table(screen, report, table);
	}
	refresh();
}
