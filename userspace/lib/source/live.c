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

static enum status watch(struct live *live, struct error *error)
{
	return live->config->no_module ? STATUS_OK : ledger_watch(&live->ledger, error);
}

static enum status read_ledger(struct live *live, struct snapshot *snapshot, struct error *error)
{
	enum status status = watch(live, error);
	/* The ledger is cut as a reading begins, so the reading's work is in the next interval. */
	uint64_t used_ns = own_cpu_ns();

	if (!status && !live->config->no_module)
		status = ledger_read(&live->ledger, snapshot, error);
	if (status) {
		snapshot_free(snapshot);
		snapshot->time_ns = monotonic_ns();
	}
	sampler_pause(live->sampler, status);
	sampler_read(live->sampler, snapshot);
	if (live->config->no_module)
		status = sampled_source_read(&live->guess, live->sampler, snapshot, error);
	if (status)
		self_time_pause(&live->reader);
	else
		self_time_mark(&live->reader, snapshot, getpid(), sched_getcpu(), used_ns);
	return status;
}

static void read_host(struct live *live, struct snapshot *snapshot)
{
	const struct source_config *config = live->config;

	snapshot->reader_ns = self_time_unmarked_ns(&live->reader, own_cpu_ns());
	snapshot->calibration = live->calibration;
	snapshot->wall_ns = unix_ns() - (monotonic_ns() - (int64_t)snapshot->time_ns);
	read_links("", config->link, snapshot);
	if (live->sampler)
		read_stack_counts("", snapshot);
	read_cpus("", snapshot);
	if (config->limits)
		read_limits("", snapshot);
	gethostname(snapshot->host, sizeof(snapshot->host) - 1);
	for (size_t i = 0; i < snapshot->nr_links && config->link_speed > 0; i++)
		snapshot->links[i].speed = config->link_speed;
	if (config->spare_links)
		read_spare_links("", snapshot);
	if (config->settings || live->sampler)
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
		if (live->config->cpus && live->config->cpus->has[nr] && !cpu_exists("", nr))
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
		uint32_t given = scope->pids[i];

		scope->pids[i] = process_of("", given);
		if (!scope->pids[i])
			return fail(
				error, STATUS_USAGE,
				"--pid names %u, which is no process here; 'laws --by process' lists those at work",
				given);
	}
	return live->config->cgroup ? find_cgroup("", live->config->cgroup, &scope->cgroup, error) :
				      STATUS_OK;
}

/* A long measurement has enough samples at a low rate. */
static void start_sampler(struct live *live)
{
	if (live->config->sample_seconds)
		live->sampler = sampler_open(
			SAMPLES_WANTED / fmax(live->config->sample_seconds, MIN_SECONDS),
			live->config->no_module);
}

static enum status begin(struct live *live, struct scope *scope, struct snapshot *first,
			 struct error *error)
{
	const struct source_config *config = live->config;
	sigset_t set = awaited_signals();
	struct snapshot processes = {};
	enum status status;

	live->budgeted = config->budget < 1 || live->windows.sink.add;
	windows_begin(&live->windows, live, config->budget);
	sigprocmask(SIG_BLOCK, &set, &live->old_mask);

	if (config->link && !device_exists("", config->link))
		return fail(
			error, STATUS_USAGE,
			"--link names '%.80s', which is no network device or InfiniBand port here; 'ip link' and 'rdma link' list them",
			config->link);
	status = check_cpus(live, error) ?: find_scope(live, scope, error);
	live->ledger.owners = config->owners;
	/* These can each take a second, and are done outside the interval. */
	if (!status && config->calibrate)
		live->calibration = calibrate();
	status = status			?:
			 live->budgeted ? windows_prepare(&live->windows, error) :
					  watch(live, error);
	if (!status)
		start_sampler(live);
	if (!status && live->config->processes)
		read_processes("", NULL, &processes);
	status = status ?: take_reading(live, first, error);
	first->processes = processes.processes;
	first->nr_processes = processes.nr_processes;
	return status;
}

enum status live_begin(struct live *live, const struct source_config *config, struct scope *scope,
		       struct snapshot *first, struct error *error)
{
	*live = (struct live){ .config = config };
	return begin(live, scope, first, error);
}

enum status live_feed(struct live *live, const struct source_config *config, struct sink sink,
		      struct error *error)
{
	*live = (struct live){ .config = config, .windows.sink = sink };
	return begin(live, &(struct scope){}, &(struct snapshot){}, error);
}

enum status live_read(struct live *live, const struct snapshot *earlier, struct snapshot *snapshot,
		      struct error *error)
{
	enum status status = take_reading(live, snapshot, error);

	if (live->config->processes)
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
