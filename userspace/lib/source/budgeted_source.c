// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source that stays within a budget. It watches only during the windows that budget.c chooses,
 * and is on standby in between. It scales each window up to cover the gap before it. The resulting
 * intervals go to the caller's sink or, if there is none, are joined into a window_series.
 */
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "snapshot/scale.h"
#include "snapshot/window_series.h"
#include "source/live.h"
#include "source/meter.h"

#define RETRY_NS (10 * NS_PER_S) /* the least time between attempts to attach after a failure */

/* A window that stays open is not delivered until it is long enough to represent its gap. */
#define MIN_HOLD_S 10
#define MAX_HOLD_S 60

#define SOCKETS_SHARE 0.1 /* of the budget, for sampling sockets between snapshots */

struct windows {
	struct live live;
	struct source *source;
	struct budget budget;
	struct meter meter;

	struct window_series series;
	uint64_t epoch;	   /* identifies the series, and changes when it restarts */
	bool has_new_data; /* an interval was delivered since the last read */

	enum status status; /* after a failure no window is open or due, until a read restarts */
	struct error error;
	int64_t attached_ns; /* the time of the last attempt to attach */

	struct snapshot start;	     /* where the undelivered part of the open window starts */
	bool after_gap;		     /* the gap before the open window is undelivered too */
	struct usage closed, opened; /* the usage at the two ends of that gap */
	uint64_t delivered_ns, delivered_reader_ns; /* at the end of the last delivered interval */
};

static enum status read_meter(struct windows *w, bool watching)
{
	enum status status = meter_read(&w->meter, w->live.sampler, watching, &w->error);

	w->source->kernel_ns = w->meter.kernel_ns;
	return status;
}

/* Returns the part of the cost of measuring that the snapshots' self times do not include. */
static uint64_t reader_ns(const struct windows *w)
{
	return self_time_unmarked_ns(&w->live.self_time, own_cpu_ns()) + w->meter.kernel_ns;
}

static enum status take_snapshot(struct windows *w, struct snapshot *snapshot)
{
	enum status status = live_read_module(w->source, snapshot, &w->error);

	snapshot->reader_ns = reader_ns(w);
	return status;
}

/* Delivers the interval up to @end, with its start moved back to where the previous one ended. */
static void deliver(struct windows *w, const struct snapshot *end)
{
	struct interval_sink sink = w->source->config.sink;

	w->start.time_ns = w->delivered_ns;
	w->start.reader_ns = w->delivered_reader_ns;
	if (sink.add)
		sink.add(sink.data, &w->start, end);
	else
		window_series_add(&w->series, &w->start, end);
	w->delivered_ns = end->time_ns;
	w->delivered_reader_ns = end->reader_ns;
	w->has_new_data = true;
}

static void stop_watching(struct windows *w)
{
	sampler_pause(w->live.sampler, true);
	ledger_standby(&w->live.ledger);
	self_time_pause(&w->live.self_time);
	snapshot_free(&w->start);
}

static enum status fail_reloaded(struct windows *w)
{
	return fail(&w->error, STATUS_NO_MODULE, "the module was reloaded during the measurement");
}

static double gap_weight(const struct windows *w)
{
	return budget_gap_weight(w->closed, w->opened, w->meter.usage);
}

static bool is_held_back(const struct windows *w)
{
	double seconds = w->meter.usage.time - w->opened.time;

	return w->after_gap &&
	       (seconds < MIN_HOLD_S || (seconds < MAX_HOLD_S && isnan(gap_weight(w))));
}

/* Delivers the open window up to now. A gap that the window cannot represent stays unknown. */
static enum status deliver_window(struct windows *w, bool stays_open)
{
	struct snapshot end = {}, unscaled = {};
	enum status status = read_meter(w, true);

	/* Check the epoch first, because a snapshot would attach the hooks of a reloaded module. */
	if (!status && w->meter.epoch != w->start.epoch)
		status = fail_reloaded(w);
	status = status ?: take_snapshot(w, &end);
	if (!status && (end.epoch != w->start.epoch || end.watched_ns < w->start.watched_ns))
		status = fail_reloaded(w);
	if (status) {
		snapshot_free(&end);
		return status;
	}

	if (w->after_gap && !isnan(gap_weight(w))) {
		if (stays_open)
			snapshot_copy(&unscaled, &end);
		scale_to_cover_gap(&w->start, &end, delta(w->delivered_ns, w->start.time_ns),
				   gap_weight(w));
	}
	deliver(w, &end);
	w->after_gap = false;
	w->closed = w->meter.usage;
	snapshot_move(&w->start, unscaled.has_ledger ? &unscaled : &end);
	snapshot_free(&end);
	return STATUS_OK;
}

static enum status open_window(struct windows *w)
{
	enum status status;

	w->attached_ns = monotonic_ns();
	status = take_snapshot(w, &w->start) ?: read_meter(w, true);
	w->opened = w->meter.usage;
	w->source->nr_windows += !status;
	return status;
}

static enum status close_window(struct windows *w)
{
	enum status status = deliver_window(w, false);

	stop_watching(w);
	return status ?: read_meter(w, true);
}

/* Runs at the start and after a failure. Snapshots of different series cannot be subtracted. */
static enum status start_series(struct windows *w)
{
	enum status status = read_meter(w, false);
	double cost = w->meter.usage.cost;

	if (status)
		return status;
	if (w->attached_ns && monotonic_ns() - w->attached_ns < RETRY_NS && w->budget.share < 1)
		return w->status;
	w->attached_ns = monotonic_ns();
	status = ledger_watch(&w->live.ledger, &w->error) ?: read_meter(w, true);
	cost = w->meter.usage.cost - cost;
	status = status ?: open_window(w);
	if (status)
		return status;

	budget_begin(&w->budget, w->meter.usage, cost);
	window_series_free(&w->series);
	w->epoch = w->start.epoch + w->source->nr_windows;
	w->after_gap = false;
	w->delivered_ns = w->start.time_ns;
	w->delivered_reader_ns = w->start.reader_ns;
	deliver(w, &w->start);
	return STATUS_OK;
}

static void set_status(struct windows *w, enum status status)
{
	w->status = status;
	if (!status)
		return;
	ledger_close(&w->live.ledger);
	stop_watching(w);
}

/* Checks that the module answers, but attaches nothing. The first read opens the first window. */
static enum status budgeted_prepare(struct source *source, struct error *error)
{
	struct windows *w = source->state;
	int64_t seed = unix_ns() ^ getpid();

	w->source = source;
	w->budget.share = source->config.budget;
	memcpy(w->budget.seed, &seed, sizeof(w->budget.seed));
	w->status = STATUS_NO_MODULE;
	return meter_read(&w->meter, NULL, false, error);
}

static int64_t due_ns(const struct windows *w)
{
	return w->status ? INT64_MAX : (int64_t)(w->budget.due * NS_PER_S) + 1000;
}

static int64_t poll_windows(struct windows *w)
{
	bool open = w->budget.open;
	enum status status;

	if (monotonic_ns() < due_ns(w))
		return due_ns(w);
	status = read_meter(w, open);
	if (!status && open && w->meter.epoch != w->start.epoch)
		status = fail_reloaded(w);
	if (!status && budget_standby_is_costly(&w->budget, w->meter.usage))
		ledger_close(&w->live.ledger);
	if (!status && budget_step(&w->budget, w->meter.usage)) {
		status = open ? close_window(w) : open_window(w);
		w->after_gap = true;
		budget_switched(&w->budget, w->meter.usage);
	}
	set_status(w, status);
	return due_ns(w);
}

static int64_t budgeted_poll(struct source *source)
{
	struct windows *w = source->state;
	int64_t windows_ns = poll_windows(w), sockets_ns = INT64_MAX;

	if (!w->status)
		sockets_ns = live_poll_sockets(&w->live, w->budget.open,
					       SOCKETS_SHARE * budget_cpus(&w->budget));
	return MIN(windows_ns, sockets_ns);
}

/* A failure counts as ready, so that the caller reports it and the next read retries. */
static bool budgeted_is_ready(const struct source *source)
{
	const struct windows *w = source->state;

	return w->status || w->has_new_data || (w->budget.open && !is_held_back(w));
}

static void read_series(struct windows *w, struct snapshot *snapshot)
{
	if (w->status) {
		snapshot->time_ns = monotonic_ns();
		sampler_read(w->live.sampler, snapshot);
		live_read_host(w->source, snapshot);
		return;
	}
	window_series_read(&w->series, snapshot);
	snapshot->epoch = w->epoch;
	if (w->budget.open || (w->has_new_data && !w->source->finishing))
		return;
	/* No window covers the time since the last one, so that time is reported as unwatched. */
	snapshot->time_ns = monotonic_ns();
	snapshot->wall_ns = unix_ns();
	snapshot->reader_ns = reader_ns(w);
}

static enum status budgeted_read(struct source *source, struct snapshot *snapshot,
				 struct error *error)
{
	struct windows *w = source->state;

	if (w->status)
		set_status(w, start_series(w));
	else if (w->budget.open && (source->finishing || !is_held_back(w)))
		set_status(w, deliver_window(w, true));
	else
		set_status(w, read_meter(w, w->budget.open));

	if (w->status)
		*error = w->error;
	if (!source->config.sink.add)
		read_series(w, snapshot);
	w->has_new_data = false;
	return w->status;
}

static void budgeted_close(struct source *source)
{
	struct windows *w = source->state;

	snapshot_free(&w->start);
	window_series_free(&w->series);
	meter_close(&w->meter);
	live_close(source);
}

const struct source_ops budgeted_source_ops = {
	.state_size = sizeof(struct windows),
	.open = live_open,
	.next = live_next,
	.close = budgeted_close,
	.prepare = budgeted_prepare,
	.read = budgeted_read,
	.is_ready = budgeted_is_ready,
	.poll = budgeted_poll,
};
