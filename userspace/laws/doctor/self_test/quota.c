// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "collect/cgroups.h"
#include "collect/sysfs.h"
#include "laws/doctor/self_test/quota.h"

/* Sums over the cgroup at @path and its ancestors. This cuts @path down to nothing. */
static uint64_t sum_throttles(const char *mount, char *path)
{
	static const char key[] = "\nnr_throttled ";
	uint64_t count = 0;

	for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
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

uint64_t quota_throttle_count(const char *root)
{
	struct cgroup_mounts mounts;
	char path[PATH_MAX];
	uint64_t count = 0;

	find_cgroup_mounts(root, &mounts);
	if (*mounts.v2 && read_process_cgroup(root, "self", "", path))
		count += sum_throttles(mounts.v2, path);
	if (*mounts.v1_cpu && read_process_cgroup(root, "self", "cpu", path))
		count += sum_throttles(mounts.v1_cpu, path);
	return count;
}
