// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "laws/common/session.h"

static double sample_seconds(const struct options *o)
{
	if (!o->no_module &&
	    (o->no_sampler || (o->command != COMMAND_REPORT && o->command != COMMAND_RECORD)))
		return 0;
	if (o->duration_ns)
		return (double)o->duration_ns / NS_PER_S;
	return o->recording && !o->program ? INFINITY : 1;
}

struct source_config session_config(const struct options *o, const char *path)
{
	struct query query = options_query(o);
	bool owners = query_needs_rows(&query) || o->recording || o->html;
	double default_budget = o->recording && !o->no_module ? DEFAULT_BUDGET : 1;

	return (struct source_config){
		.link = o->link,
		.cgroup = o->cgroup,
		.path = path,
		.from = o->from,
		.to = o->to,
		.period_ns = o->period_ns,
		.budget = isnan(o->budget) ? default_budget : o->budget,
		.sample_seconds = sample_seconds(o),
		.no_module = o->no_module,
		.calibrate = o->calibrate,
		.cpus = &o->cpus,
		.owners = owners,
		.limits = true,
		/* With procfs, a report can name busy processes without the cost of owners. */
		.processes = o->command == COMMAND_REPORT && !owners && !o->cpus.given,
		.settings = o->recording || o->html || o->what_if.change_profile,
		.spare_links = o->recording,
		.link_speed = o->recording ? o->what_if.link_speed : NAN,
	};
}

enum status session_begin(struct session *s, const struct options *options, struct error *error)
{
	*s = (struct session){ options, options_query(options),
			       session_config(options,
					      options->nr_files ? options->files[0] : NULL) };
	if (session_is_live(s))
		return live_begin(&s->live, &s->config, &s->query.scope, &s->end, error);
	return replay_open(&s->replay, &s->config, &s->query.scope, error);
}

enum status session_next(struct session *s, struct error *error)
{
	struct snapshot start = {}, end = {};
	enum status status;

	if (session_is_live(s)) {
		status = live_read(&s->live, &s->end, &end, error);
		start = s->end;
		s->end = (struct snapshot){};
	} else {
		status = replay_next(&s->replay, s->options->period_ns, &start, &end, error);
		if (status || session_is_over(s))
			return status			    ?:
				       s->evaluation.report ? STATUS_OK :
							      replay_is_empty(&s->replay, error);
	}

	evaluation_free(&s->evaluation);
	snapshot_free(&s->start);
	snapshot_free(&s->end);
	s->start = start;
	s->end = end;
	evaluation_make(&s->evaluation, &s->start, &s->end, &s->query, NULL);
	return status;
}

enum status session_previous(struct session *s, struct error *error)
{
	int64_t begun = (int64_t)s->start.wall_ns, length = (int64_t)s->end.wall_ns - begun;
	enum status status = STATUS_OK;

	/* The last interval, or a gap, may be of another length than the one before it. */
	while (!status && length > 0 && begun > s->replay.from_ns &&
	       (int64_t)s->start.wall_ns >= begun) {
		int64_t aim = begun - length;

		status = replay_rewind(&s->replay, aim, error) ?: session_next(s, error);
		length = aim > s->replay.recording.first_ns ? 2 * length : 0;
	}
	return status;
}

void session_end(struct session *s)
{
	live_end(&s->live);
	replay_close(&s->replay);
	evaluation_free(&s->evaluation);
	snapshot_free(&s->start);
	snapshot_free(&s->end);
	free(s->query.scope.cgroup);
}
