// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "source/live.h"
#include "snapshot/scale.h"

#define RETRY_NS (10 * NS_PER_S)

/* A window that stays open is held back this long, so that enough of it stands for the gap. */
#define HOLD_S 10
#define LONGEST_HOLD_S 60

static enum status read_meter(struct windows *w, bool watching)
{
	return meter_read(&w->meter, w->live->sampler, watching, &w->error);
}

static uint64_t reader_ns(const struct windows *w)
{
	return self_time_unmarked_ns(&w->live->reader, own_cpu_ns()) + w->meter.kernel_ns;
}

static enum status read_host(struct windows *w, struct snapshot *snapshot)
{
	enum status status = live_take_reading(w->live, snapshot, &w->error);

	snapshot->reader_ns = reader_ns(w);
	return status;
}

static void give(struct windows *w, struct snapshot *start, const struct snapshot *end)
{
	start->time_ns = w->given_ns;
	start->reader_ns = w->given_reader_ns;
	if (w->sink.add)
		w->sink.add(w->sink.data, start, end);
	else
		window_series_add(&w->series, start, end);
	w->given_ns = end->time_ns;
	w->given_reader_ns = end->reader_ns;
	w->news = true;
}

static void stop_watching(struct windows *w)
{
	sampler_pause(w->live->sampler, true);
	ledger_close(&w->live->ledger);
	self_time_pause(&w->live->reader);
	snapshot_free(&w->start);
}

static enum status reloaded(struct windows *w)
{
	return fail(&w->error, STATUS_NO_MODULE, "the module was reloaded during the measurement");
}

static double gap_weight(const struct windows *w)
{
	return budget_gap_weight(w->closed, w->opened, w->meter.usage);
}

static bool is_held(const struct windows *w)
{
	double seconds = w->meter.usage.time - w->opened.time;

	return w->after_gap &&
	       (seconds < HOLD_S || (seconds < LONGEST_HOLD_S && isnan(gap_weight(w))));
}

/* Gives the sink what has been watched since it last got any. A gap with no weight stays unknown. */
static enum status give_window(struct windows *w, bool goes_on)
{
	struct snapshot end = {}, next = {};
	enum status status = read_meter(w, true);

	/* Asking a new module for a reading would attach its hooks. */
	if (!status && w->meter.epoch != w->start.epoch)
		status = reloaded(w);
	status = status ?: read_host(w, &end);
	if (!status && (end.epoch != w->start.epoch || end.watched_ns < w->start.watched_ns))
		status = reloaded(w);
	if (status) {
		snapshot_free(&end);
		return status;
	}

	if (w->after_gap && !isnan(gap_weight(w))) {
		if (goes_on)
			snapshot_copy(&next, &end);
		scale_to_cover_gap(&w->start, &end, delta(w->given_ns, w->start.time_ns),
				   gap_weight(w));
	}
	give(w, &w->start, &end);
	w->after_gap = false;
	w->closed = w->meter.usage;
	snapshot_free(&w->start);
	w->start = next.has_ledger ? next : end;
	if (next.has_ledger)
		snapshot_free(&end);
	return STATUS_OK;
}

static enum status open_window(struct windows *w)
{
	enum status status;

	w->attached_ns = monotonic_ns();
	status = read_host(w, &w->start) ?: read_meter(w, true);
	w->opened = w->meter.usage;
	w->count += !status;
	return status;
}

static enum status close_window(struct windows *w)
{
	enum status status = give_window(w, false);

	stop_watching(w);
	return status ?: read_meter(w, true);
}

/* At the start, and after a failure. What came before cannot be subtracted from what follows. */
static enum status begin_series(struct windows *w)
{
	enum status status = read_meter(w, false);
	double cost = w->meter.usage.cost;

	if (status)
		return status;
	if (w->attached_ns && monotonic_ns() - w->attached_ns < RETRY_NS && w->budget.share < 1)
		return w->status;
	w->attached_ns = monotonic_ns();
	status = ledger_watch(&w->live->ledger, &w->error) ?: read_meter(w, true);
	cost = w->meter.usage.cost - cost;
	status = status ?: open_window(w);
	if (status)
		return status;

	budget_begin(&w->budget, w->meter.usage, cost);
	window_series_free(&w->series);
	w->epoch = w->start.epoch + w->count;
	w->after_gap = false;
	w->given_ns = w->start.time_ns;
	w->given_reader_ns = w->start.reader_ns;
	give(w, &w->start, &w->start);
	return STATUS_OK;
}

static void set_status(struct windows *w, enum status status)
{
	w->status = status;
	if (status)
		stop_watching(w);
}

void windows_begin(struct windows *w, struct live *live, double share)
{
	int64_t seed = unix_ns() ^ getpid();

	w->live = live;
	w->budget.share = share;
	memcpy(w->budget.seed, &seed, sizeof(w->budget.seed));
	w->status = STATUS_NO_MODULE;
}

enum status windows_prepare(struct windows *w, struct error *error)
{
	return meter_read(&w->meter, NULL, false, error);
}

int64_t windows_due(const struct windows *w)
{
	return w->status ? INT64_MAX : (int64_t)(w->budget.due * NS_PER_S) + 1000;
}

void windows_tend(struct windows *w)
{
	bool open = w->budget.open;
	enum status status = read_meter(w, open);

	if (!status && open && w->meter.epoch != w->start.epoch)
		status = reloaded(w);
	if (!status && budget_step(&w->budget, w->meter.usage)) {
		status = open ? close_window(w) : open_window(w);
		w->after_gap = true;
		budget_switched(&w->budget, w->meter.usage);
	}
	set_status(w, status);
}

bool windows_have_news(const struct windows *w)
{
	return w->status || w->news || (w->budget.open && !is_held(w));
}

static void read_series(struct windows *w, struct snapshot *snapshot)
{
	window_series_read(&w->series, snapshot);
	snapshot->epoch = w->epoch;
	if (w->budget.open || (w->news && !w->ending))
		return;
	/* No window will stand for the time since the last. */
	snapshot->time_ns = monotonic_ns();
	snapshot->wall_ns = unix_ns();
	snapshot->reader_ns = reader_ns(w);
}

enum status windows_read(struct windows *w, struct snapshot *snapshot, struct error *error)
{
	if (w->status)
		set_status(w, begin_series(w));
	else if (w->budget.open && (w->ending || !is_held(w)))
		set_status(w, give_window(w, true));
	else
		set_status(w, read_meter(w, w->budget.open));

	if (w->status)
		*error = w->error;
	if (!w->sink.add && w->status)
		live_read_without_module(w->live, snapshot);
	else if (!w->sink.add)
		read_series(w, snapshot);
	w->news = false;
	return w->status;
}

void windows_end(struct windows *w)
{
	snapshot_free(&w->start);
	window_series_free(&w->series);
	meter_close(&w->meter);
}
