// SPDX-License-Identifier: GPL-2.0-only
/* The cgroup v2 hierarchy: finds the cgroup that a user names. */
#include <fts.h>
#include <limits.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>

#include "collect/host.h"
#include "collect/sysfs.h"
#include "snapshot/rows.h"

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
