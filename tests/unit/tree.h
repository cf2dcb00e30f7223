/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up sysfs and procfs under a temporary root, and a snapshot to read them into. */
#ifndef LAWS_UNIT_TREE_H
#define LAWS_UNIT_TREE_H

#include "unit.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collect/host.h"

static char root[PATH_MAX];
static struct snapshot snapshot;

/* Makes the directories that lead to a path under the root. */
static char *path_to(const char *dir, const char *name, const char *file)
{
	static char path[PATH_MAX];

	*path = '\0';
	append(path, sizeof(path), "%s/%s/%s/%s", root, dir, name, file);
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	return path;
}

static void put(const char *path, const char *text)
{
	FILE *file = must(fopen(path, "w"));

	fprintf(file, "%s\n", text);
	assert_int_equal(fclose(file), 0);
}

static int make_root(void **unused)
{
	*root = '\0';
	append(root, sizeof(root), "%s/laws-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	return !mkdtemp(root);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static int remove_root(void **unused)
{
	snapshot_free(&snapshot);
	return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#endif /* LAWS_UNIT_TREE_H */
