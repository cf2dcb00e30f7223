// SPDX-License-Identifier: GPL-2.0-only
/* The self-test's choice of CPUs. */
#include "laws/doctor/self_test/plan.h"
#include "../unit.h"

static struct candidate_cpu cpus[512];
static size_t nr_cores;
static struct test_plan plan;

/* A core's second thread is numbered @cores higher than its first. */
static void make_idle_host(size_t cores)
{
	nr_cores = cores;
	for (unsigned int nr = 0; nr < 2 * cores; nr++)
		cpus[nr] = (struct candidate_cpu){ nr, nr % cores, IDLE_SAMPLE_NS, true };
}

static size_t choose(bool take_all)
{
	free(plan.cpus);
	plan = (struct test_plan){};
	test_plan_choose_cpus(&plan, cpus, 2 * nr_cores, take_all);
	return plan.nr_cpus;
}

static void the_load_spreads_over_both_sockets(void **state)
{
	size_t on_first_socket = 0;

	make_idle_host(256);
	cpus[44].idle_ns++;
	cpus[300].idle_ns += 2;
	assert_int_equal(choose(false), MAX_CHOSEN_CPUS);
	assert_int_equal(plan.cpus[0], 300);
	for_each(nr, plan.cpus, plan.nr_cpus)
		on_first_socket += *nr % 256 < 128;
	assert_int_equal(on_first_socket, MAX_CHOSEN_CPUS / 2);
}

static void no_core_is_loaded_twice(void **state)
{
	for (size_t cores = 2; cores <= 256; cores++) {
		bool used[256] = {};

		make_idle_host(cores);
		for (size_t nr = 0; nr < cores; nr += 2)
			cpus[nr].idle_ns = cpus[nr + cores].idle_ns = IDLE_SAMPLE_NS - 1;
		assert_int_equal(choose(false), cores < MAX_CHOSEN_CPUS ? cores : MAX_CHOSEN_CPUS);
		for_each(nr, plan.cpus, plan.nr_cpus) {
			assert_false(used[*nr % cores]);
			used[*nr % cores] = true;
		}
	}
}

/* A service polls on one thread of each core of the first socket. Half of those are isolated. */
static void a_busy_core_is_left_alone(void **state)
{
	make_idle_host(256);
	for (size_t nr = 0; nr < 128; nr++) {
		cpus[nr].idle_ns = 0;
		cpus[nr].allowed = nr % 2;
	}
	assert_int_equal(choose(false), MAX_CHOSEN_CPUS);
	for_each(nr, plan.cpus, plan.nr_cpus)
		assert_in_range(*nr % 256, 128, 255);
}

static void a_busy_host_gets_the_least_load(void **state)
{
	make_idle_host(256);
	for_each(cpu, cpus, ARRAY_SIZE(cpus))
		cpu->idle_ns = cpu->core == 7 || cpu->core == 8 ? IDLE_SAMPLE_NS / 10 : 0;
	assert_int_equal(choose(false), 2);
	assert_int_equal(plan.cpus[0] + plan.cpus[1], 7 + 8);
	assert_int_equal(choose(true), 512);
}

static void a_single_core_gives_what_it_has(void **state)
{
	make_idle_host(1);
	assert_int_equal(choose(false), 2);
	cpus[0].allowed = false;
	assert_int_equal(choose(false), 1);
	assert_int_equal(plan.cpus[0], 1);
	cpus[1].allowed = false;
	assert_int_equal(choose(false), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_load_spreads_over_both_sockets),
		cmocka_unit_test(no_core_is_loaded_twice),
		cmocka_unit_test(a_busy_core_is_left_alone),
		cmocka_unit_test(a_busy_host_gets_the_least_load),
		cmocka_unit_test(a_single_core_gives_what_it_has),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
