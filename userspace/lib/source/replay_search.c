// SPDX-License-Identifier: GPL-2.0-only
/* Looks in a recording for the CPUs, processes or cgroup that the user named. */
#include <stdlib.h>
#include <string.h>

#include "snapshot/rows.h"
#include "source/replay.h"

struct search {
	const struct source_config *config;
	struct scope *scope;
	bool needs_pid, needs_cpu;	     /* named, but not found yet */
	bool hides_processes, hides_cgroups; /* some ran without rows of their own */
	bool hides_traffic;		     /* those cgroups sent or received something */
	char *cgroup;			     /* the wanted path or name, without a leading slash */
	char *by_path;			     /* the cgroup that has that path */
	char *by_name;	     /* the first cgroup whose last component has that name */
	size_t nr_cpus;	     /* the most that any snapshot has */
	char ambiguous[256]; /* a second one with that name */
};

/* Accepts a path as /proc/PID/cgroup or the mount shows it, and removes extra slashes. */
static char *normalize_cgroup(const char *given)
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

static void match_cgroup(struct search *s, const char *path)
{
	size_t length = strlen(s->cgroup);

	if (!strncmp(path + 1, s->cgroup, length) && strchr("/", path[1 + length]))
		s->by_path = must(strndup(path, 1 + length));
	else if (!cgroup_name_matches(strrchr(path, '/') + 1, s->cgroup))
		return;
	else if (!s->by_name)
		s->by_name = must(strdup(path));
	else if (!*s->ambiguous && strcmp(s->by_name, path) != 0)
		APPEND(s->ambiguous, "%s", path);
}

static void search_snapshot(struct search *s, const struct snapshot *snapshot)
{
	for_each(cpu, snapshot->cpus, snapshot->nr_cpus) {
		s->hides_processes |= cpu->counts.counter[LAWS_C_ROWLESS] > 0;
		s->needs_cpu = s->needs_cpu && !(cpu->watched_ns && s->config->cpus->has[cpu->nr]);
	}
	if (snapshot->nr_cpus > s->nr_cpus)
		s->nr_cpus = snapshot->nr_cpus;
	for_each(row, snapshot->rows, snapshot->nr_rows) {
		for_each(pid, s->scope->pids, s->scope->nr_pids)
			s->needs_pid &= row->kind != LAWS_ROW_PROCESS || row->pid != *pid;
		if (row_hides_cgroups(row_cgroup_row(snapshot, row))) {
			s->hides_cgroups |= !counts_are_zero(&row->counts);
			s->hides_traffic |= moved_bytes(row->counts.counter) > 0;
		}
		if (s->cgroup && !s->by_path && row->kind == LAWS_ROW_CGROUP && *row->name == '/')
			match_cgroup(s, row->name);
	}
}

static enum status check_found(const struct search *s, struct error *error)
{
	const struct source_config *config = s->config;

	if (s->needs_cpu && s->nr_cpus)
		return fail(
			error, STATUS_USAGE,
			"none of the CPUs in --cpus was online in %.300s, whose host has %zu CPU%s, numbered from 0; choose among those, or leave --cpus out",
			config->path, s->nr_cpus, s->nr_cpus == 1 ? "" : "s");
	if (s->needs_pid && !s->hides_processes)
		return fail(
			error, STATUS_USAGE,
			"none of the processes in --pid ran in %.300s; --by process lists those that did",
			config->path);
	if (s->cgroup && !s->scope->cgroup && s->hides_cgroups)
		return fail(
			error, STATUS_USAGE,
			"--cgroup names '%.200s', which has no row in %.300s. The module's table of cgroups overflowed, but the cgroups without rows had no traffic; --by cgroup lists the others",
			config->cgroup, config->path);
	if (s->cgroup && !s->scope->cgroup)
		return fail(
			error, STATUS_USAGE,
			"--cgroup names '%.200s', which did not run in %.300s; --by cgroup lists the cgroups that did",
			config->cgroup, config->path);
	if (!s->by_path && *s->ambiguous)
		return fail(error, STATUS_USAGE,
			    "--cgroup '%.80s' could be %.200s or %.200s; give the full path",
			    config->cgroup, s->by_name, s->ambiguous);
	return STATUS_OK;
}

enum status replay_search(struct recording *recording, const struct source_config *config,
			  struct scope *scope, struct error *error)
{
	struct search s = { config, scope, scope->nr_pids, config->cpus && config->cpus->given,
			    .cgroup = config->cgroup ? normalize_cgroup(config->cgroup) : NULL };
	enum status status = STATUS_OK;

	while (!status && !recording->ended &&
	       (s.needs_pid || s.needs_cpu || (s.cgroup && !s.by_path))) {
		status = recording_next(recording, error);
		if (!status)
			search_snapshot(&s, &recording->now);
	}
	scope->since_ns = UINT64_MAX;
	scope->cgroup = s.by_path ?: s.by_name;
	/* It may have had traffic without a row. The report then says so. */
	if (s.cgroup && !scope->cgroup && s.hides_traffic &&
	    asprintf(&scope->cgroup, "/%s", s.cgroup) < 0)
		must(NULL);
	status = status ?: check_found(&s, error);
	if (s.by_path)
		free(s.by_name);
	free(s.cgroup);
	return status;
}
