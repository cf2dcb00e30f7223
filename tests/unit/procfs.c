// SPDX-License-Identifier: GPL-2.0-only
#include "tree.h"

#define MOUNT "sys/fs/cgroup"

static void add_cgroup(const char *path)
{
	put(path_to("proc", "self", "mounts"),
	    "tmpfs /run tmpfs rw 0 0\ncgroup2 /" MOUNT " cgroup2 rw 0 0");
	put(path_to(MOUNT, path, "cgroup.procs"), "");
}

static void expect_cgroup(const char *given, const char *wanted)
{
	struct error error;
	char *path;

	assert_int_equal(find_cgroup(root, given, &path, &error), STATUS_OK);
	assert_string_equal(path, wanted);
	free(path);
}

static void expect_refusal(const char *given, const char *words)
{
	struct error error;
	char *path;

	assert_int_not_equal(find_cgroup(root, given, &path, &error), STATUS_OK);
	assert_non_null(strstr(error.message, words));
	free(path);
}

static void a_cgroup_is_found_however_it_is_typed(void **state)
{
	static const char *const forms[] = { "/system.slice/web.service",
					     "system.slice/web.service/",
					     "0::/system.slice/web.service",
					     "//system.slice/./web.service",
					     "web.service",
					     "web" };
	char whole[PATH_MAX] = "";

	expect_refusal("web", "not mounted");
	add_cgroup(".");
	add_cgroup("system.slice/web.service");
	add_cgroup("system.slice/webmail.service");
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		expect_cgroup(forms[i], "/system.slice/web.service");
	append(whole, sizeof(whole), "%s/" MOUNT "/system.slice/web.service", root);
	expect_cgroup(whole, "/system.slice/web.service");
	expect_cgroup("/", "/");

	expect_refusal("../../../proc", "is not in");
	expect_refusal("mail", "is not in");
	add_cgroup("user.slice/web");
	expect_refusal("web", "could be");
}

static struct row_sample *add_row(enum laws_row_kind kind, const char *name, uint64_t heir)
{
	struct row_sample *row = PUSH(snapshot.rows, snapshot.nr_rows);

	*row = (struct row_sample){ snapshot.nr_rows, heir, kind, must(strdup(name)) };
	return row;
}

static void cpu_limits_are_inherited_from_ancestors(void **state)
{
	add_cgroup("a/b/c");
	put(path_to(MOUNT, "a", "cpu.max"), "150000 100000");
	put(path_to(MOUNT, "a", "cpuset.cpus.effective"), "0-3,8,10-11");
	put(path_to(MOUNT, "a/b", "cpu.max"), "max 100000");
	put(path_to(MOUNT, "a/b/c", "cpu.max"), "800000 100000");
	add_row(LAWS_ROW_CGROUP, "/", 0);
	add_row(LAWS_ROW_CGROUP, "/a", 1);
	add_row(LAWS_ROW_CGROUP, "/a/b", 2);
	add_row(LAWS_ROW_CGROUP, "/a/b/c", 3);
	add_row(LAWS_ROW_PROCESS, "web", 4);
	read_limits(root, &snapshot);
	for (size_t i = 0; i < snapshot.nr_rows; i++) {
		assert_int_equal(snapshot.rows[i].limits.cpus, i ? 7 : 0);
		assert_near(snapshot.rows[i].limits.quota, i ? 1.5 : 0);
	}
}

static void a_process_name_cannot_shift_the_stat_fields(void **state)
{
	put(path_to("proc", "9", "stat"),
	    "9 (a) R 1\n(b) S 1 9 9 0 -1 4194304 0 0 0 0 70 30 0 0 20 0 1 0 555 0");
	put(path_to("proc", "10", "stat"),
	    "10 (kworker) I 2 0 0 0 -1 69238880 0 0 0 0 0 90 0 0 20 0 1 0 5 0");
	put(path_to("proc", "11", "stat"), "11 (cut short");
	read_processes(root, NULL, &snapshot);
	assert_int_equal(snapshot.nr_processes, 1);
	assert_string_equal(snapshot.processes[0].name, "a) R 1\n(b");
	assert_int_equal(snapshot.processes[0].cpu_ns, NS_PER_S);
	assert_int_equal(snapshot.processes[0].start, 555);
	assert_true(snapshot.processes[0].one_thread);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_cgroup_is_found_however_it_is_typed),
		TEST(cpu_limits_are_inherited_from_ancestors),
		TEST(a_process_name_cannot_shift_the_stat_fields),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
