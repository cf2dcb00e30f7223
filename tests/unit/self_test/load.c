// SPDX-License-Identifier: GPL-2.0-only
/* Runs the self-test's load on loopback, under limits and priorities that it may inherit. */
#include <sched.h>
#include <sys/resource.h>

#include "collect/sysfs.h"
#include "laws/doctor/self_test/load.h"
#include "../unit.h"

#define NR_CPUS 8

static unsigned int cpus[NR_CPUS];
static struct load load;
static struct error error;

static enum status open_load(void)
{
	static const struct test_plan plan = { cpus, NR_CPUS };

	for_each(nr, cpus, NR_CPUS)
		*nr = (unsigned int)sched_getcpu();
	return load_open(&load, &plan, &error);
}

static void a_low_soft_limit_on_files_is_no_obstacle(void **state)
{
	struct rlimit usual;
	enum status status;

	assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
	assert_int_equal(
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 3UL * NR_CPUS, usual.rlim_max }), 0);
	status = open_load() ?: load_send_assorted(&load, &error);
	load_close(&load);
	setrlimit(RLIMIT_NOFILE, &usual);
	assert_int_equal(status, STATUS_OK);
}

static void a_high_priority_is_not_inherited(void **state)
{
	int usual = getpriority(PRIO_PROCESS, 0), raised = 0;
	struct dirent **tasks;

	if (setpriority(PRIO_PROCESS, 0, -1))
		skip();
	assert_int_equal(open_load(), STATUS_OK);
	setpriority(PRIO_PROCESS, 0, usual);
	tasks = dir_list("/proc/%d/task", load.pid);
	for (struct dirent **task = tasks; *task; task++)
		raised += getpriority(PRIO_PROCESS, (id_t)strtoul((*task)->d_name, NULL, 10)) < 0;
	dir_list_free(tasks);
	load_close(&load);
	assert_int_equal(raised, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_low_soft_limit_on_files_is_no_obstacle),
		cmocka_unit_test(a_high_priority_is_not_inherited),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
