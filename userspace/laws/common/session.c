// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "laws/common/session.h"

/* The expected length of the measurement, or 0 if stacks are not to be sampled. */
static double sample_seconds(const struct options *o)
{
	if (!o->source.no_module &&
	    (o->no_sampler || (o->command != COMMAND_REPORT && o->command != COMMAND_RECORD)))
		return 0;
	if (o->duration_ns)
		return (double)o->duration_ns / NS_PER_S;
	return o->recording && !o->program ? INFINITY : 1;
}

struct source_config session_config(const struct options *o, const char *path)
{
	struct source_config config = o->source;
	struct query query = options_query(o);

	config.path = path;
	if (isnan(config.budget))
		config.budget = o->recording && !config.no_module ? DEFAULT_BUDGET : 1;
	config.sample_seconds = sample_seconds(o);
	config.cpus = &o->cpus;
	/* The query has no cgroup until the source has looked it up. */
	config.owners = query_needs_rows(&query) || config.cgroup || o->recording || o->html;
	config.limits = true;
	/* With procfs, a report can name busy processes without the cost of watching owners. */
	config.processes = o->command == COMMAND_REPORT && !config.owners && !o->cpus.given;
	config.settings = o->recording || o->html || o->what_if.change_profile;
	config.peers = o->command == COMMAND_REPORT || o->command == COMMAND_RECORD;
	config.spare_links = o->recording;
	config.link_speed = o->recording ? o->what_if.link_speed : NAN;
	return config;
}

enum status session_open_source(struct source *source, const struct options *options,
				const char *path, struct scope *scope, struct error *error)
{
	enum status status = source_open(source, session_config(options, path), scope, error);

	if (*source->notice)
		tell_user("laws: ", source->notice);
	return status;
}

enum status session_open(struct session *s, const struct options *options, struct error *error)
{
	const char *path = options->nr_files ? options->files[0] : NULL;

	*s = (struct session){ options, options_query(options) };
	return session_open_source(&s->source, options, path, &s->query.scope, error);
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
