// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <unistd.h>

#include "source/live.h"
#include "collect/sampler/calibrate.h"
#include "collect/host.h"

#define SAMPLES_WANTED 20000
#define MIN_SECONDS 5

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

static enum status watch(struct live *live, struct error *error)
{
	return live->options->no_module ? STATUS_OK : ledger_watch(&live->ledger, error);
}

static enum status read_ledger(struct live *live, struct snapshot *snapshot, struct error *error)
{
	enum status status = watch(live, error);
	/* The ledger is cut as a reading begins, so the reading's work is in the next interval. */
	uint64_t used_ns = own_cpu_ns();

	if (!status && !live->options->no_module)
		status = ledger_read(&live->ledger, snapshot, error);
	if (status) {
		snapshot_free(snapshot);
		snapshot->time_ns = monotonic_ns();
	}
	sampler_pause(live->sampler, status);
	sampler_read(live->sampler, snapshot);
	if (live->options->no_module)
		status = sampled_source_read(&live->guess, live->sampler, snapshot, error);
	if (status)
		reader_pause(&live->reader);
	else
		reader_mark(&live->reader, snapshot, getpid(), sched_getcpu(), used_ns);
	return status;
}

static void read_host(struct live *live, struct snapshot *snapshot)
{
	const struct options *options = live->options;

	snapshot->reader_ns = reader_unmarked_ns(&live->reader, own_cpu_ns());
	snapshot->calibration = live->calibration;
	snapshot->wall_ns = unix_ns() - (monotonic_ns() - (int64_t)snapshot->time_ns);
	read_links("", options->link, snapshot);
	if (live->sampler)
		read_stack_counts("", snapshot);
	read_cpus("", snapshot);
	/* The exporter has no use for them, and they cost two files for each cgroup. */
	if (!live->windows.sink.add)
		read_limits("", snapshot);
	gethostname(snapshot->host, sizeof(snapshot->host) - 1);
	if (options->recording)
		add_for_recording(options, snapshot);
	if (options->recording || options->html || options->what_if.change_profile || live->sampler)
		read_settings(snapshot);
}

enum status live_take_reading(struct live *live, struct snapshot *snapshot, struct error *error)
{
	enum status status = read_ledger(live, snapshot, error);

	read_host(live, snapshot);
	return status;
}

void live_read_without_module(struct live *live, struct snapshot *snapshot)
{
	snapshot->time_ns = monotonic_ns();
	sampler_read(live->sampler, snapshot);
	read_host(live, snapshot);
}

static enum status take_reading(struct live *live, struct snapshot *snapshot, struct error *error)
{
	return live->budgeted ? windows_read(&live->windows, snapshot, error) :
				live_take_reading(live, snapshot, error);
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

/* A long measurement has enough samples at a low rate. */
static void start_sampler(struct live *live)
{
	const struct options *o = live->options;
	double seconds = o->duration_ns		     ? (double)o->duration_ns / NS_PER_S :
			 o->recording && !o->program ? INFINITY :
						       1;

	if (!o->no_module &&
	    (o->no_sampler || (o->command != COMMAND_REPORT && o->command != COMMAND_RECORD)))
		return;
	live->sampler = sampler_open(SAMPLES_WANTED / fmax(seconds, MIN_SECONDS), o->no_module);
}

static double budget_of(const struct options *options)
{
	if (!isnan(options->budget))
		return options->budget;
	return options->command == COMMAND_RECORD && !options->no_module ? DEFAULT_BUDGET : 1;
}

static enum status begin(struct live *live, struct query *query, struct snapshot *first,
			 struct error *error)
{
	const struct options *options = live->options;
	sigset_t set = awaited_signals();
	struct snapshot processes = {};
	enum status status;

	live->budgeted = budget_of(options) < 1 || live->windows.sink.add;
	windows_begin(&live->windows, live, budget_of(options));
	sigprocmask(SIG_BLOCK, &set, &live->old_mask);

	if (options->link && !device_exists("", options->link))
		return fail(
			error, STATUS_USAGE,
			"--link names '%.80s', which is no network device or InfiniBand port here; 'ip link' and 'rdma link' list them",
			options->link);
	status = check_cpus(live, error) ?: find_scope(live, &query->scope, error);
	live->ledger.owners = query_needs_rows(query) || options->recording || options->html;
	/* These can each take a second, and are done outside the interval. */
	if (!status && options->calibrate)
		live->calibration = calibrate();
	status = status			?:
			 live->budgeted ? windows_prepare(&live->windows, error) :
					  watch(live, error);
	if (!status)
		start_sampler(live);
	if (!status && reads_procfs(live))
		read_processes("", NULL, &processes);
	status = status ?: take_reading(live, first, error);
	first->processes = processes.processes;
	first->nr_processes = processes.nr_processes;
	return status;
}

enum status live_begin(struct live *live, const struct options *options, struct query *query,
		       struct snapshot *first, struct error *error)
{
	*live = (struct live){ .options = options };
	return begin(live, query, first, error);
}

enum status live_feed(struct live *live, const struct options *options, struct sink sink,
		      struct error *error)
{
	struct query query = options_query(options);

	*live = (struct live){ .options = options, .windows.sink = sink };
	return begin(live, &query, &(struct snapshot){}, error);
}

enum status live_read(struct live *live, const struct snapshot *earlier, struct snapshot *snapshot,
		      struct error *error)
{
	enum status status = take_reading(live, snapshot, error);

	if (reads_procfs(live))
		read_processes("", earlier, snapshot);
	return status;
}

bool live_has_news(const struct live *live)
{
	return !live->budgeted || windows_have_news(&live->windows);
}

void live_finish(struct live *live)
{
	live->windows.ending = true;
}

int64_t live_tend(struct live *live)
{
	if (!live->budgeted)
		return INT64_MAX;
	if (monotonic_ns() >= windows_due(&live->windows))
		windows_tend(&live->windows);
	return windows_due(&live->windows);
}

int live_sleep(struct live *live, int64_t deadline_ns, siginfo_t *info)
{
	int signal;

	do {
		int64_t due = live_tend(live);

		signal = live_wait(due < deadline_ns ? due : deadline_ns, info);
	} while (!signal && monotonic_ns() < deadline_ns);
	return signal;
}

void live_end(struct live *live)
{
	windows_end(&live->windows);
	ledger_close(&live->ledger);
	sampler_close(live->sampler);
	sampled_source_free(&live->guess);
}
