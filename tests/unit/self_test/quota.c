// SPDX-License-Identifier: GPL-2.0-only
/* Finds the throttling of the self-test's cgroup in made-up hierarchies. */
#include "laws/doctor/self_test/quota.h"
#include "../tree.h"

#define CGROUPS "sys/fs/cgroup"

static void a_quota_on_any_ancestor_counts(void **state)
{
	assert_int_equal(quota_throttle_count(root), 0);
	put(path_to("proc", "self", "mounts"), "cgroup2 /" CGROUPS " cgroup2 rw 0 0");
	put(path_to("proc", "self", "cgroup"), "0::/user.slice/session-1.scope");
	put(path_to(CGROUPS, "user.slice/session-1.scope", "cpu.stat"), "usage_usec 5");
	put(path_to(CGROUPS, "user.slice", "cpu.stat"), "nr_periods 90\nnr_throttled 7");
	put(path_to(CGROUPS, "system.slice", "cpu.stat"), "nr_periods 90\nnr_throttled 50");
	assert_int_equal(quota_throttle_count(root), 7);
}

/* The container sees its own cgroup at the top of the mount, which may be anywhere. */
static void a_container_under_cgroup_v1_counts(void **state)
{
	put(path_to("proc", "self", "mounts"), "cgroup /cgroup/cpu cgroup rw,cpu,cpuacct 0 0");
	put(path_to("proc", "self", "cgroup"),
	    "6:cpuset:/\n5:pids:/docker/1\n4:cpu,cpuacct:/docker/1\n0::/");
	put(path_to("cgroup", "cpu", "cpu.stat"), "nr_periods 90\nnr_throttled 3");
	assert_int_equal(quota_throttle_count(root), 3);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_quota_on_any_ancestor_counts),
		TEST(a_container_under_cgroup_v1_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
