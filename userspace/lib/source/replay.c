// SPDX-License-Identifier: GPL-2.0-only
/* The source that reads the intervals of a recording, between --from and --to. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "source/replay.h"
#include "source/replay_link.h"
#include "source/replay_range.h"
#include "util/format.h"

struct replay {
	const struct source_config *config;
	struct recording recording;
	struct link_names link; /* those of the link that --link names */
	struct replay_range range;
	int64_t start_id, end_id; /* of the readings at the ends of the latest interval */
	int64_t skip_to_id;	  /* no interval that ends before this reading is wanted */
	int64_t gap_from_ns; /* if not 0, the next interval is a gap that starts at this time */
	bool past_range;     /* nothing in range is left to read */
	bool found_any;	     /* at least one interval has been returned */
};

static enum status fail_empty(const struct replay *r, struct error *error)
{
	if (!r->config->from && !r->config->to)
		return fail(
			error, STATUS_FAILED,
			"%.300s has only one snapshot, and an interval needs two; record for longer",
			r->recording.path);
	return fail(
		error, STATUS_FAILED,
		"%.300s has no interval in that range; it runs from %s to %s, local time%s",
		r->recording.path, format_local_time(r->range.earliest_ns).text,
		format_local_time(r->range.latest_ns).text,
		r->range.clock_set_back ?
			", but the host's clock was set back. 'laws stat' lists its times; limits such as +10m and -1h count elapsed time" :
			"");
}

/* The next interval will be the first one in range that ends at or after the reading with this id. */
static enum status seek(struct replay *r, int64_t id, struct error *error)
{
	r->skip_to_id = replay_range_next(&r->range, id) ?: id;
	r->gap_from_ns = 0;
	r->past_range = false;
	return recording_seek(&r->recording, r->skip_to_id - 1, error);
}

static void copy_current(const struct replay *r, struct snapshot *to)
{
	snapshot_free(to);
	snapshot_copy(to, &r->recording.now);
	if (r->config->link)
		snapshot_choose_link(to, link_name_at(&r->link, r->recording.id));
}

/* The host may have rebooted in a gap, so no counter can be compared, nor the monotonic clock. */
static void make_gap(struct snapshot *start, const struct snapshot *end)
{
	start->has_ledger = false;
	start->nr_links = 0;
	start->time_ns = delta(delta(start->wall_ns, end->wall_ns), end->time_ns);
}

/* Returns the id of the reading that ends the next interval in range, or 0. */
static int64_t next_end(const struct replay *r)
{
	if (r->recording.id >= r->recording.last_id)
		return 0;
	return replay_range_next(&r->range, MAX(r->recording.id + 1, r->skip_to_id));
}

/* Reads up to the end of the next interval in range. Copies its start to @start, unless NULL. */
static enum status advance(struct replay *r, struct snapshot *start, struct error *error)
{
	enum status status = STATUS_OK;

	for (bool found = false; !found && !r->past_range;) {
		int64_t end = next_end(r);

		status = end ? recording_skip(&r->recording, end - 1, error) : STATUS_OK;
		found = !r->recording.after_seek && r->recording.id == end - 1;
		if (found && start)
			copy_current(r, start);
		if (end && !status)
			status = recording_next(&r->recording, error);
		r->past_range = !end || status || r->recording.ended;
	}
	return status;
}

static bool is_gap(const struct replay *r, const struct snapshot *start)
{
	const struct snapshot *now = &r->recording.now;

	return !r->recording.follows || !start->has_ledger || !now->has_ledger ||
	       start->epoch != now->epoch;
}

/* Whether a link that has carried traffic since @start has another speed @now. */
static bool speed_changed(const struct snapshot *start, const struct snapshot *now)
{
	for_each(link, now->links, now->nr_links) {
		const struct link_sample *old = matching_link(start, link);

		if (old && !old->spare &&
		    memcmp(&old->flow, &link->flow, sizeof(link->flow)) != 0 &&
		    old->speed != link->speed && !(isnan(old->speed) && isnan(link->speed)))
			return true;
	}
	return false;
}

/*
 * Moves @end forward until the interval lasts one period. Snapshots come a little early or late,
 * so it stops at the nearest one. It also stops where the range does, and before a gap or a change
 * of a link's speed, which is an interval of its own.
 */
static enum status extend(struct replay *r, const struct snapshot *start, struct snapshot *end,
			  struct error *error)
{
	uint64_t step = delta(start->time_ns, end->time_ns);
	enum status status = STATUS_OK;

	if (!r->config->period_ns || speed_changed(start, end))
		return STATUS_OK;
	while (delta(start->time_ns, end->time_ns) + step / 2 < (uint64_t)r->config->period_ns &&
	       next_end(r) - 1 == r->recording.id) {
		status = advance(r, NULL, error);
		if (r->past_range)
			break;
		if (is_gap(r, end)) {
			r->gap_from_ns = (int64_t)end->wall_ns;
			break;
		}
		if (speed_changed(start, &r->recording.now))
			return seek(r, r->recording.id, error);
		copy_current(r, end);
		r->end_id = r->recording.id;
	}
	return status;
}

static enum status replay_next(struct source *source, struct error *error)
{
	struct replay *r = source->state;
	struct snapshot start = { .wall_ns = r->gap_from_ns }, end = {};
	bool gap_is_pending = r->gap_from_ns;
	enum status status = gap_is_pending ? STATUS_OK : advance(r, &start, error);

	r->gap_from_ns = 0;
	source->ended = r->past_range;
	if (!source->ended) {
		r->end_id = r->recording.id;
		r->start_id = r->end_id - 1;
		copy_current(r, &end);
		if (gap_is_pending || !r->recording.follows)
			make_gap(&start, &end);
		if (!is_gap(r, &start))
			status = extend(r, &start, &end, error);
		source->ended = status != STATUS_OK;
	}
	if (!source->ended) {
		snapshot_move(&source->start, &start);
		snapshot_move(&source->end, &end);
		r->found_any = true;
	}
	snapshot_free(&start);
	snapshot_free(&end);
	return status || r->found_any ? status : fail_empty(r, error);
}

enum status replay_previous(struct source *source, struct error *error)
{
	struct replay *r = source->state;
	int64_t begun = r->start_id, step = r->end_id - begun;
	int64_t first = replay_range_next(&r->range, 0) - 1;
	enum status status = STATUS_OK;

	/* The range may leave out the readings just before, so double the step until one is found. */
	while (!status && step > 0 && begun > first && r->start_id >= begun) {
		status = seek(r, begun - step + 1, error) ?: replay_next(source, error);
		step = begun - step > first ? 2 * step : 0;
	}
	return status;
}

enum status replay_restart(struct source *source, bool skip_rows, struct error *error)
{
	struct replay *r = source->state;

	r->recording.skip_rows = skip_rows;
	r->recording.scanning = true;
	return seek(r, 0, error);
}

uint32_t replay_position(const struct source *source)
{
	const struct replay *r = source->state;

	return (uint32_t)r->recording.id;
}

enum status replay_read(struct source *source, uint32_t number, struct snapshot *snapshot,
			struct error *error)
{
	struct replay *r = source->state;
	enum status status = recording_skip(&r->recording, number, error);

	while (!status && !r->recording.ended &&
	       (r->recording.after_seek || replay_position(source) < number))
		status = recording_next(&r->recording, error);
	snapshot_free(snapshot);
	if (!status && replay_position(source) == number)
		copy_current(r, snapshot);
	return status;
}

static enum status find_link(struct replay *r, struct error *error)
{
	enum status status;

	if (!r->config->link)
		return STATUS_OK;
	r->recording.skip_rows = true;
	status = recording_seek(&r->recording, 0, error) ?:
			 link_names_find(&r->link, &r->recording, r->config->link, error);
	r->recording.skip_rows = false;
	if (status || r->link.count)
		return status;
	return fail(
		error, STATUS_USAGE,
		"--link names '%.80s', but %.300s has no counters for that device; record again, and give 'laws record' the same --link",
		r->config->link, r->config->path);
}

static enum status replay_open(struct source *source, struct scope *scope, struct error *error)
{
	const struct source_config *config = &source->config;
	struct replay *r = source->state;
	enum status status;

	r->config = config;
	status = recording_open(&r->recording, config->path, error);
	status = status ?:
			  replay_range_find(&r->range, &r->recording, config->from, config->to,
					    error);
	status = status ?: find_link(r, error) ?: seek(r, 0, error);
	status = status ?: replay_search(&r->recording, config, scope, error);
	if (!status && r->recording.torn)
		APPEND(source->notice,
		       "%.300s was copied during a write, lost its journal or has a damaged end, so only its complete part is used, from %s to %s",
		       config->path, format_local_time(r->recording.first_ns).text,
		       format_local_time(r->recording.last_ns).text);
	return status ?: seek(r, 0, error);
}

static void replay_close(struct source *source)
{
	struct replay *r = source->state;

	recording_close(&r->recording);
	free(r->link.list);
	free(r->range.spans);
}

const struct source_ops replay_ops = {
	.state_size = sizeof(struct replay),
	.open = replay_open,
	.next = replay_next,
	.close = replay_close,
};
