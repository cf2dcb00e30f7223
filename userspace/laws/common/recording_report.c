// SPDX-License-Identifier: GPL-2.0-only
/* To use little memory, one pass over the file finds the busy intervals and another adds them up. */
#include <stdlib.h>

#include "laws/common/recording_report.h"
#include "laws/common/session.h"
#include "source/replay.h"

/*
 * Consecutive busy intervals are added as one span, of which only the two ends are decoded. Within
 * a long span the module merges more exited processes into their cgroups. Spans are therefore
 * short, and grow only as needed to keep a long recording quick to read.
 */
#define SPAN_INTERVALS 30
#define MAX_SPANS 300

struct scan {
	struct source source;
	struct recording_report *result;
	struct run *run;
	size_t point; /* the index in the history that add_to_run() has reached */
	size_t busy_seen, nr_busy;
};

static void add_to_history(struct scan *scan, const struct measurements *measured, uint32_t number)
{
	history_add(&scan->result->history, measured_point(measured, number));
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
	enum status status = replay_restart(source, scope_is_host(&query.scope), error);

	query.view = VIEW_NONE;
	while (!status) {
		status = source_next(source, error);
		if (source->ended)
			break;
		visit(scan, evaluation_measure(&evaluation, &source->start, &source->end, &query),
		      replay_position(source));
	}
	evaluation_free(&evaluation);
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
		while (p + 1 < end && p[1].busy && p - first + 1 < max_span)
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

enum status recording_report_make(struct recording_report *r, const struct options *options,
				  const char *path, struct run *run, struct error *error)
{
	struct scan scan = { .result = r, .run = run };
	enum status status;

	*r = (struct recording_report){ options_query(options), .history.path = path };
	status = source_open(&scan.source, session_config(options, path), &r->query.scope, error) ?:
			 scan_intervals(&scan, add_to_history, error);
	if (!status) {
		history_finish(&r->history);
		status = sum_busy_intervals(r, &scan.source, error);
		evaluation_make(&r->evaluation, &r->sum.start, &r->sum.end, &r->query, &r->history);
	}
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
