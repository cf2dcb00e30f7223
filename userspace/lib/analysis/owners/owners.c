// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/owners/owners.h"
#include "analysis/owners/quotas.h"
#include "snapshot/rows.h"
#include "util/format.h"

const char *view_name(enum view view)
{
	static const char *const names[] = { NULL, "process", "cgroup", "device" };

	return names[view];
}

const char *owner_kind_name(enum owner_kind kind)
{
	static const char *const names[] = { "process", "cgroup",   "device",
					     "others",	"overflow", "unowned" };

	return names[kind];
}

struct owner *add_owner(struct owners *owners, enum owner_kind kind, const char *fmt, ...)
{
	struct owner *owner = PUSH(owners->list, owners->count);
	va_list args;

	owner->kind = kind;
	va_start(args, fmt);
	if (vasprintf(&owner->name, fmt, args) < 0)
		must(NULL);
	va_end(args);
	return owner;
}

bool row_is_in_scope(const struct snapshot *end, const struct row_sample *row,
		     const struct scope *scope)
{
	if (scope->cgroup)
		return cgroup_is_within(row_cgroup(end, row), scope->cgroup);
	for (size_t i = 0; i < scope->nr_pids; i++)
		if (row->kind == LAWS_ROW_PROCESS && row->pid == scope->pids[i] &&
		    row->start_ns <= scope->since_ns)
			return true;
	return !scope->nr_pids && is_owner_row(row);
}

/* A process that has changed cgroup, or a cgroup that has been made again, has several rows. */
struct member {
	const struct row_sample *row, *group;
};

static int by_group(const struct row_sample *x, const struct row_sample *y)
{
	if (x->kind != y->kind)
		return ORDER(x->kind, y->kind);
	if (x->kind == LAWS_ROW_PROCESS)
		return ORDER(x->pid, y->pid) ?: ORDER(x->start_ns, y->start_ns);
	return x->kind == LAWS_ROW_CGROUP ? strcmp(x->name, y->name) : 0;
}

static int newest_first_in_groups(const void *left, const void *right)
{
	const struct member *x = left, *y = right;

	return by_group(x->group, y->group) ?: ORDER(y->group->id, x->group->id);
}

static struct owner *add_group(struct owners *owners, const struct row_sample *row, enum view view)
{
	if (row->kind == LAWS_ROW_PROCESS && row->pid)
		return add_owner(owners, OWNER_PROCESS, "%s", row->name);
	if (row->kind == LAWS_ROW_PROCESS)
		return add_owner(owners, OWNER_OTHERS, "(kernel workers)");
	if (row->kind == LAWS_ROW_CGROUP && view == VIEW_CGROUP)
		return add_owner(owners, OWNER_CGROUP, "%s", row->name);
	if (row->kind == LAWS_ROW_CGROUP)
		return add_owner(owners, OWNER_OTHERS, "(others in %s)", row->name);
	if (row->kind == LAWS_ROW_OVERFLOW)
		return add_owner(owners, OWNER_OVERFLOW, "(overflow)");
	return add_owner(owners, OWNER_NOBODY, "(unowned)");
}

static void add_tasks(struct owners *owners, const struct interval *in, enum view view,
		      const struct scope *scope)
{
	const struct snapshot *end = in->end;
	struct member *members = must(calloc(end->nr_rows + 1, sizeof(*members)));
	uint64_t *quota_ns = quota_use_of_rows(in);
	struct owner *owner = NULL;
	size_t count = 0;

	for (size_t i = 0; i < end->nr_rows; i++) {
		const struct row_sample *row = &end->rows[i];

		if (row_is_in_scope(end, row, scope) &&
		    (row->kind == LAWS_ROW_OVERFLOW || !counts_are_zero(&in->deltas[i])))
			members[count++] = (struct member){ row, view == VIEW_CGROUP ?
									 row_cgroup_row(end, row) :
									 row };
	}
	qsort(members, count, sizeof(*members), newest_first_in_groups);

	for (size_t i = 0; i < count; i++) {
		const struct row_sample *group = members[i].group;

		if (!owner || by_group(group, members[i - 1].group)) {
			owner = add_group(owners, group, view);
			owner->pid = group->pid;
			owner->cgroup = row_cgroup(end, group);
			owner->limits = group->limits;
			owner->quota_ns = quota_ns[group - end->rows];
		}
		counts_add(&owner->counts, &in->deltas[members[i].row - end->rows]);
	}
	free(quota_ns);
	free(members);
}

void owners_make(struct owners *owners, const struct interval *in, enum view view,
		 const struct scope *scope)
{
	*owners = (struct owners){};
	if (view == VIEW_DEVICE)
		add_devices(owners, in);
	else
		add_tasks(owners, in, view, scope);
}

void owners_free(struct owners *owners)
{
	for (size_t i = 0; i < owners->count; i++)
		free(owners->list[i].name);
	free(owners->list);
	*owners = (struct owners){};
}

/* A server's workers may each be pinned to a CPU. Together, they may use all of those CPUs. */
static void merge_limits(struct limits *limits, struct limits more, bool first)
{
	limits->cpus = first || (limits->cpus && more.cpus) ? limits->cpus + more.cpus : 0;
	limits->quota = first || (limits->quota && more.quota) ? fmax(limits->quota, more.quota) :
								 0;
}

/* Processes that share a cgroup's CPUs do not have those CPUs once each. */
static void cap_by_common_cgroup(struct limits *limits, const struct owners *processes,
				 const struct snapshot *end)
{
	const char *path = processes->count > 1 ? processes->list->cgroup : NULL;

	if (!path || FIND(p, processes->list, processes->count, strcmp(p->cgroup ?: "", path) != 0))
		return;
	for_each(row, end->rows, end->nr_rows)
		if (row->kind == LAWS_ROW_CGROUP && !strcmp(row->name, path) && row->limits.cpus &&
		    row->limits.cpus < limits->cpus)
			limits->cpus = row->limits.cpus;
}

static void name_processes(struct owner *owner, const struct owners *processes,
			   const struct scope *scope)
{
	struct sentence name = scope->nr_pids == 1 ? format_text("pid %u", scope->pids[0]) :
						     format_text("%zu processes", scope->nr_pids);

	if (processes->count == 1 && scope->nr_pids == 1) {
		APPEND(name.text, " (%s)", processes->list[0].name);
		owner->cgroup = processes->list[0].cgroup;
	}
	owner->name = must(strdup(name.text));
}

/* Whether the scope has no row, while the module was counting some work without a row of its own. */
static bool may_be_hidden(const struct interval *in, const struct scope *scope)
{
	if (scope->cgroup ? !(in->overflow_share > 0 || in->deep_share > 0) :
			    !in->counts.counter[LAWS_C_ROWLESS])
		return false;
	return !FIND(row, in->end->rows, in->end->nr_rows, row_is_in_scope(in->end, row, scope));
}

void owner_of_scope(struct owner *owner, const struct interval *in, const struct scope *scope)
{
	struct owners parts;

	*owner = (struct owner){ scope->cgroup ? OWNER_CGROUP : OWNER_PROCESS };
	owner->may_be_hidden = may_be_hidden(in, scope);
	owners_make(&parts, in, scope->cgroup ? VIEW_CGROUP : VIEW_PROCESS, scope);
	for (size_t i = 0; i < parts.count; i++) {
		counts_add(&owner->counts, &parts.list[i].counts);
		if (!scope->cgroup)
			merge_limits(&owner->limits, parts.list[i].limits, !i);
	}

	if (scope->cgroup) {
		owner->name = must(strdup(scope->cgroup));
		owner->cgroup = scope->cgroup;
		owner->has_descendants = true;
	} else {
		name_processes(owner, &parts, scope);
		owner->pid = scope->nr_pids == 1 ? scope->pids[0] : 0;
	}
	if (!scope->cgroup)
		cap_by_common_cgroup(&owner->limits, &parts, in->end);
	for_each(row, in->end->rows, in->end->nr_rows)
		if (scope->cgroup && row->kind == LAWS_ROW_CGROUP &&
		    !strcmp(row->name, scope->cgroup))
			owner->limits = row->limits;
	for_each(part, parts.list, parts.count)
		if (part->limits.quota == owner->limits.quota)
			owner->quota_ns = MAX(owner->quota_ns, part->quota_ns);
	owners_free(&parts);
}
