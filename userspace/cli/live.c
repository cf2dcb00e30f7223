// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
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

/* A recording can later be asked about any device, and carries the speed that it was given. */
static void add_for_recording(const struct options *options, struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->nr_links && !isnan(options->what_if.link_speed); i++)
		snapshot->links[i].speed = options->what_if.link_speed;
	read_spare_links("", snapshot);
}

static enum status take_reading(struct live *live, struct snapshot *snapshot, struct error *error)
{
	const struct options *options = live->options;
	enum status status = ledger_watch(&live->ledger, error) ?:
				     ledger_read(&live->ledger, snapshot, error);

	if (status) {
		snapshot_free(snapshot);
		snapshot->time_ns = monotonic_ns();
	}
	snapshot->wall_ns = unix_ns() - (monotonic_ns() - (int64_t)snapshot->time_ns);
	read_links("", options->link, snapshot);
	read_cpus("", snapshot);
	read_limits("", snapshot);
	gethostname(snapshot->host, sizeof(snapshot->host) - 1);
	if (options->recording)
		add_for_recording(options, snapshot);
	if (options->recording || options->html || options->what_if.change_profile)
		read_facts(snapshot);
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

static enum status find_scope(const struct live *live, struct scope *scope, struct error *error)
{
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

enum status live_begin(struct live *live, const struct options *options, struct question *question,
		       struct snapshot *first, struct error *error)
{
	sigset_t set = awaited_signals();
	enum status status;

	*live = (struct live){ .options = options };
	sigprocmask(SIG_BLOCK, &set, &live->old_mask);

	if (options->link && !device_exists("", options->link))
		return fail(
			error, STATUS_USAGE,
			"--link names '%.80s', which is no network device or InfiniBand port here; 'ip link' and 'rdma link' list them",
			options->link);
	status = check_cpus(live, error) ?: find_scope(live, &question->scope, error);
	live->ledger.owners = question_needs_rows(question) || options->recording || options->html;
	/* Attaching can take a second. Procfs is read after that, and outside the interval. */
	if (!status && reads_procfs(live)) {
		status = ledger_watch(&live->ledger, error);
		read_processes("", NULL, first);
	}
	return status ?: take_reading(live, first, error);
}

enum status live_read(struct live *live, const struct snapshot *earlier, struct snapshot *snapshot,
		      struct error *error)
{
	enum status status = take_reading(live, snapshot, error);

	if (reads_procfs(live))
		read_processes("", earlier, snapshot);
	return status;
}

void live_end(struct live *live)
{
	ledger_close(&live->ledger);
}
