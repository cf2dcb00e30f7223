// SPDX-License-Identifier: GPL-2.0-only
#include <fts.h>
#include <limits.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>

#include "collect/cgroups.h"
#include "collect/sysfs.h"
#include "snapshot/rows.h"
#include "util/format.h"

bool find_cgroup_mount(const char *root, char mount[PATH_MAX])
{
	const struct mntent *entry;
	FILE *mounts;

	snprintf(mount, PATH_MAX, "%s/proc/self/mounts", root);
	mounts = setmntent(mount, "re");
	*mount = '\0';
	while (mounts && !*mount && (entry = getmntent(mounts)))
		if (!strcmp(entry->mnt_type, "cgroup2"))
			append(mount, PATH_MAX, "%s%s", root, entry->mnt_dir);
	if (mounts)
		endmntent(mounts);
	return *mount;
}

void find_cgroup_mounts(const char *root, struct cgroup_mounts *mounts)
{
	FILE *table = open_text("%s/proc/self/mounts", root);

	*mounts->v2 = *mounts->v1_cpu = *mounts->v1_cpuset = '\0';
	for (const struct mntent *entry; table && (entry = getmntent(table));) {
		bool v1 = !strcmp(entry->mnt_type, "cgroup");

		if (!*mounts->v2 && !strcmp(entry->mnt_type, "cgroup2"))
			APPEND(mounts->v2, "%s%s", root, entry->mnt_dir);
		if (!*mounts->v1_cpu && v1 && hasmntopt(entry, "cpu"))
			APPEND(mounts->v1_cpu, "%s%s", root, entry->mnt_dir);
		if (!*mounts->v1_cpuset && v1 && hasmntopt(entry, "cpuset"))
			APPEND(mounts->v1_cpuset, "%s%s", root, entry->mnt_dir);
	}
	if (table)
		fclose(table);
}

/* A line is "0::PATH" for cgroup v2, and for example "4:cpu,cpuacct:PATH" for v1. */
bool read_process_cgroup(const char *root, const char *process, const char *controller,
			 char path[PATH_MAX])
{
	FILE *file = open_text("%s/proc/%s/cgroup", root, process);
	char line[PATH_MAX + 256];

	*path = '\0';
	while (file && !*path && fgets(line, sizeof(line), file)) {
		char *rest = line, *controllers = (strsep(&rest, ":"), strsep(&rest, ":"));

		if (rest && strstr(format_text(",%s,", controllers).text,
				   format_text(",%s,", controller).text))
			append(path, PATH_MAX, "%s", strsep(&rest, "\n"));
	}
	if (file)
		fclose(file);
	return *path;
}

/* If @path is a cgroup under @mount, returns its path from there, which the caller frees. */
static char *relative_to(const char *mount, const char *path)
{
	char real[PATH_MAX];
	size_t length = strlen(mount);

	if (!realpath(path, real) || strncmp(real, mount, length) != 0 ||
	    (real[length] && real[length] != '/') || !path_exists("%s/cgroup.procs", real))
		return NULL;
	return must(strdup(real[length] ? real + length : "/"));
}

/* Searches the whole hierarchy for a bare name, such as nginx.service or nginx. */
static enum status search_hierarchy(char *mount, const char *name, char **path, struct error *error)
{
	FTS *walk = must(
		fts_open((char *[]){ mount, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL));
	enum status status = STATUS_OK;

	for (FTSENT *entry; !status && (entry = fts_read(walk));) {
		const char *found = entry->fts_path + strlen(mount);

		if (entry->fts_info != FTS_D || !entry->fts_level ||
		    !cgroup_name_matches(entry->fts_name, name))
			continue;
		if (*path)
			status = fail(
				error, STATUS_USAGE,
				"--cgroup '%.80s' is ambiguous: it could be %.200s or %.200s; give the full path",
				name, *path, found);
		else
			*path = must(strdup(found));
	}
	fts_close(walk);
	return status;
}

enum status find_cgroup(const char *root, const char *given, char **path, struct error *error)
{
	char mount[PATH_MAX], joined[2 * PATH_MAX];
	enum status status = STATUS_OK;

	*path = NULL;
	if (!find_cgroup_mount(root, joined) || !realpath(joined, mount))
		return fail(
			error, STATUS_FAILED,
			"--cgroup needs cgroup v2, which is not mounted here; mount it, or use --pid instead");
	/* Accept a line copied from /proc/PID/cgroup. */
	given += strncmp(given, "0::", 3) ? 0 : 3;
	snprintf(joined, sizeof(joined), "%s/%.*s", mount, PATH_MAX - 2, given);
	*path = relative_to(mount, joined) ?: relative_to(mount, given);
	if (!*path && !strchr(given, '/'))
		status = search_hierarchy(mount, given, path, error);
	if (!*path)
		return fail(
			error, STATUS_USAGE,
			"--cgroup: '%.200s' is not in %.200s; 'laws --by cgroup' lists the active cgroups",
			given, mount);
	return status;
}
