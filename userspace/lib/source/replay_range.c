// SPDX-License-Identifier: GPL-2.0-only
/*
 * An interval is selected if its midpoint is within the limits. A date or a time of day is compared
 * with the host's clock, as it read at the end of the interval. A limit such as +10m or -1h is
 * compared with elapsed time, which leaves out the steps of that clock.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "source/replay_range.h"
#include "util/parse_time.h"

/* Decoding is slow, so only an interval that looks this odd is checked for a step of the clock. */
#define LONG_FACTOR 4
#define LONG_MARGIN_NS (10 * NS_PER_S)

struct limit {
	int64_t ns;
	bool elapsed;
};

struct walk {
	struct replay_range *range;
	struct recording *recording;
	struct limit from, to;

	/* The true lengths of the intervals that were checked, in ascending order of id. */
	struct checked {
		int64_t id, length_ns;
	} * checked;
	size_t nr_checked, next_checked;

	int64_t length_ns;  /* of the latest interval */
	int64_t elapsed_ns; /* the first reading's Unix time, plus the lengths so far */
};

static bool read_monotonic(struct recording *recording, int64_t id, uint64_t *ns)
{
	struct error ignored;
	enum status status = recording_skip(recording, id, &ignored);

	while (!status && !recording->ended && (recording->after_seek || recording->id < id))
		status = recording_next(recording, &ignored);
	*ns = recording->now.time_ns;
	return !status && recording->id == id;
}

/* Between two runs of the recorder the host may have rebooted, so only the Unix times can be used. */
static int64_t true_length(struct recording *recording, int64_t id, int64_t apparent_ns)
{
	uint64_t start, end;

	if (read_monotonic(recording, id - 1, &start) && read_monotonic(recording, id, &end) &&
	    recording->follows && delta(start, end) < INT64_MAX)
		return (int64_t)delta(start, end);
	return MAX(apparent_ns, 0);
}

static void find_steps(struct walk *w, struct reading_time end, int64_t apparent_ns)
{
	w->range->clock_set_back |= apparent_ns < 0;
	if (apparent_ns <= 0 || (apparent_ns - LONG_MARGIN_NS) / LONG_FACTOR > w->length_ns) {
		apparent_ns = true_length(w->recording, end.id, apparent_ns);
		*PUSH(w->checked, w->nr_checked) = (struct checked){ end.id, apparent_ns };
	}
	w->length_ns = apparent_ns;
	w->elapsed_ns += MIN(w->length_ns, INT64_MAX - w->elapsed_ns);
	w->range->earliest_ns = MIN(w->range->earliest_ns, end.unix_ns);
	w->range->latest_ns = MAX(w->range->latest_ns, end.unix_ns);
}

static int64_t midpoint(const struct walk *w, struct reading_time end, struct limit limit)
{
	return (limit.elapsed ? w->elapsed_ns : end.unix_ns) - w->length_ns / 2;
}

static void select_interval(struct walk *w, struct reading_time end, int64_t apparent_ns)
{
	struct replay_range *range = w->range;
	bool checked = w->next_checked < w->nr_checked && w->checked[w->next_checked].id == end.id;

	w->length_ns = checked ? w->checked[w->next_checked++].length_ns : MAX(apparent_ns, 0);
	w->elapsed_ns += MIN(w->length_ns, INT64_MAX - w->elapsed_ns);
	if (midpoint(w, end, w->from) < w->from.ns || midpoint(w, end, w->to) > w->to.ns)
		return;
	if (range->nr_spans && range->spans[range->nr_spans - 1].last == end.id - 1)
		range->spans[range->nr_spans - 1].last = end.id;
	else
		*PUSH(range->spans, range->nr_spans) = (struct id_span){ end.id, end.id };
}

/* Calls @visit with the end of each interval, and the difference between its two Unix times. */
static enum status walk_intervals(struct walk *w,
				  void (*visit)(struct walk *, struct reading_time, int64_t),
				  struct error *error)
{
	struct reading_time previous = { w->recording->first_id, w->recording->first_ns };
	struct reading_times times;
	enum status status;

	w->elapsed_ns = previous.unix_ns;
	while (!(status = recording_times(w->recording, previous.id, &times, error)) &&
	       times.count) {
		for_each(time, times.list, times.count) {
			visit(w, *time, time->unix_ns - previous.unix_ns);
			previous = *time;
		}
	}
	return status;
}

static enum status parse_limit(struct walk *w, const char *flag, const char *text,
			       struct limit *limit, struct error *error)
{
	const char *problem;

	if (!text)
		return STATUS_OK;
	limit->elapsed = time_is_relative(text);
	problem = parse_time(text, limit->elapsed ? w->recording->first_ns : w->range->earliest_ns,
			     limit->elapsed ? w->elapsed_ns : w->range->latest_ns, limit == &w->to,
			     &limit->ns);
	if (problem)
		return fail(error, STATUS_USAGE, "cannot use --%s '%.80s': %s", flag, text,
			    problem);
	return STATUS_OK;
}

enum status replay_range_find(struct replay_range *range, struct recording *recording,
			      const char *from, const char *to, struct error *error)
{
	struct walk w = { range, recording, { INT64_MIN }, { INT64_MAX } };
	enum status status;

	*range = (struct replay_range){ NULL, 0, recording->first_ns, recording->first_ns };
	if (!from && !to) {
		if (recording->first_id < recording->last_id)
			*PUSH(range->spans, range->nr_spans) =
				(struct id_span){ recording->first_id + 1, recording->last_id };
		return STATUS_OK;
	}
	status = walk_intervals(&w, find_steps, error);
	status = status ?: parse_limit(&w, "from", from, &w.from, error);
	status = status ?: parse_limit(&w, "to", to, &w.to, error);
	status = status ?: walk_intervals(&w, select_interval, error);
	free(w.checked);
	return status;
}

int64_t replay_range_next(const struct replay_range *range, int64_t id)
{
	size_t low = 0, high = range->nr_spans;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (range->spans[middle].last < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low < range->nr_spans ? MAX(id, range->spans[low].first) : 0;
}
