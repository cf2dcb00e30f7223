// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "laws/common/session.h"

/* The expected length of the measurement, or 0 if stacks are not to be sampled. */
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

enum status session_open(struct session *s, const struct options *options, struct error *error)
{
	const char *path = options->nr_files ? options->files[0] : NULL;

	*s = (struct session){ options, options_query(options) };
	return source_open(&s->source, session_config(options, path), &s->query.scope, error);
}

void session_close(struct session *s)
{
	evaluation_free(&s->evaluation);
	source_close(&s->source);
	free(s->query.scope.cgroup);
}

void session_evaluate(struct session *s)
{
	evaluation_make(&s->evaluation, &s->source.start, &s->source.end, &s->query, NULL);
}

enum status session_next(struct session *s, struct error *error)
{
	enum status status = source_next(&s->source, error);

	if (!s->source.ended)
		session_evaluate(s);
	return status;
}
