// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "collect/host.h"
#include "collect/sysfs.h"
#include "laws/doctor/self_test/quota.h"

/* Sums over the cgroup at @path and its ancestors. This cuts @path down to nothing. */
static uint64_t sum_throttles(const char *mount, char *path)
{
	static const char key[] = "\nnr_throttled ";
	uint64_t count = 0;

	for (char *end = path + strcspn(path, "\n"); end; end = strrchr(path, '/')) {
		const char *found;
		char text[1024];

		*end = '\0';
		found = read_text(text, sizeof(text), "%s%s/cpu.stat", mount, path) ?
				strstr(text, key) :
				NULL;
		if (found)
			count += strtoull(found + strlen(key), NULL, 10);
	}
	return count;
}

/* A line is "0::PATH" for cgroup v2, and for example "4:cpu,cpuacct:PATH" for v1. */
uint64_t quota_throttle_count(const char *root)
{
	FILE *cgroups = open_text("%s/proc/self/cgroup", root);
	char line[PATH_MAX], mount[PATH_MAX];
	uint64_t count = 0;

	while (cgroups && fgets(line, sizeof(line), cgroups)) {
		char *path = line;
		const char *controllers;

		strsep(&path, ":");
		controllers = strsep(&path, ":");
		if (!path)
			continue;
		if (*controllers)
			snprintf(mount, sizeof(mount), "%s/sys/fs/cgroup/%s", root, controllers);
		if (*controllers || find_cgroup_mount(root, mount))
			count += sum_throttles(mount, path);
	}
	if (cgroups)
		fclose(cgroups);
	return count;
}
