// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "util/parse_time.h"
#include "source/replay.h"
#include "util/format.h"
#include "snapshot/rows.h"

enum status replay_is_empty(const struct replay *r, struct error *error)
{
	if (!r->config.from && !r->config.to)
		return fail(error, STATUS_FAILED,
			    "%.300s has only one reading, and so no interval; record for longer",
			    r->recording.path);
	return fail(error, STATUS_FAILED,
		    "%.300s has no interval in that range; it runs from %s to %s, local time",
		    r->recording.path, format_local_time(r->recording.first_ns).text,
		    format_local_time(r->recording.last_ns).text);
}

enum status replay_rewind(struct replay *r, int64_t when_ns, struct error *error)
{
	r->skip_to_ns = when_ns > r->from_ns ? when_ns : r->from_ns;
	r->gap_from_ns = 0;
	r->primed = r->over = r->ended = false;
	return recording_seek(&r->recording, r->skip_to_ns, error);
}

void replay_copy(const struct replay *r, struct snapshot *to)
{
	snapshot_free(to);
	snapshot_copy(to, &r->recording.now);
	if (r->config.link)
		snapshot_choose_link(to, r->config.link);
}

/* Nothing of the start can be compared with the end, not even the clock: there may be a boot between. */
static void make_gap(struct snapshot *start, const struct snapshot *end)
{
	start->has_ledger = false;
	start->nr_links = 0;
	start->time_ns = delta(delta(start->wall_ns, end->wall_ns), end->time_ns);
}

/* Moves on to the end of the next interval in range. Its start goes to @start, unless that is NULL. */
static enum status advance(struct replay *r, struct snapshot *start, struct error *error)
{
	const struct snapshot *now = &r->recording.now;
	enum status status = STATUS_OK;

	for (bool in_range = false; !in_range && !r->over; r->primed = true) {
		int64_t earlier = (int64_t)now->wall_ns, middle;

		if (start && r->primed)
			replay_copy(r, start);
		status = recording_next(&r->recording, error);
		middle = earlier / 2 + (int64_t)now->wall_ns / 2;
		r->over = status || r->recording.ended || (r->primed && middle > r->to_ns);
		in_range = r->primed && middle >= r->skip_to_ns;
	}
	return status;
}

static bool is_gap(const struct replay *r, const struct snapshot *start)
{
	const struct snapshot *now = &r->recording.now;

	return !r->recording.follows || !start->has_ledger || !now->has_ledger ||
	       start->epoch != now->epoch;
}

/* Readings come a little early or late, so a period ends at the nearest one. A gap stands alone. */
static enum status extend(struct replay *r, int64_t period_ns, const struct snapshot *start,
			  struct snapshot *end, struct error *error)
{
	uint64_t step = delta(start->time_ns, end->time_ns);
	enum status status = STATUS_OK;

	while (delta(start->time_ns, end->time_ns) + step / 2 < (uint64_t)period_ns) {
		status = advance(r, NULL, error);
		if (r->over)
			break;
		if (is_gap(r, end)) {
			r->gap_from_ns = (int64_t)end->wall_ns;
			break;
		}
		replay_copy(r, end);
	}
	return status;
}

enum status replay_next(struct replay *r, int64_t period_ns, struct snapshot *start,
			struct snapshot *end, struct error *error)
{
	enum status status = r->gap_from_ns ? STATUS_OK : advance(r, start, error);
	bool found = !r->over;

	if (found)
		replay_copy(r, end);
	if (r->gap_from_ns)
		start->wall_ns = r->gap_from_ns;
	if (found && (r->gap_from_ns || !r->recording.follows))
		make_gap(start, end);
	r->gap_from_ns = 0;
	if (found && !is_gap(r, start))
		status = extend(r, period_ns, start, end, error);

	r->ended = status || !found;
	if (r->ended) {
		snapshot_free(start);
		snapshot_free(end);
	}
	return status;
}

static enum status find_moment(const struct replay *r, const char *flag, const char *text,
			       int64_t *ns, struct error *error)
{
	const char *problem = text ? parse_time(text, r->recording.first_ns, r->recording.last_ns,
						ns == &r->to_ns, ns) :
				     NULL;

	return problem ? fail(error, STATUS_USAGE, "cannot use --%s '%.80s': %s", flag, text,
			      problem) :
			 STATUS_OK;
}

/* What the options name, as far as the readings so far have it. */
struct search {
	char *cgroup;	     /* as a path, without its first slash */
	char *exact, *named; /* the cgroup with that path, and one with that name */
	char rival[256];     /* another with that name */
	bool has_link, has_pid;
	const struct scope *scope;
};

static char *tidy_cgroup(const char *given)
{
	static const char *const prefixes[] = { "0::", "/sys/fs/cgroup/unified/",
						"/sys/fs/cgroup" };
	char *path = must(calloc(strlen(given) + 1, 1)), *to = path;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(given, prefixes[i], strlen(prefixes[i])))
			given += strlen(prefixes[i]);
	for (; *given; given++)
		if (*given != '/' || (to > path && given[1] && given[1] != '/'))
			*to++ = *given;
	return path;
}

static void search_row(struct search *s, const struct scope *scope, const struct row_sample *row)
{
	size_t length = s->cgroup ? strlen(s->cgroup) : 0;

	for (size_t i = 0; i < scope->nr_pids; i++)
		s->has_pid |= row->kind == LAWS_ROW_PROCESS && row->pid == scope->pids[i];
	if (!s->cgroup || row->kind != LAWS_ROW_CGROUP || *row->name != '/' || s->exact)
		return;
	if (!strncmp(row->name + 1, s->cgroup, length) && strchr("/", row->name[1 + length]))
		s->exact = must(strndup(row->name, 1 + length));
	else if (!cgroup_name_matches(strrchr(row->name, '/') + 1, s->cgroup))
		return;
	else if (!s->named)
		s->named = must(strdup(row->name));
	else if (!*s->rival && strcmp(s->named, row->name) != 0)
		append(s->rival, sizeof(s->rival), "%s", row->name);
}

static enum status search(struct replay *r, struct search *s, struct error *error)
{
	const struct source_config *o = &r->config;
	const struct snapshot *now = &r->recording.now;
	enum status status = STATUS_OK;

	while (!status && !r->recording.ended &&
	       ((o->link && !s->has_link) || (o->cgroup && !s->exact) ||
		(s->scope->nr_pids && !s->has_pid))) {
		status = recording_next(&r->recording, error);
		for (size_t i = 0; !status && o->link && i < now->nr_links; i++)
			s->has_link |= !strcmp(now->links[i].name, o->link);
		for (size_t i = 0; !status && i < now->nr_rows; i++)
			search_row(s, s->scope, &now->rows[i]);
	}
	return status;
}

static enum status judge_search(const struct replay *r, const struct search *s, struct error *error)
{
	const struct source_config *o = &r->config;
	const char *path = r->recording.path;

	if (o->link && !s->has_link)
		return fail(
			error, STATUS_USAGE,
			"--link names '%.80s', which %.300s does not have; record with that --link",
			o->link, path);
	if (s->scope->nr_pids && !s->has_pid)
		return fail(
			error, STATUS_USAGE,
			"--pid names no process that ran in %.300s; --by process lists those that did",
			path);
	if (o->cgroup && !s->exact && !s->named)
		return fail(
			error, STATUS_USAGE,
			"--cgroup names '%.200s', which did not run in %.300s; --by cgroup lists those that did",
			o->cgroup, path);
	if (!s->exact && *s->rival)
		return fail(error, STATUS_USAGE,
			    "--cgroup '%.80s' could be %.200s or %.200s; give the whole path",
			    o->cgroup, s->named, s->rival);
	return STATUS_OK;
}

enum status replay_open(struct replay *r, const struct source_config *config, struct scope *scope,
			struct error *error)
{
	struct search s = { config->cgroup ? tidy_cgroup(config->cgroup) : NULL, .scope = scope };
	enum status status;

	*r = (struct replay){ .config = *config, .to_ns = INT64_MAX };
	status = recording_open(&r->recording, config->path, error)		  ?:
			 find_moment(r, "from", config->from, &r->from_ns, error) ?:
			 find_moment(r, "to", config->to, &r->to_ns, error)	  ?:
			 replay_rewind(r, 0, error)				  ?:
			 search(r, &s, error)					  ?:
			 judge_search(r, &s, error)				  ?:
			 replay_rewind(r, 0, error);

	scope->since_ns = UINT64_MAX;
	scope->cgroup = s.exact ?: s.named;
	free(s.exact ? s.named : NULL);
	free(s.cgroup);
	return status;
}

void replay_close(struct replay *r)
{
	recording_close(&r->recording);
}
