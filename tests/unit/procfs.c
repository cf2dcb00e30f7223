// SPDX-License-Identifier: GPL-2.0-only
#include "tree.h"

#include <pthread.h>
#include <sched.h>

#include "collect/cgroups.h"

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

static void a_hybrid_host_has_its_limits_in_cgroup_v1(void **state)
{
	static const struct limits wanted[] = { {},	  { 0, 2 },   { 0, 0.3 },
						{ 0, 2 }, { 3, 1.5 }, { 0, 0.3 } };

	put(path_to("proc", "self", "mounts"),
	    "none /v2 cgroup2 rw 0 0\nnone /sets cgroup rw,cpuset 0 0\nnone /v1 cgroup rw,cpu,cpuacct 0 0");
	/* The paths differ between the hierarchies, and "web" is not an ancestor of "web2". */
	put(path_to("v2", "pod/a", "cgroup.procs"), "7");
	put(path_to("v2", "pod/b", "cgroup.procs"), "8");
	put(path_to("proc", "7", "cgroup"), "5:cpuset:/\n4:cpu,cpuacct:/k/web\n0::/pod/a");
	put(path_to("proc", "8", "cgroup"), "4:cpu,cpuacct:/k/web2\n0::/pod/b");
	for (size_t i = 0; i < 4; i++) {
		const char *name = (const char *[]){ "k", "k/web", "k/web2", "exited" }[i];

		put(path_to("v1", name, "cpu.cfs_period_us"), "100000");
		put(path_to("v1", name, "cpu.cfs_quota_us"),
		    (const char *[]){ "200000", "30000", "-1", "150000" }[i]);
	}
	put(path_to("sets", "exited", "cpuset.effective_cpus"), "1-3");
	add_row(LAWS_ROW_CGROUP, "/", 0);
	add_row(LAWS_ROW_CGROUP, "/pod", 1);
	add_row(LAWS_ROW_CGROUP, "/pod/a", 2);
	add_row(LAWS_ROW_CGROUP, "/pod/b", 2);
	add_row(LAWS_ROW_CGROUP, "/exited", 1);
	add_row(LAWS_ROW_PROCESS, "web", 1)->pid = 7;
	read_limits(root, &snapshot);
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
		assert_int_equal(snapshot.rows[i].limits.cpus, wanted[i].cpus);
		assert_near(snapshot.rows[i].limits.quota, wanted[i].quota);
	}
}

static void *wait_at(void *barrier)
{
	pthread_barrier_wait(barrier);
	return NULL;
}

/* This test's own process is the subject, because affinity is not read from a file. */
static void a_process_may_use_the_cpus_of_all_its_threads(void **state)
{
	struct row_sample *row = add_row(LAWS_ROW_PROCESS, "test", 0);
	cpu_set_t all, one = {};
	pthread_barrier_t barrier;
	pthread_t thread;

	row->pid = getpid();
	assert_int_equal(sched_getaffinity(0, sizeof(all), &all), 0);
	if (CPU_COUNT(&all) < 2)
		skip();
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, wait_at, &barrier);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
	read_limits("", &snapshot);
	assert_int_equal(row->limits.cpus, CPU_COUNT(&all));
	pthread_setaffinity_np(thread, sizeof(one), &one);
	read_limits("", &snapshot);
	sched_setaffinity(0, sizeof(all), &all);
	wait_at(&barrier);
	pthread_join(thread, NULL);
	assert_int_equal(row->limits.cpus, 1);
	assert_false(row->one_thread);
}

static unsigned int reserved_cpus(void)
{
	unsigned int set = 0;

	read_cpus(root, &snapshot);
	for_each(cpu, snapshot.cpus, snapshot.nr_cpus)
		set |= cpu->reserved << cpu->nr;
	return set;
}

static void cpus_are_reserved_in_three_ways(void **state)
{
	for (unsigned int nr = 0; nr < 8; nr++)
		snapshot_add_cpu(&snapshot, nr);
	assert_int_equal(reserved_cpus(), 0);
	put(path_to("sys/devices/system", "cpu", "isolated"), "7");
	put(path_to("sys/fs", "cgroup", "cpuset.cpus.isolated"), "4-5");
	put(path_to("proc", "1", "status"),
	    "Cpus_allowed:\tfd\nCpus_allowed_list:\t0,2-7\nMems_allowed_list:\t0");
	/* This is a container, whose first process says nothing about the host. */
	assert_int_equal(reserved_cpus(), 0xb0);
	put(path_to("proc", "2", "comm"), "kthreadd");
	assert_int_equal(reserved_cpus(), 0xb2);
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
		TEST(a_hybrid_host_has_its_limits_in_cgroup_v1),
		TEST(a_process_may_use_the_cpus_of_all_its_threads),
		TEST(cpus_are_reserved_in_three_ways),
		TEST(a_process_name_cannot_shift_the_stat_fields),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
