// SPDX-License-Identifier: GPL-2.0-only
/*
 * The limits on each row's CPU time. The rows follow cgroup v2, but the limits may be elsewhere: in
 * cgroup v1 on a hybrid host, or in the tasks' affinity. Those are found from each cgroup's tasks.
 */
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/cgroups.h"
#include "collect/host.h"
#include "collect/sysfs.h"
#include "util/format.h"

struct hierarchies {
	const char *root;
	struct cgroup_mounts mounts;
	int online_cpus;
};

/* What is common to a set of tasks. */
struct tasks {
	cpu_set_t cpus[MAX_CPUS / CPU_SETSIZE]; /* those on which any of them may run */
	char *v1_path; /* the lowest cgroup of v1's CPU controller that holds them all, or NULL */
};

static int count_allowed(const struct tasks *tasks)
{
	return CPU_COUNT_S(sizeof(tasks->cpus), tasks->cpus);
}

/* A task in another pid namespace is listed as 0, and may run anywhere for all that we know. */
static void add_affinity(struct tasks *tasks, pid_t tid)
{
	cpu_set_t own[ARRAY_SIZE(tasks->cpus)];

	if (!tid)
		memset(tasks->cpus, 0xff, sizeof(tasks->cpus));
	else if (!sched_getaffinity(tid, sizeof(own), own))
		CPU_OR_S(sizeof(own), tasks->cpus, tasks->cpus, own);
}

/* A path has no slash at its end, so the root is "". */
static void add_v1_path(struct tasks *tasks, const char *path)
{
	char *common = tasks->v1_path;
	size_t length = 0;

	if (!common) {
		tasks->v1_path = must(strdup(strcmp(path, "/") ? path : ""));
		return;
	}
	for (size_t i = 0;; i++) {
		if (strchr("/", common[i]) && strchr("/", path[i]))
			length = i;
		if (!common[i] || common[i] != path[i])
			break;
	}
	common[length] = '\0';
}

static void add_v1_cgroup(struct tasks *tasks, const struct hierarchies *h, pid_t pid)
{
	char path[PATH_MAX];

	if (*h->mounts.v1_cpu &&
	    read_process_cgroup(h->root, format_text("%d", pid).text, "cpu", path))
		add_v1_path(tasks, path);
}

static bool next_id(FILE *list, pid_t *id)
{
	char line[32];

	if (!list || !fgets(line, sizeof(line), list))
		return false;
	*id = (pid_t)strtol(line, NULL, 10);
	return true;
}

/* Most tasks may run anywhere, so the first one usually settles the affinity. */
static void add_members(struct tasks *tasks, const struct hierarchies *h, const char *cgroup)
{
	FILE *list = *h->root ? NULL : open_text("%s%s/cgroup.threads", h->mounts.v2, cgroup);
	pid_t id;

	while (count_allowed(tasks) < h->online_cpus && next_id(list, &id))
		add_affinity(tasks, id);
	if (list)
		fclose(list);
	list = *h->mounts.v1_cpu ? open_text("%s%s/cgroup.procs", h->mounts.v2, cgroup) : NULL;
	while ((!tasks->v1_path || *tasks->v1_path) && next_id(list, &id))
		add_v1_cgroup(tasks, h, id);
	if (list)
		fclose(list);
}

static void add_threads(struct tasks *tasks, const struct hierarchies *h, struct row_sample *row)
{
	struct dirent **threads;
	struct stat status;

	/* A directory with exactly one subdirectory has a link count of 3. */
	row->one_thread = !stat(format_text("/proc/%u/task", row->pid).text, &status) &&
			  status.st_nlink == 3;
	add_affinity(tasks, (pid_t)row->pid);
	if (row->one_thread || count_allowed(tasks) >= h->online_cpus)
		return;
	threads = dir_list("/proc/%u/task", row->pid);
	for (struct dirent **thread = threads; *thread; thread++)
		add_affinity(tasks, (pid_t)strtol((*thread)->d_name, NULL, 10));
	dir_list_free(threads);
}

static void lower_quota(struct limits *limits, double quota, double period)
{
	if (quota > 0 && period > 0)
		limits->quota = fmin(quota / period, limits->quota ?: INFINITY);
}

/* A quota of -1 means none, and is not read as a number. */
static void read_v1_quota(struct limits *limits, const struct hierarchies *h, const char *path)
{
	for (const char *end = path + strlen(path); end; end = memrchr(path, '/', end - path)) {
		int length = (int)(end - path);
		uint64_t quota, period;

		if (read_number(&quota, "%s%.*s/cpu.cfs_quota_us", h->mounts.v1_cpu, length,
				path) &&
		    read_number(&period, "%s%.*s/cpu.cfs_period_us", h->mounts.v1_cpu, length,
				path))
			lower_quota(limits, (double)quota, (double)period);
	}
}

/*
 * These files exist only if their controller is enabled. Otherwise the parent's limit applies. If a
 * cgroup's tasks have exited, they are taken to have had the same path in v1, as under systemd.
 */
static void read_cgroup_files(struct row_sample *row, const struct hierarchies *h,
			      const struct tasks *tasks)
{
	char line[4096], *end;
	double quota;

	if (read_line(line, sizeof(line), "%s%s/cpuset.cpus.effective", h->mounts.v2, row->name) ||
	    (*h->mounts.v1_cpuset && read_line(line, sizeof(line), "%s%s/cpuset.effective_cpus",
					       h->mounts.v1_cpuset, row->name)))
		row->limits.cpus = count_cpus(line, 0, MAX_CPUS - 1);
	read_line(line, sizeof(line), "%s%s/cpu.max", h->mounts.v2, row->name);
	quota = (double)strtoull(line, &end, 10);
	lower_quota(&row->limits, quota, (double)strtoull(end, NULL, 10));
	if (*h->mounts.v1_cpu && !tasks->v1_path)
		read_v1_quota(&row->limits, h, row->name);
}

static void apply_tasks(struct limits *limits, const struct hierarchies *h,
			const struct tasks *tasks)
{
	if (count_allowed(tasks))
		limits->cpus = count_allowed(tasks);
	if (tasks->v1_path)
		read_v1_quota(limits, h, tasks->v1_path);
}

/* Returns each cgroup's tasks, its descendants' included. A row comes after its parent's. */
static struct tasks **find_cgroups_tasks(const struct hierarchies *h, const struct snapshot *s)
{
	struct tasks **all = must(calloc(s->nr_rows, sizeof(struct tasks *)));

	for (size_t i = 0; i < s->nr_rows; i++)
		if (s->rows[i].kind == LAWS_ROW_CGROUP && *h->mounts.v2)
			all[i] = must(calloc(1, sizeof(**all)));
	for (size_t i = s->nr_rows; i--;) {
		const struct row_sample *heir = snapshot_row(s, s->rows[i].heir);
		struct tasks *parent = heir ? all[heir - s->rows] : NULL;

		if (!all[i] || !strcmp(s->rows[i].name, "/"))
			continue;
		add_members(all[i], h, s->rows[i].name);
		if (!parent || !strcmp(heir->name, "/"))
			continue;
		CPU_OR_S(sizeof(parent->cpus), parent->cpus, parent->cpus, all[i]->cpus);
		if (all[i]->v1_path)
			add_v1_path(parent, all[i]->v1_path);
	}
	return all;
}

static void read_process_limits(struct row_sample *row, const struct hierarchies *h)
{
	struct tasks own = {};

	if (!*h->root)
		add_threads(&own, h, row);
	add_v1_cgroup(&own, h, (pid_t)row->pid);
	apply_tasks(&row->limits, h, &own);
	free(own.v1_path);
}

void read_limits(const char *root, struct snapshot *snapshot)
{
	struct hierarchies h = { root };
	struct tasks **tasks;

	if (!snapshot->nr_rows)
		return;
	h.online_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
	find_cgroup_mounts(root, &h.mounts);
	tasks = find_cgroups_tasks(&h, snapshot);
	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		struct row_sample *row = &snapshot->rows[i];
		const struct row_sample *heir = snapshot_row(snapshot, row->heir);

		if (heir)
			row->limits = heir->limits;
		if (row->kind == LAWS_ROW_PROCESS && row->pid)
			read_process_limits(row, &h);
		if (!tasks[i])
			continue;
		read_cgroup_files(row, &h, tasks[i]);
		apply_tasks(&row->limits, &h, tasks[i]);
		free(tasks[i]->v1_path);
		free(tasks[i]);
	}
	free(tasks);
}
