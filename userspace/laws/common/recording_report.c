// SPDX-License-Identifier: GPL-2.0-only
/* The file is read twice, to find the busy periods and to add them up, so little stays in memory. */
#include <stdlib.h>

#include "laws/common/recording_report.h"

/*
 * Busy periods are added up from the two ends of each stretch. Over a longer one the module has
 * folded away more of what ended in it, so they grow only to keep a long file quick.
 */
#define STRETCH_INTERVALS 30
#define MAX_STRETCHES 300

struct scan {
	struct recording_report *summary;
	struct run *run;
	size_t seen, busy_seen, nr_busy;
};

static void note_point(struct scan *scan, const struct report *report)
{
	history_add(
		&scan->summary->history,
		measured_point(&report->measured, (uint32_t)scan->summary->replay.recording.id));
}

static void note_batch(struct scan *scan, const struct report *report)
{
	const struct history *h = &scan->summary->history;
	uint32_t number = (uint32_t)scan->summary->replay.recording.id;

	while (scan->seen + 1 < h->count && h->points[scan->seen].number < number)
		scan->seen++;
	if (h->points[scan->seen].number == number && h->points[scan->seen].busy &&
	    scan->busy_seen < scan->nr_busy)
		run_add(scan->run, &report->measured, scan->busy_seen++, scan->nr_busy);
}

static enum status scan_intervals(struct scan *scan,
				  void (*note)(struct scan *, const struct report *),
				  struct error *error)
{
	struct replay *replay = &scan->summary->replay;
	struct query query = scan->summary->query;
	struct evaluation *evaluation = must(calloc(1, sizeof(*evaluation)));
	enum status status;

	query.view = VIEW_NONE;
	replay->recording.skip_rows = scope_is_host(&query.scope);
	status = replay_rewind(replay, 0, error);
	while (!status && !replay->ended) {
		struct snapshot start = {}, end = {};

		status = replay_next(replay, 0, &start, &end, error);
		if (!replay->ended) {
			evaluation_make(evaluation, &start, &end, &query, NULL);
			note(scan, evaluation->report);
			evaluation_free(evaluation);
		}
		snapshot_free(&start);
		snapshot_free(&end);
	}
	free(evaluation);
	return status;
}

/* False if that reading has gone since, because a recorder has dropped it. */
static bool reach(struct replay *replay, uint32_t number, struct snapshot *copy,
		  enum status *status, struct error *error)
{
	struct recording *r = &replay->recording;

	*status = *status ?: recording_skip(r, number, error);
	while (!*status && !r->ended && (r->after_seek || (uint32_t)r->id < number))
		*status = recording_next(r, error);
	if (*status || (uint32_t)r->id != number)
		return false;
	replay_copy(replay, copy);
	return true;
}

static enum status add_up_busy(struct recording_report *s, struct error *error)
{
	const struct point *p = s->history.points, *end = p + s->history.count;
	ptrdiff_t longest = STRETCH_INTERVALS + (end - p) / MAX_STRETCHES;
	struct snapshot from = {}, to = {};
	enum status status;

	s->replay.recording.skip_rows = false;
	status = replay_rewind(&s->replay, 0, error);
	for (; !status && p < end; p++) {
		const struct point *first = p;

		if (!p->busy)
			continue;
		while (p + 1 < end && p[1].busy && p - first + 1 < longest)
			p++;
		if (reach(&s->replay, first->number - 1, &from, &status, error) &&
		    reach(&s->replay, p->number, &to, &status, error))
			snapshot_sum_add(&s->sum, &from, &to);
	}
	if (!s->sum.end.has_ledger && reach(&s->replay, end[-1].number, &to, &status, error))
		append(s->sum.end.host, sizeof(s->sum.end.host), "%s", to.host);
	snapshot_free(&from);
	snapshot_free(&to);
	snapshot_sum_finish(&s->sum);
	return status;
}

enum status recording_report_make(struct recording_report *s, const struct options *options,
				  const char *path, struct run *run, struct error *error)
{
	struct source_config config = session_config(options, path);
	struct scan scan = { s, run };
	enum status status;

	*s = (struct recording_report){ options_query(options), .history.path = path };
	status = replay_open(&s->replay, &config, &s->query.scope, error) ?:
			 scan_intervals(&scan, note_point, error);
	if (!status && !s->history.count)
		status = replay_is_empty(&s->replay, error);
	if (status)
		return status;

	history_finish(&s->history);
	status = add_up_busy(s, error);
	evaluation_make(&s->evaluation, &s->sum.start, &s->sum.end, &s->query, &s->history);
	if (!status && run) {
		*run = (struct run){ &s->evaluation.report->measured };
		for (size_t i = 0; i < s->history.count; i++)
			scan.nr_busy += s->history.points[i].busy;
		status = scan_intervals(&scan, note_batch, error);
	}
	replay_close(&s->replay);
	return status;
}

void recording_report_free(struct recording_report *s)
{
	evaluation_free(&s->evaluation);
	snapshot_free(&s->sum.start);
	snapshot_free(&s->sum.end);
	history_free(&s->history);
	replay_close(&s->replay);
	free(s->query.scope.cgroup);
}
