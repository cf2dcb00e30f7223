// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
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

enum status live_begin(struct live *live, const struct options *options, struct error *error)
{
	sigset_t set = awaited_signals();

	*live = (struct live){ .options = options };
	sigprocmask(SIG_BLOCK, &set, &live->old_mask);

	if (options->link && !device_exists("", options->link))
		return fail(
			error, STATUS_USAGE,
			"--link names '%.80s', which is no network device or InfiniBand port here; 'ip link' and 'rdma link' list them",
			options->link);
	return check_cpus(live, error) ?: take_reading(live, &live->end, error);
}

static void forget_interval(struct live *live)
{
	report_free(&live->report);
	interval_free(&live->interval);
	snapshot_free(&live->start);
}

enum status live_next(struct live *live, struct error *error)
{
	enum status status;

	forget_interval(live);
	live->start = live->end;
	live->end = (struct snapshot){};
	status = take_reading(live, &live->end, error);
	interval_make(&live->interval, &live->start, &live->end, &live->options->cpus);
	report_make(&live->report, &live->interval, &live->options->what_if);
	return status;
}

void live_end(struct live *live)
{
	ledger_close(&live->ledger);
	forget_interval(live);
	snapshot_free(&live->end);
}
