// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <sched.h>
#include <sys/param.h>
#include <stdio.h>
#include <unistd.h>

#include "collect/cgroups.h"
#include "collect/host.h"
#include "collect/sampler/calibrate.h"
#include "collect/sampler/privileges.h"
#include "snapshot/rows.h"
#include "source/live.h"

/* The sampler aims at this many samples in all, so a long measurement uses a low rate. */
#define TARGET_SAMPLES 20000
#define MIN_SAMPLE_SECONDS 5

#define SOCKETS_MAX_CPUS 0.05 /* for sampling sockets between snapshots */
#define SOCKETS_MIN_PERIOD_NS (NS_PER_S / 4)

/* The CPU time for the search for heavy sockets: before the first snapshot, and in each step. */
#define FIRST_SEARCH_NS (NS_PER_S / 4)
#define SEARCH_STEP_NS (NS_PER_S / 200)

int64_t live_poll_sockets(struct live *live, bool watching, double cpus)
{
	int64_t before, pause;

	if (!live->sockets)
		return INT64_MAX;
	if (monotonic_ns() < live->sockets_due_ns)
		return live->sockets_due_ns;
	before = own_cpu_ns();
	socket_sampler_search(live->sockets, SEARCH_STEP_NS);
	if (watching)
		socket_sampler_read(live->sockets);
	pause = (int64_t)((double)(own_cpu_ns() - before) / fmin(cpus, SOCKETS_MAX_CPUS));
	live->sockets_due_ns = monotonic_ns() + MAX(pause, SOCKETS_MIN_PERIOD_NS);
	return live->sockets_due_ns;
}

int64_t live_poll(struct source *source)
{
	return live_poll_sockets(source->state, true, INFINITY);
}

static void open_sockets(struct live *live, bool on_wire)
{
	live->sockets = socket_sampler_open(on_wire);
	socket_sampler_read(live->sockets);
	socket_sampler_search(live->sockets, FIRST_SEARCH_NS);
}

void live_read_host(struct source *source, struct snapshot *snapshot)
{
	const struct source_config *config = &source->config;
	struct live *live = source->state;

	snapshot->reader_ns = self_time_unmarked_ns(&live->self_time, own_cpu_ns());
	snapshot->calibration = live->calibration;
	snapshot->wall_ns = unix_ns() - (monotonic_ns() - (int64_t)snapshot->time_ns);
	link_reader_read(&live->links, "", config->link, snapshot);
	if (live->sampler)
		read_stack_counts("", snapshot);
	if (live->sockets && snapshot->has_ledger) {
		socket_sampler_read(live->sockets);
		socket_sampler_fill(live->sockets, snapshot);
	}
	read_cpus("", snapshot);
	if (config->limits)
		read_limits("", snapshot);
	gethostname(snapshot->host, sizeof(snapshot->host) - 1);
	snprintf(snapshot->tier, sizeof(snapshot->tier), "%s", config->tier ?: "");
	for (size_t i = 0; i < snapshot->nr_links && config->link_speed > 0; i++)
		if (!snapshot->links[i].spare)
			snapshot->links[i].speed = config->link_speed;
	if (config->spare_links)
		read_spare_links("", snapshot);
	if (config->settings || live->sampler) {
		read_settings(snapshot);
		link_reader_add_settings(&live->links, snapshot);
	}
}

static void mark_cost_of_measuring(struct live *live, struct snapshot *snapshot, uint64_t used_ns)
{
	/* A module that was loaded after this program started does not know it yet. */
	if (snapshot->epoch != live->epoch)
		ledger_exclude_process();
	live->epoch = snapshot->epoch;
	self_time_mark_others(&live->self_time, snapshot, live->ledger.others_ns,
			      live->ledger.attach_ns);
	live->self_time.softirq_ns = live->ledger.own_softirq_ns;
	self_time_mark(&live->self_time, snapshot, getpid(), sched_getcpu(), used_ns);
}

enum status live_read_module(struct source *source, struct snapshot *snapshot, struct error *error)
{
	struct live *live = source->state;
	enum status status = ledger_watch(&live->ledger, error);
	/* The module copies its counters first, so the work of this read is in the next interval. */
	uint64_t used_ns = own_cpu_ns();

	status = status ?: ledger_read(&live->ledger, snapshot, error);
	if (status) {
		snapshot_free(snapshot);
		snapshot->time_ns = monotonic_ns();
	}
	sampler_pause(live->sampler, status);
	sampler_read(live->sampler, snapshot);
	if (status)
		self_time_pause(&live->self_time);
	else
		mark_cost_of_measuring(live, snapshot, used_ns);
	if (source->config.cgroups_only)
		merge_process_rows(snapshot);
	live_read_host(source, snapshot);
	return status;
}

static enum status check_hardware(const struct source_config *config, struct error *error)
{
	if (config->link && !device_exists("", config->link))
		return fail(
			error, STATUS_USAGE,
			"--link names '%.80s', which is not a network device or InfiniBand port on this host; 'ip link' and 'rdma link' list them",
			config->link);
	for (unsigned int nr = 0; config->cpus && nr < MAX_CPUS; nr++)
		if (config->cpus->has[nr] && !cpu_exists("", nr))
			return fail(
				error, STATUS_USAGE,
				"--cpus names CPU %u, which this host does not have; 'lscpu' lists its CPUs",
				nr);
	return STATUS_OK;
}

static enum status resolve_scope(struct scope *scope, const char *cgroup, struct error *error)
{
	scope->since_ns = monotonic_ns();
	for_each(pid, scope->pids, scope->nr_pids) {
		uint32_t process = process_of("", *pid);

		if (!process)
			return fail(
				error, STATUS_USAGE,
				"--pid names %u, which is not a running process; 'laws --by process' lists the active ones",
				*pid);
		*pid = process;
	}
	return cgroup ? find_cgroup("", cgroup, &scope->cgroup, error) : STATUS_OK;
}

static struct sampler *open_sampler(const struct source_config *config)
{
	double wanted = TARGET_SAMPLES / fmax(config->sample_seconds, MIN_SAMPLE_SECONDS);

	if (!config->sample_seconds)
		return NULL;
	return sampler_open(config->sample_rate ? (double)config->sample_rate :
						  sampler_rate(wanted),
			    config->no_module);
}

enum status source_drop_privileges(const struct source_config *config, struct sampler **sampler,
				   struct error *error)
{
	ledger_exclude_process();
	*sampler = open_sampler(config);
	return drop_sampling_privileges(error);
}

enum status live_open(struct source *source, struct scope *scope, struct error *error)
{
	const struct source_config *config = &source->config;
	struct live *live = source->state;
	sigset_t signals = pacing_signals();
	struct snapshot procfs = {};
	enum status status;

	sigprocmask(SIG_BLOCK, &signals, &source->old_mask);
	ledger_exclude_process();
	live->ledger.owners = config->owners;
	status = check_hardware(config, error) ?: resolve_scope(scope, config->cgroup, error);

	/* Each of these steps can take a second, so they come before the first snapshot. */
	if (!status)
		link_reader_start(&live->links, "");
	if (!status && config->calibrate)
		live->calibration = calibrate();
	if (!status && config->peers)
		open_sockets(live, config->no_module);
	if (!status && source->ops->prepare)
		status = source->ops->prepare(source, error);
	if (status && status != STATUS_NO_MODULE)
		return status;
	/* A service goes on without the module, and must be able to sample once it is loaded. */
	live->sampler = status ? config->sampler : config->sampler ?: open_sampler(config);
	sampler_start(live->sampler);
	if (status)
		return status;
	if (config->processes)
		read_processes("", NULL, &procfs);

	status = source->ops->read(source, &source->end, error);
	source->end.processes = procfs.processes;
	source->end.nr_processes = procfs.nr_processes;
	return status;
}

enum status live_next(struct source *source, struct error *error)
{
	enum status status;

	snapshot_move(&source->start, &source->end);
	status = source->ops->read(source, &source->end, error);
	if (source->config.processes)
		read_processes("", &source->start, &source->end);
	return status;
}

void live_close(struct source *source)
{
	struct live *live = source->state;

	ledger_close(&live->ledger);
	if (!source->config.sampler)
		sampler_close(live->sampler);
	socket_sampler_close(live->sockets);
	link_reader_free(&live->links);
}
