// SPDX-License-Identifier: GPL-2.0-only
/* laws top: the main loop and the keys. screen.c does the drawing. */
#include <curses.h>
#include <limits.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include <wctype.h>

#include "laws/commands.h"
#include "laws/common/session.h"
#include "laws/top/screen.h"
#include "source/replay.h"

#define KEY_ESCAPE 27

struct top {
	struct session session;
	struct screen screen;
	int signals; /* a signalfd for SIGINT and SIGTERM */
	int step;    /* 1 or -1 if a key has asked to step through a recording */
	bool done;
};

static void edit_filter(struct screen *screen, wint_t key, bool special)
{
	size_t length = wcslen(screen->filter);

	if (special ? key == KEY_BACKSPACE : key == '\b' || key == 127)
		screen->filter[length ? length - 1 : 0] = L'\0';
	else if (!special && key == KEY_ESCAPE)
		screen->filter[0] = L'\0';
	else if (!special && iswprint(key) && length + 1 < ARRAY_SIZE(screen->filter))
		wmemcpy(screen->filter + length, (wchar_t[]){ (wchar_t)key, L'\0' }, 2);
	if (special ? key == KEY_ENTER : key == '\n' || key == KEY_ESCAPE)
		screen->typing = false;
	screen->first = 0;
}

static void sort_by_next(struct screen *screen, int step)
{
	screen->column = (screen->column + COLUMN_NAME + 1 + step) % (COLUMN_NAME + 1);
	screen->first = 0;
}

static void handle_special_key(struct screen *screen, wint_t key)
{
	if (key == KEY_LEFT || key == KEY_RIGHT)
		sort_by_next(screen, key == KEY_LEFT ? -1 : 1);
	else if (key == KEY_UP || key == KEY_DOWN)
		screen->first += key == KEY_UP ? -1 : 1;
	else if (key == KEY_PPAGE || key == KEY_NPAGE)
		screen->first += key == KEY_PPAGE ? -screen->height : screen->height;
	else if (key == KEY_HOME || key == KEY_END)
		screen->first = key == KEY_HOME ? 0 : INT_MAX;
}

static void toggle_page(struct screen *screen, enum page page)
{
	screen->page = screen->page == page ? PAGE_ROWS : page;
	screen->first = 0;
}

/* Devices are counted only for the whole host, so that view is skipped with --pid or --cgroup. */
static void change_view(struct top *top, enum view view)
{
	if (view > VIEW_DEVICE ||
	    (view == VIEW_DEVICE && !scope_is_host(&top->session.query.scope)))
		view = VIEW_PROCESS;
	top->session.query.view = view;
	if (top->session.evaluation.report)
		evaluation_tabulate(&top->session.evaluation, &top->session.query);
	toggle_page(&top->screen, PAGE_ROWS);
}

static void handle_key(struct top *top, wint_t key)
{
	struct screen *screen = &top->screen;

	switch (towlower(key)) {
	case 'q':
		top->done = screen->page == PAGE_ROWS;
		toggle_page(screen, PAGE_ROWS);
		break;
	case KEY_ESCAPE:
		if (screen->page == PAGE_ROWS)
			screen->filter[0] = L'\0';
		toggle_page(screen, PAGE_ROWS);
		break;
	case 'p':
		change_view(top, VIEW_PROCESS);
		break;
	case 'c':
		change_view(top, VIEW_CGROUP);
		break;
	case 'd':
		change_view(top, VIEW_DEVICE);
		break;
	case '\t':
		change_view(top, top->session.query.view + 1);
		break;
	case '<':
	case '>':
		sort_by_next(screen, key == '<' ? -1 : 1);
		break;
	case '[':
	case ']':
		top->step = key == '[' ? -1 : 1;
		break;
	case 'r':
		screen->reverse = !screen->reverse;
		break;
	case '/':
		toggle_page(screen, PAGE_ROWS);
		screen->typing = true;
		break;
	case ' ':
		screen->paused = !screen->paused;
		break;
	case 'w':
		toggle_page(screen, PAGE_WARNINGS);
		break;
	case '?':
	case 'h':
		toggle_page(screen, PAGE_HELP);
		break;
	case 'L' - '@': /* Ctrl-L redraws the screen. */
		clearok(curscr, true);
		break;
	default:
		break;
	}
}

/* Resizing the terminal interrupts the wait, and curses then reports it as a key. */
static void wait_for_keys(struct top *top, int64_t deadline_ns)
{
	struct pollfd fds[] = { { STDIN_FILENO, POLLIN }, { top->signals, POLLIN } };
	int64_t left_ms = (deadline_ns - monotonic_ns() + 999999) / 1000000;
	wint_t key;

	/* A resize just before poll() would be missed, so wake up at least once a second. */
	if (top->screen.paused || left_ms > 1000)
		left_ms = 1000;
	poll(fds, ARRAY_SIZE(fds), (int)MAX(left_ms, 0));
	top->done = fds[1].revents || fds[0].revents & (POLLHUP | POLLERR | POLLNVAL);

	for (int kind; !top->done && !top->step && (kind = get_wch(&key)) != ERR;) {
		if (top->screen.typing)
			edit_filter(&top->screen, key, kind == KEY_CODE_YES);
		else if (kind == KEY_CODE_YES)
			handle_special_key(&top->screen, key);
		else
			handle_key(top, key);
	}
}

/* A recording plays at one interval per second, and pauses at its end. */
static enum status main_loop(struct top *top, struct error *error)
{
	struct session *s = &top->session;
	int64_t period = top->screen.replaying ? NS_PER_S : options_period(s->options);
	int64_t deadline = monotonic_ns() + period;
	enum status status = STATUS_OK;
	uint64_t shown = top->screen.replaying;

	/* If the module was unloaded, show a gap and continue: it may come back. */
	while (!top->done && (!status || status == STATUS_NO_MODULE)) {
		int64_t due = source_poll(&s->source);

		top->screen.paused |= s->source.ended;
		owner_table_sort(&s->evaluation.table, top->screen.column, top->screen.reverse);
		screen_draw(&top->screen, s->evaluation.report, &s->evaluation.table);
		top->step = 0;
		wait_for_keys(top, MIN(due, deadline));

		if (top->step && top->screen.replaying) {
			top->screen.paused = true;
			status = (top->step > 0 ? source_next : replay_previous)(&s->source, error);
			session_evaluate(s);
		} else if (monotonic_ns() >= deadline && !source_is_ready(&s->source)) {
			deadline = pacing_next(deadline, period);
		} else if (!top->done && !top->screen.paused && monotonic_ns() >= deadline) {
			/* The last interval stays on the screen for as long as the others did. */
			top->done = s->options->count && shown++ == s->options->count;
			status = top->done ? STATUS_OK : session_next(s, error);
			deadline = pacing_next(deadline, period);
		}
	}
	return status == STATUS_NO_MODULE ? STATUS_OK : status;
}

static enum status run_full_screen(struct top *top, struct error *error)
{
	sigset_t stops = pacing_signals();
	enum status status;

	sigdelset(&stops, SIGCHLD);
	sigprocmask(SIG_BLOCK, &stops, NULL);
	top->signals = signalfd(-1, &stops, SFD_CLOEXEC);
	if (top->signals < 0)
		return fail(error, STATUS_FAILED, "cannot wait for signals: %m; try again");
	if (screen_open()) {
		status = main_loop(top, error);
		screen_close();
	} else {
		status = fail(
			error, STATUS_FAILED,
			"this terminal does not support full-screen output; set TERM, or use 'laws top | cat'");
	}
	close(top->signals);
	return status;
}

enum status run_top(const struct options *options, struct output *output, struct error *error)
{
	struct top top = { .screen = { .style = output->style, .column = COLUMN_O_CPUS } };
	enum status status;

	if (options->json || output->path || !isatty(STDOUT_FILENO) || !isatty(STDIN_FILENO))
		return run_stat(options, output, error);
	top.screen.replaying = options->nr_files;
	status = session_open(&top.session, options, error);
	if (!status && top.screen.replaying)
		status = session_next(&top.session, error);
	status = status ?: run_full_screen(&top, error);
	session_close(&top.session);
	return status;
}
