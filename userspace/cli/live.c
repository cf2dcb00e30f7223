// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/live.h"
#include "collect/host.h"

static sigset_t awaited_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCHLD);
	return set;
}

int live_wait(int64_t deadline_ns, siginfo_t *info)
{
	sigset_t set = awaited_signals();
	int signal;

	do {
		int64_t left = deadline_ns - monotonic_ns();
		struct timespec timeout = {};

		if (left > 0)
			timeout = (struct timespec){ left / NS_PER_S, left % NS_PER_S };
		signal = sigtimedwait(&set, info, &timeout);
	} while (signal < 0 && errno == EINTR);
	return signal < 0 ? 0 : signal;
}

int64_t live_deadline(int64_t last_ns, int64_t period_ns)
{
	int64_t now = monotonic_ns();

	/* After being stopped, do not catch up with a burst of short intervals. */
	return last_ns + period_ns < now + period_ns / 2 ? now + period_ns : last_ns + period_ns;
}

/* A report can name busy processes without the cost of watching owners. */
static bool reads_procfs(const struct live *live)
{
	return live->options->command == COMMAND_REPORT && !live->ledger.owners &&
	       !live->options->cpus.given;
}

static enum status take_reading(struct live *live, struct snapshot *snapshot, struct error *error)
{
	enum status status = ledger_watch(&live->ledger, error) ?:
				     ledger_read(&live->ledger, snapshot, error);

	if (status) {
		snapshot_free(snapshot);
		snapshot->time_ns = monotonic_ns();
	}
	read_links("", live->options->link, snapshot);
	read_cpus("", snapshot);
	read_limits("", snapshot);
	gethostname(snapshot->host, sizeof(snapshot->host) - 1);
	return status;
}

static enum status check_cpus(const struct live *live, struct error *error)
{
	for (unsigned int nr = 0; nr < MAX_CPUS; nr++)
		if (live->options->cpus.has[nr] && !cpu_exists("", nr))
			return fail(
				error, STATUS_USAGE,
				"--cpus names CPU %u, which this host does not have; 'lscpu' lists them",
				nr);
	return STATUS_OK;
}

static enum status find_scope(struct live *live, struct error *error)
{
	struct scope *scope = &live->scope;

	*scope = live->options->scope;
	scope->since_ns = monotonic_ns();
	for (size_t i = 0; i < scope->nr_pids; i++) {
		scope->pids[i] = process_of("", scope->pids[i]);
		if (!scope->pids[i])
			return fail(
				error, STATUS_USAGE,
				"--pid names %u, which is no process here; 'laws --by process' lists those at work",
				live->options->scope.pids[i]);
	}
	return live->options->cgroup ?
		       find_cgroup("", live->options->cgroup, &scope->cgroup, error) :
		       STATUS_OK;
}

enum status live_begin(struct live *live, const struct options *options, struct error *error)
{
	sigset_t set = awaited_signals();
	enum status status;

	*live = (struct live){ .options = options, .view = options->view };
	if (!live->view && options->command == COMMAND_TOP)
		live->view = VIEW_PROCESS;
	sigprocmask(SIG_BLOCK, &set, &live->old_mask);

	if (options->link && !device_exists("", options->link))
		return fail(
			error, STATUS_USAGE,
			"--link names '%.80s', which is no network device or InfiniBand port here; 'ip link' and 'rdma link' list them",
			options->link);
	status = check_cpus(live, error) ?: find_scope(live, error);
	live->ledger.owners = live->view || !scope_is_host(&live->scope);
	/* Attaching can take a second. Procfs is read after that, and outside the interval. */
	if (!status && reads_procfs(live)) {
		status = ledger_watch(&live->ledger, error);
		read_processes("", NULL, &live->end);
	}
	return status ?: take_reading(live, &live->end, error);
}

static void forget_interval(struct live *live)
{
	table_free(&live->table);
	part_free(&live->part);
	free(live->owner.name);
	live->owner.name = NULL;
	report_free(&live->host);
	interval_free(&live->interval);
	snapshot_free(&live->start);
}

void live_show(struct live *live, enum view view)
{
	live->view = view;
	table_free(&live->table);
	table_make(&live->table, &live->host, view, &live->scope, &live->options->what_if);
}

enum status live_next(struct live *live, struct error *error)
{
	enum status status;

	forget_interval(live);
	live->start = live->end;
	live->end = (struct snapshot){};
	status = take_reading(live, &live->end, error);
	if (reads_procfs(live))
		read_processes("", &live->start, &live->end);
	interval_make(&live->interval, &live->start, &live->end, &live->options->cpus);
	/* Without rows nothing is known of a scope, and the host's figures must not pass for its. */
	live->interval.gap |= live->ledger.owners && !live->interval.rises;
	report_make(&live->host, &live->interval, &live->options->what_if);
	live->report = &live->host;
	if (!live->interval.gap && !scope_is_host(&live->scope)) {
		owner_of_scope(&live->owner, &live->interval, &live->scope);
		part_make(&live->part, &live->host, &live->owner, &live->options->what_if);
		live->report = &live->part.report;
	}
	live_show(live, live->view);
	return status;
}

void live_end(struct live *live)
{
	ledger_close(&live->ledger);
	forget_interval(live);
	snapshot_free(&live->end);
	free(live->scope.cgroup);
}
