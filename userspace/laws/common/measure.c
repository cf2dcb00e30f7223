// SPDX-License-Identifier: GPL-2.0-only
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "laws/common/measure.h"

/* A job in the background must not draw over the prompt. */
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
	fputs(" s (Ctrl-C ends it and keeps what there is) ", stderr);
}

static enum status start_child(struct measurement *m, const struct session *s, struct error *error)
{
	const struct options *options = s->options;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int err;

	/* If our parent ignored it, the kernel would discard the child's exit status. */
	signal(SIGCHLD, SIG_DFL);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &s->live.old_mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	/* Standard output must stay JSON. */
	if (options->json && !options->output)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

	if (shows_progress())
		fprintf(stderr, "%s until the command ends (Ctrl-C ends it now)\n", m->verb);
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

/* Sleeps until a time at the latest. False once the command has ended or we are asked to stop. */
static bool wait_until(struct measurement *m, int64_t deadline_ns)
{
	siginfo_t info;
	int signal = live_wait(deadline_ns, &info);

	if (m->pid && waitpid(m->pid, &m->status, WNOHANG) == m->pid) {
		m->pid = 0;
		return false;
	}
	if (!signal || signal == SIGCHLD)
		return true;
	/* A terminal's Ctrl-C has reached the command already. */
	if (m->pid && info.si_code != SI_KERNEL)
		kill(m->pid, signal);
	return false;
}

static int64_t earlier(int64_t x, int64_t y)
{
	return x < y ? x : y;
}

enum status measure(struct measurement *m, struct session *s, struct error *error)
{
	struct live *live = &s->live;
	enum status status = s->options->program ? start_child(m, s, error) : STATUS_OK;
	int64_t begun = monotonic_ns(), now = begun;
	int64_t end = m->duration_ns && !m->command ? begun + m->duration_ns : INT64_MAX;
	int64_t tick = m->period_ns ? begun + m->period_ns : INT64_MAX;

	while (!status && now < end) {
		int64_t due = live_tend(live);
		int64_t second = m->command || !shows_progress() ?
					 INT64_MAX :
					 now + NS_PER_S - (now - begun) % NS_PER_S;

		/* A sliver of an interval at the end would be mostly noise. */
		if (tick > end - m->period_ns / 4)
			tick = INT64_MAX;
		show_progress(m, now - begun);
		if (!wait_until(m, earlier(earlier(tick, second), earlier(due, end))))
			break;
		if (monotonic_ns() >= tick) {
			status = live_has_news(live) ? m->tick(m->data, error) : STATUS_OK;
			tick = live_deadline(tick, m->period_ns);
		}
		now = monotonic_ns();
	}
	live_finish(live);
	if (!m->command && shows_progress())
		fputs("\r\033[K", stderr);
	return status;
}

static enum status child_result(const struct measurement *m, struct error *error)
{
	static const char advice[] = "the result covers the time that it ran";

	if (m->pid)
		return fail(error, STATUS_FAILED, "'%.200s' was left running; %s so far",
			    m->command, advice);
	if (WIFSIGNALED(m->status))
		return fail(error, STATUS_FAILED, "'%.200s' was ended by a signal (%s); %s",
			    m->command, strsignal(WTERMSIG(m->status)), advice);
	if (WEXITSTATUS(m->status))
		return fail(error, STATUS_FAILED, "'%.200s' failed with status %d; %s", m->command,
			    WEXITSTATUS(m->status), advice);
	return STATUS_OK;
}

enum status measure_finish(struct measurement *m, enum status status, struct error *error)
{
	/* An interrupted command may still be cleaning up. Another Ctrl-C stops the waiting. */
	while (m->pid && wait_until(m, INT64_MAX))
		;
	return status ?: child_result(m, error);
}
