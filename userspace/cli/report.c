// SPDX-License-Identifier: GPL-2.0-only
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/live.h"

#define DEFAULT_DURATION_NS (5 * NS_PER_S)

struct child {
	const char *name;
	pid_t pid; /* 0 once it has been waited for, or if there is none */
	int status;
};

/* A job in the background must not draw over the prompt. */
static bool shows_progress(void)
{
	return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

static void wait_for_time(int64_t duration_ns)
{
	int64_t begun = monotonic_ns();
	int signal = 0;

	for (int64_t done = 0; done < duration_ns && (!signal || signal == SIGCHLD);
	     done = monotonic_ns() - begun) {
		int64_t next = (done / NS_PER_S + 1) * NS_PER_S;

		if (shows_progress())
			fprintf(stderr, "\rMeasuring: %lld of %.10g s (Ctrl-C reports now) ",
				done / NS_PER_S, (double)duration_ns / NS_PER_S);
		signal = live_wait(begun + (next < duration_ns ? next : duration_ns), NULL);
	}
	if (shows_progress())
		fputs("\r\033[K", stderr);
}

static enum status start_child(struct child *child, const struct live *live, struct error *error)
{
	const struct options *options = live->options;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	int err;

	/* If our parent ignored it, the kernel would discard the child's exit status. */
	signal(SIGCHLD, SIG_DFL);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &live->old_mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);
	/* Standard output must stay JSON. */
	if (options->json && !options->output)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

	if (shows_progress())
		fputs("Measuring until the command ends (Ctrl-C reports now)\n", stderr);
	child->name = options->program[0];
	err = posix_spawnp(&child->pid, child->name, &actions, &attributes, options->program,
			   environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	if (!err)
		return STATUS_OK;
	child->pid = 0;
	return fail(error, STATUS_FAILED, "cannot run '%.200s': %s; check its name and PATH",
		    child->name, strerror(err));
}

/* Returns when the child ends or we are asked to stop. */
static void wait_for_child(struct child *child)
{
	while (waitpid(child->pid, &child->status, WNOHANG) != child->pid) {
		siginfo_t info;
		int signal = live_wait(INT64_MAX, &info);

		if (signal == SIGCHLD)
			continue;
		/* A terminal's Ctrl-C has reached the child already. */
		if (signal && info.si_code != SI_KERNEL)
			kill(child->pid, signal);
		return;
	}
	child->pid = 0;
}

static enum status child_result(const struct child *child, struct error *error)
{
	static const char advice[] = "the report covers the time that it ran";

	if (child->pid)
		return fail(error, STATUS_FAILED, "'%.200s' was left running; %s so far",
			    child->name, advice);
	if (WIFSIGNALED(child->status))
		return fail(error, STATUS_FAILED, "'%.200s' was ended by a signal (%s); %s",
			    child->name, strsignal(WTERMSIG(child->status)), advice);
	if (WEXITSTATUS(child->status))
		return fail(error, STATUS_FAILED, "'%.200s' failed with status %d; %s", child->name,
			    WEXITSTATUS(child->status), advice);
	return STATUS_OK;
}

static enum status print_report(struct live *live, struct output *output, struct error *error)
{
	enum status status = live_next(live, error);

	if (status)
		return status;
	if (live->options->json)
		json_report(output_begin(output), live->report, &live->table, false);
	else
		text_report(output_begin(output), live->report, &live->table, output->style);
	status = output_flush(output, error);
	if (!status && live->interval.gap)
		return fail(error, STATUS_FAILED,
			    "the module was reloaded during the measurement; measure again");
	return status;
}

enum status run_report(const struct options *options, struct output *output, struct error *error)
{
	struct child child = {};
	struct live live;
	enum status status = live_begin(&live, options, error);

	if (!status && options->program)
		status = start_child(&child, &live, error);
	if (!status) {
		if (options->program)
			wait_for_child(&child);
		else
			wait_for_time(options->duration_ns ?: DEFAULT_DURATION_NS);
		status = print_report(&live, output, error);
	}
	live_end(&live);

	/* An interrupted command may still be cleaning up. Another Ctrl-C stops the waiting. */
	if (child.pid)
		wait_for_child(&child);
	return status ?: child_result(&child, error);
}
