// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "collect/ledger.h"
#include "laws/doctor/self_test/quota.h"
#include "laws/doctor/self_test/round.h"

#define SETTLE_NS (NS_PER_S / 100) /* for the work that the kernel defers when a window closes */

struct rig {
	const struct test_plan *plan;
	struct load load;
	struct error *error;
	/* Like a recorder, the test watches owners, and reads the counters between windows too. */
	struct ledger window, meter;
	int64_t timed_ns; /* for how long pauses were timed around this round's window */
	bool last;	  /* this is the last round, so it also times the detaching of all hooks */
};

/* The module's running totals, which need no watch. */
struct totals {
	uint64_t watched_ns, attach_ns;
};

static void sleep_for(int64_t ns)
{
	nanosleep(&(struct timespec){ ns / NS_PER_S, ns % NS_PER_S }, NULL);
}

static enum status read_totals(struct rig *rig, struct totals *totals)
{
	struct snapshot snapshot = {};
	enum status status = ledger_read_counters(&rig->meter, &snapshot, rig->error);

	*totals = (struct totals){ snapshot.watched_ns, rig->meter.attach_ns };
	snapshot_free(&snapshot);
	return status;
}

/* Takes the closest of a few readings, because the thread may be preempted between the clocks. */
static int64_t read_slew(void)
{
	int64_t slew = 0, closest = INT64_MAX;

	for (int i = 0; i < 4; i++) {
		int64_t before = monotonic_ns(), raw = read_clock(CLOCK_MONOTONIC_RAW);
		int64_t spread = monotonic_ns() - before;

		if (spread < closest) {
			closest = spread;
			slew = before + spread / 2 - raw;
		}
	}
	return slew;
}

/* The first reading opens the window. */
static enum status take_reading(struct rig *rig, struct reading *reading)
{
	enum status status = ledger_watch(&rig->window, rig->error);

	reading->load_cpu_ns = load_cpu_ns(&rig->load);
	load_bytes(&rig->load, reading->load_bytes);
	reading->before_ns = monotonic_ns();
	status = status ?: ledger_read(&rig->window, &reading->snapshot, rig->error);
	reading->after_ns = monotonic_ns();
	reading->slew_ns = read_slew();
	return status;
}

static enum status close_window(struct rig *rig, struct reading *reading)
{
	enum status status = take_reading(rig, reading);

	if (rig->last)
		ledger_close(&rig->window);
	else
		ledger_standby(&rig->window);
	sleep_for(SETTLE_NS);
	return status;
}

static enum status time_pauses(struct rig *rig, struct round *round,
			       enum status (*step)(struct rig *, struct reading *),
			       struct reading *reading)
{
	uint64_t throttles = quota_throttle_count("");
	int64_t start = monotonic_ns();
	enum status status;
	double longest = 0;

	load_start_timing_pauses(&rig->load);
	status = step(rig, reading) ?: load_stop_timing_pauses(&rig->load, &longest, rig->error);
	round->pause_ns = fmax(round->pause_ns, longest);
	rig->timed_ns += monotonic_ns() - start;
	round->throttled |= quota_throttle_count("") != throttles;
	return status;
}

static enum status time_usual_pauses(struct rig *rig, struct round *round)
{
	load_start_timing_pauses(&rig->load);
	sleep_for(rig->timed_ns);
	rig->timed_ns = 0;
	return load_stop_timing_pauses(&rig->load, &round->usual_pause_ns, rig->error);
}

static enum status run_slice(struct rig *rig, enum load_size size, struct slice *slice)
{
	if (size == MANY_CPUS && rig->plan->nr_cpus == 1) {
		slice->round_trip_ns = NAN;
		return STATUS_OK;
	}
	return load_ping_pong(&rig->load, size == ONE_CPU ? 1 : rig->plan->nr_cpus, slice,
			      rig->error);
}

/* @readings has one before each size of load, one after the last, and one at the window's end. */
static void tally_window(struct rig *rig, struct round *round, const struct reading *readings)
{
	struct cpu_time *online;
	size_t nr_online = read_cpu_times("", &online);
	struct tally_scope scope = { rig->plan, rig->load.pid, online, nr_online };

	round->tally = tally_make(&readings[0], &readings[NR_LOAD_SIZES + 1], &scope);
	for (enum load_size size = 0; size < NR_LOAD_SIZES; size++) {
		struct tally part = tally_make(&readings[size], &readings[size + 1], &scope);
		struct timing *timing = &round->timings[size];

		timing->stated_ns = part.has_row && timing->watched.round_trips ?
					    part.hooks_ns / (double)timing->watched.round_trips :
					    NAN;
	}
	free(online);
}

static enum status run_window(struct rig *rig, struct round *round)
{
	struct reading readings[NR_LOAD_SIZES + 2] = {};
	enum status status = time_pauses(rig, round, take_reading, &readings[0]);

	for (enum load_size size = 0; size < NR_LOAD_SIZES && !status; size++)
		status = run_slice(rig, size, &round->timings[size].watched) ?:
				 take_reading(rig, &readings[size + 1]);
	status = status ?: load_send_assorted(&rig->load, rig->error);
	status = status ?: time_pauses(rig, round, close_window, &readings[NR_LOAD_SIZES + 1]);
	if (!status)
		tally_window(rig, round, readings);
	for_each(reading, readings, ARRAY_SIZE(readings))
		snapshot_free(&reading->snapshot);
	return status;
}

static enum status run_round(struct rig *rig, struct round *round)
{
	struct totals start = {}, opening = {}, closed = {}, end = {};
	enum status status = read_totals(rig, &start);

	for (enum load_size size = 0; size < NR_LOAD_SIZES && !status; size++)
		status = run_slice(rig, size, &round->timings[size].before);
	status = status ?: read_totals(rig, &opening);
	status = status ?: run_window(rig, round);
	status = status ?: read_totals(rig, &closed);
	for (enum load_size size = 0; size < NR_LOAD_SIZES && !status; size++)
		status = run_slice(rig, size, &round->timings[size].after);
	status = status ?: time_usual_pauses(rig, round);
	status = status ?: read_totals(rig, &end);

	round->shared = opening.watched_ns != start.watched_ns ||
			end.watched_ns != closed.watched_ns;
	round->attach_ns = (double)delta(opening.attach_ns, end.attach_ns);
	return status;
}

/* Only the time and the plan end the test. Stopping at a clear result would bias the intervals. */
enum status run_rounds(const struct test_plan *plan, struct round **rounds, size_t *count,
		       struct error *error)
{
	struct rig rig = { plan, .error = error, .window.owners = true };
	int64_t deadline = monotonic_ns() + plan->duration_ns, longest_ns = 0;
	struct slice warm_up;
	/* The load starts first, so that it inherits no socket of the module's. */
	enum status status = load_open(&rig.load, plan, error) ?:
				     load_ping_pong(&rig.load, plan->nr_cpus, &warm_up, error);

	/* A process that only measures is not part of other programs' application time. */
	ledger_exclude_process();
	while (!status && !rig.last && monotonic_ns() + longest_ns < deadline) {
		int64_t start = monotonic_ns(), took_ns;

		rig.last = *count + 1 == plan->max_rounds || start + 2 * longest_ns >= deadline;
		status = run_round(&rig, PUSH(*rounds, *count));
		took_ns = monotonic_ns() - start;
		longest_ns = MAX(longest_ns, took_ns);
	}
	load_close(&rig.load);
	ledger_close(&rig.window);
	ledger_close(&rig.meter);
	return status;
}
