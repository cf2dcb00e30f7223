// SPDX-License-Identifier: GPL-2.0-only
/* Tests how the measuring program's own CPU time is marked in snapshots. */
#include "unit.h"

#include "source/self_time.h"
#include "readings.h"

#define PID 7

static struct self_time self;
static struct snapshot module, marked;

static void join_a_cgroup(void)
{
	new_row(&module, LAWS_ROW_PROCESS, "laws", module.rows[3].id)->pid = PID;
}

static int set_up(void **state)
{
	memset(&self, 0, sizeof(self));
	module = first_reading();
	*PUSH(module.cpus, module.nr_cpus) = (struct cpu_sample){ .nr = 5 };
	join_a_cgroup();
	return 0;
}

static int tear_down(void **state)
{
	snapshot_free(&module);
	snapshot_free(&marked);
	return 0;
}

static void take_snapshot_on(unsigned int cpu, uint64_t used_ns)
{
	snapshot_free(&marked);
	snapshot_copy(&marked, &module);
	self_time_mark(&self, &marked, PID, cpu, used_ns);
}

#define self_of(sample) (marked.sample.counts.state[LAWS_STATE_APP].self)

static void time_is_charged_to_the_cpu_of_the_previous_snapshot(void **state)
{
	take_snapshot_on(5, 1000);
	take_snapshot_on(0, 1030);
	take_snapshot_on(0, 1034);
	assert_int_equal(self_of(cpus[0]), 4);
	assert_int_equal(self_of(cpus[1]), 30);
	assert_int_equal(self_of(rows[3]), 0);
	assert_int_equal(self_of(rows[4]), 34);
	assert_int_equal(self_time_unmarked_ns(&self, 1035), 1000);
}

static void time_between_watches_stays_unmarked(void **state)
{
	take_snapshot_on(0, 1000);
	take_snapshot_on(0, 1030);
	self_time_pause(&self);
	assert_int_equal(self_time_unmarked_ns(&self, 1230), 1200);
	take_snapshot_on(0, 1530);
	take_snapshot_on(0, 1534);
	assert_int_equal(self_of(cpus[0]), 34);
	assert_int_equal(self_time_unmarked_ns(&self, 1534), 1500);
}

static void a_new_row_gets_only_new_time(void **state)
{
	take_snapshot_on(0, 1000);
	take_snapshot_on(0, 1030);
	join_a_cgroup();
	take_snapshot_on(0, 1034);
	assert_int_equal(self_of(rows[5]), 4);
}

static void interrupts_in_the_process_clock_are_not_application_time(void **state)
{
	module.rows[4].counts.state[LAWS_STATE_APP].all = 500;
	take_snapshot_on(0, 1000);
	module.rows[4].counts.state[LAWS_STATE_APP] = (struct state_time){ 522, .self = 2 };
	take_snapshot_on(0, 1030);
	assert_int_equal(self_of(cpus[0]), 20);
	assert_int_equal(self_of(rows[4]), 22);
}

static void softirqs_are_not_application_time_without_a_row(void **state)
{
	module.rows[3].pid = module.rows[4].pid = PID + 1;
	self.softirq_ns = 200;
	take_snapshot_on(0, 1000);
	self.softirq_ns = 225;
	take_snapshot_on(0, 1030);
	take_snapshot_on(0, 1034);
	assert_int_equal(self_of(cpus[0]), 9);
	assert_int_equal(self_time_unmarked_ns(&self, 1034), 1000);
}

static void the_cpu_clock_is_not_application_time(void **state)
{
	module.cpus[0].counts.counter[LAWS_C_PROFILER_NS] = 70;
	take_snapshot_on(0, 1000);
	assert_int_equal(marked.cpus[0].counts.state[LAWS_STATE_KERNEL].self, 0);
	module.sampling = SAMPLING_CLOCK;
	take_snapshot_on(0, 1000);
	assert_int_equal(marked.cpus[0].counts.state[LAWS_STATE_KERNEL].self, 70);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static void mark_with_others(uint64_t programs_ns, uint64_t thread_ns)
{
	snapshot_free(&marked);
	snapshot_copy(&marked, &module);
	self_time_mark_others(&self, &marked, programs_ns, thread_ns);
	self_time_mark(&self, &marked, PID, 0, 0);
}

static void other_programs_are_marked_within_the_time_that_was_counted(void **state)
{
	mark_with_others(5000, 700);
	assert_int_equal(self_of(cpus[0]), 0);

	module.cpus[0].counts.state[LAWS_STATE_APP].all += 300;
	module.cpus[1].counts.state[LAWS_STATE_APP].all += 100;
	module.cpus[1].counts.state[LAWS_STATE_KERNEL].all += 80;
	mark_with_others(5200, 720);
	assert_int_equal(self_of(cpus[0]), 150);
	assert_int_equal(self_of(cpus[1]), 50);
	assert_int_equal(marked.cpus[1].counts.state[LAWS_STATE_KERNEL].self, 20);

	module.cpus[0].counts.state[LAWS_STATE_APP].all += 64;
	mark_with_others(5328, 720);
	assert_int_equal(self_of(cpus[0]), 214);

	self_time_pause(&self);
	module.cpus[0].counts.state[LAWS_STATE_APP].all += 64;
	mark_with_others(9000, 720);
	assert_int_equal(self_of(cpus[0]), 214);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(
			other_programs_are_marked_within_the_time_that_was_counted, set_up,
			tear_down),
		TEST(time_is_charged_to_the_cpu_of_the_previous_snapshot),
		TEST(time_between_watches_stays_unmarked),
		TEST(a_new_row_gets_only_new_time),
		TEST(interrupts_in_the_process_clock_are_not_application_time),
		TEST(softirqs_are_not_application_time_without_a_row),
		TEST(the_cpu_clock_is_not_application_time),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
