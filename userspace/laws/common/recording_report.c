// SPDX-License-Identifier: GPL-2.0-only
/*
 * To use little memory, one pass over the file finds the busy intervals and another adds them up.
 * The first pass skips the rows, which are most of a file, unless they could change its choice.
 */
#include <math.h>
#include <stdlib.h>

#include "analysis/history/point.h"
#include "analysis/history/setup.h"
#include "laws/common/recording_report.h"
#include "laws/common/session.h"
#include "offloads/predict.h"
#include "source/replay.h"
#include "util/statistics.h"

/*
 * Consecutive busy intervals are added as one span, of which only the two ends are decoded. Within
 * a long span the module merges more exited processes into their cgroups. Spans are therefore
 * short, and grow only as needed to keep a long recording quick to read.
 */
#define SPAN_INTERVALS 30
#define MAX_SPANS 300

#define MUCH_QUIET_WORK 0.1 /* a share of the busy CPU time */
#define BUSY_THREAD 0.5	    /* CPUs */
#define QUICK_TO_READ 1000  /* intervals */
#define LIGHT_INTERVALS 10  /* how many are read for the quiet work at a light load */

struct scan {
	struct source source;
	struct recording_report *result;
	bool with_rows;
	struct setup setup;
	struct run *run;
	size_t point; /* the index in the history that add_to_run() has reached */
	size_t busy_seen, nr_busy;
};

static void add_to_history(struct scan *scan, const struct measurements *measured, uint32_t number)
{
	const struct query *query = &scan->result->query;
	struct point point = point_make(measured, &query->scope, number);

	point.benefit = (float)predict_nic_benefit(measured, query->what_if);
	setup_add_point(&scan->setup, point, &scan->source.start, measured);
}

static void add_to_run(struct scan *scan, const struct measurements *measured, uint32_t number)
{
	const struct history *h = &scan->result->history;

	while (scan->point + 1 < h->count && h->points[scan->point].number < number)
		scan->point++;
	if (h->points[scan->point].number == number && h->points[scan->point].busy &&
	    scan->busy_seen < scan->nr_busy)
		run_add(scan->run, measured, scan->busy_seen++, scan->nr_busy);
}

/* Calls @visit with the measurements of each interval, and the number of the snapshot that ends it. */
static enum status scan_intervals(struct scan *scan,
				  void (*visit)(struct scan *, const struct measurements *,
						uint32_t),
				  struct error *error)
{
	struct source *source = &scan->source;
	struct query query = scan->result->query;
	struct evaluation evaluation = {};
	enum status status = replay_restart(source, !scan->with_rows, error);

	query.view = VIEW_NONE;
	while (!status) {
		status = source_next(source, error);
		if (source->ended)
			break;
		visit(scan, evaluation_measure(&evaluation, &source->start, &source->end, &query),
		      replay_position(source));
	}
	evaluation_free(&evaluation);
	snapshot_free(&source->start);
	snapshot_free(&source->end);
	return status;
}

static enum status sum_busy_intervals(struct recording_report *r, struct source *source,
				      struct error *error)
{
	const struct point *p = r->history.points, *end = p + r->history.count;
	ptrdiff_t max_span = SPAN_INTERVALS + (end - p) / MAX_SPANS;
	struct snapshot from = {}, to = {};
	enum status status = replay_restart(source, false, error);

	for (; !status && p < end; p++) {
		const struct point *first = p;

		if (!p->busy)
			continue;
		while (p + 1 < end && p[1].busy && p[1].number == p->number + 1 &&
		       p - first + 1 < max_span)
			p++;
		status = replay_read(source, first->number - 1, &from, error) ?:
				 replay_read(source, p->number, &to, error);
		if (!status && from.has_ledger && to.has_ledger)
			snapshot_sum_add(&r->sum, &from, &to);
	}
	/* Even a report with no measurements names its host. */
	if (!status && !r->sum.end.has_ledger) {
		status = replay_read(source, end[-1].number, &to, error);
		APPEND(r->sum.end.host, "%s", to.host);
		APPEND(r->sum.end.tier, "%s", to.tier);
	}
	snapshot_free(&from);
	snapshot_free(&to);
	snapshot_sum_finish(&r->sum);
	return status;
}

static enum status find_and_sum(struct scan *scan, struct error *error)
{
	struct recording_report *r = scan->result;
	struct history *h = &r->history;
	enum status status;

	evaluation_free(&r->evaluation);
	snapshot_sum_free(&r->sum);
	history_free(h);
	scan->setup = (struct setup){ h, r->query.cpus, !isnan(r->query.what_if->link_speed) };
	status = scan_intervals(scan, add_to_history, error);
	setup_free(&scan->setup);
	if (status)
		return status;
	if (h->wanted_period > h->nr_periods)
		return fail(
			error, STATUS_USAGE,
			"--period is %zu, but %.300s has only %zu period%s; a new one begins when the host's links, CPUs or settings change",
			h->wanted_period, h->path, h->nr_periods, h->nr_periods == 1 ? "" : "s");
	history_finish(h);
	return sum_busy_intervals(r, &scan->source, error);
}

static const struct measurements *measure_between(struct recording_report *r,
						  const struct snapshot *start,
						  const struct snapshot *end)
{
	return evaluation_measure(&r->evaluation, start, end, &r->query);
}

/* Only the rows show whether a job or the service filled the CPUs, or whether a thread was full. */
static bool rows_could_matter(struct recording_report *r)
{
	const struct measurements *m = measure_between(r, &r->sum.start, &r->sum.end);
	const struct history *h = &r->history;
	double thread = thread_load(m, &r->query.scope);

	if (h->count == 1)
		return false;
	if (thread > BUSY_THREAD && thread > 2 * measured_load(m))
		return true;
	return quiet_cpus(m, &r->query.scope) > MUCH_QUIET_WORK * measured_busy_cpus(m) &&
	       (h->count <= QUICK_TO_READ || history_busy_without_traffic(h));
}

/* The quiet processes' CPUs at a rate of payload. */
struct quiet_work {
	double cpus, bytes;
	double margin; /* of cpus, at 95% */
};

static bool is_light(const struct history *h, const struct point *p)
{
	return p->chosen && p->bytes <= h->background.light_bytes;
}

/* The mean over a few of the intervals with the least traffic. It is unknown if none has rows. */
static enum status measure_light_load(struct recording_report *r, struct source *source,
				      struct quiet_work *mean, struct error *error)
{
	enum status status = replay_restart(source, false, error);
	const struct history *h = &r->history;
	struct snapshot from = {}, to = {};
	size_t count = 0, seen = 0;
	double measured = 0, squares = 0, variance;

	for_each(p, h->points, h->count)
		count += is_light(h, p);
	for_each(p, h->points, h->count) {
		double cpus;

		if (status || !is_light(h, p) || seen++ % (1 + count / LIGHT_INTERVALS))
			continue;
		status = replay_read(source, p->number - 1, &from, error) ?:
				 replay_read(source, p->number, &to, error);
		cpus = quiet_cpus(measure_between(r, &from, &to), &r->query.scope);
		evaluation_free(&r->evaluation);
		if (isnan(cpus))
			continue;
		*mean = (struct quiet_work){ mean->cpus + cpus, mean->bytes + p->bytes };
		squares += cpus * cpus;
		measured++;
	}
	variance = fmax(squares - mean->cpus * mean->cpus / measured, 0) / (measured - 1);
	*mean = (struct quiet_work){ mean->cpus / measured, mean->bytes / measured };
	if (measured > 1)
		mean->margin = student_t((size_t)measured - 1) * sqrt(variance / measured);
	snapshot_free(&from);
	snapshot_free(&to);
	return status;
}

/*
 * Background work must belong to processes that do no network work. Some of those grow with the
 * load, as a web server's backend does, so their time is extrapolated to no traffic. That rests on
 * far fewer intervals than the fit, so it replaces the fit only if chance cannot explain the gap.
 */
static enum status limit_background(struct recording_report *r, struct source *source,
				    struct error *error)
{
	const struct measurements *m = measure_between(r, &r->sum.start, &r->sum.end);
	struct quiet_work busy = { quiet_cpus(m, &r->query.scope), m->bytes }, light = {};
	enum status status = STATUS_OK;
	double most = busy.cpus;

	evaluation_free(&r->evaluation);
	if (most > 0)
		status = measure_light_load(r, source, &light, error);
	if (most > 0 && busy.bytes > light.bytes) {
		double reach = busy.bytes / (busy.bytes - light.bytes);
		double at_no_traffic = busy.cpus + reach * (light.cpus - busy.cpus);

		if (r->history.background.cpus > at_no_traffic + reach * light.margin)
			most = fmin(most, at_no_traffic);
	}
	history_limit_background(&r->history, most);
	return status;
}

enum status recording_report_make(struct recording_report *r, const struct options *options,
				  const char *path, struct run *run, struct error *error)
{
	struct scan scan = { .result = r, .run = run };
	enum status status;

	*r = (struct recording_report){ options_query(options),
					{ path, options->period, options->no_background_fit } };
	status = session_open_source(&scan.source, options, path, &r->query.scope, error);
	scan.with_rows = !scope_is_host(&r->query.scope);
	status = status ?: find_and_sum(&scan, error);
	if (!status && !scan.with_rows && rows_could_matter(r)) {
		scan.with_rows = true;
		status = find_and_sum(&scan, error);
		scan.with_rows = false;
	}
	if (!status && r->history.background.cpus > 0)
		status = limit_background(r, &scan.source, error);
	if (!status)
		evaluation_make(&r->evaluation, &r->sum.start, &r->sum.end, &r->query, &r->history);
	if (!status && run) {
		*run = (struct run){ &r->evaluation.report->measured };
		for_each(point, r->history.points, r->history.count)
			scan.nr_busy += point->busy;
		status = scan_intervals(&scan, add_to_run, error);
	}
	source_close(&scan.source);
	return status;
}

void recording_report_free(struct recording_report *r)
{
	evaluation_free(&r->evaluation);
	snapshot_sum_free(&r->sum);
	history_free(&r->history);
	free(r->query.scope.cgroup);
}
