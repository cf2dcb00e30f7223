// SPDX-License-Identifier: GPL-2.0-only
#include <spawn.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "laws/common/measure.h"

/* Only a foreground job shows progress. A background job would write over the shell's prompt. */
static bool shows_progress(void)
{
	return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

static void show_progress(const struct measurement *m, int64_t done_ns)
{
	if (m->command || !shows_progress())
		return;
	fprintf(stderr, "\r%s: %lld", m->verb, done_ns / NS_PER_S);
	if (m->duration_ns)
		fprintf(stderr, " of %.10g", (double)m->duration_ns / NS_PER_S);
	fputs(" s (Ctrl-C stops early and keeps the data) ", stderr);
}

static enum status start_child(struct measurement *m, const struct session *s, struct error *error)
{
	const struct options *options = s->options;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int err;

	/* If SIGCHLD was inherited as ignored, the kernel would discard the exit status. */
	signal(SIGCHLD, SIG_DFL);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &s->source.old_mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	/* Send the command's output to standard error, so that standard output is only JSON. */
	if (options->json && !options->output)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

	if (shows_progress())
		fprintf(stderr, "%s until the command exits (Ctrl-C stops early)\n", m->verb);
	m->command = options->program[0];
	err = posix_spawnp(&m->pid, m->command, &actions, &attributes, options->program, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (!err)
		return STATUS_OK;
	m->pid = 0;
	return fail(error, STATUS_FAILED, "cannot run '%.200s': %s; check its name and PATH",
		    m->command, strerror(err));
}

/* Sleeps until @deadline_ns at most. Returns false if the command exits or a signal says to stop. */
static bool wait_until(struct measurement *m, int64_t deadline_ns)
{
	siginfo_t info;
	int signal = pacing_wait(deadline_ns, &info);

	if (m->pid && waitpid(m->pid, &m->status, WNOHANG) == m->pid) {
		m->pid = 0;
		return false;
	}
	if (!signal || signal == SIGCHLD)
		return true;
	/* Forward the signal, unless the terminal has already sent it to the command too. */
	if (m->pid && info.si_code != SI_KERNEL)
		kill(m->pid, signal);
	return false;
}

enum status measure(struct measurement *m, struct session *s, struct error *error)
{
	enum status status = s->options->program ? start_child(m, s, error) : STATUS_OK;
	int64_t begun = monotonic_ns(), now = begun;
	int64_t end = m->duration_ns && !m->command ? begun + m->duration_ns : INT64_MAX;
	int64_t tick = m->period_ns ? begun + m->period_ns : INT64_MAX;

	while (!status && now < end) {
		int64_t due = source_poll(&s->source);
		int64_t redraw = m->command || !shows_progress() ?
					 INT64_MAX :
					 now + NS_PER_S - (now - begun) % NS_PER_S;

		/* Skip a tick just before the end: a very short interval is mostly noise. */
		if (tick > end - m->period_ns / 4)
			tick = INT64_MAX;
		show_progress(m, now - begun);
		if (!wait_until(m, MIN(MIN(tick, redraw), MIN(due, end))))
			break;
		if (monotonic_ns() >= tick) {
			status = source_is_ready(&s->source) ? m->tick(m->data, error) : STATUS_OK;
			tick = pacing_next(tick, m->period_ns);
		}
		now = monotonic_ns();
	}
	s->source.finishing = true;
	if (!m->command && shows_progress())
		fputs("\r\033[K", stderr);
	return status;
}

enum status measure_finish(struct measurement *m, enum status status, struct error *error)
{
	static const char note[] = "the result covers the time that it ran";

	/* An interrupted command may still be cleaning up. Another Ctrl-C stops the waiting. */
	while (m->pid && wait_until(m, INT64_MAX))
		;
	if (status)
		return status;
	if (m->pid)
		return fail(error, STATUS_FAILED, "'%.200s' is still running; %s so far",
			    m->command, note);
	if (WIFSIGNALED(m->status))
		return fail(error, STATUS_FAILED, "'%.200s' was killed by a signal (%s); %s",
			    m->command, strsignal(WTERMSIG(m->status)), note);
	if (WEXITSTATUS(m->status))
		return fail(error, STATUS_FAILED, "'%.200s' failed with status %d; %s", m->command,
			    WEXITSTATUS(m->status), note);
	return STATUS_OK;
}
