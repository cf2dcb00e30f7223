// SPDX-License-Identifier: GPL-2.0-only
/* What the self-test finds in made-up snapshots of a faulty module. */
#include "laws/doctor/self_test/round.h"
#include "../unit.h"

#define PID 4242
#define START_NS (7 * NS_PER_S)
#define READ_NS 100000
#define OWN_ROW 3
#define OTHER_ROW 4

static struct reading start, end;

static void add_row(struct snapshot *s, enum laws_row_kind kind, uint32_t pid)
{
	struct row_sample row = { .id = s->nr_rows + 1, .kind = kind, .pid = pid };

	*PUSH(s->rows, s->nr_rows) = row;
}

static void make_reading(struct reading *r, int64_t ns)
{
	struct snapshot *s = &r->snapshot;

	*r = (struct reading){ .before_ns = ns - READ_NS, .after_ns = ns + READ_NS };
	s->time_ns = s->watched_ns = ns;
	s->has_udp = true;
	for (unsigned int nr = 0; nr < 2; nr++) {
		struct cpu_sample *cpu = snapshot_add_cpu(s, nr);

		cpu->watched_ns = ns;
		cpu->counts.state[nr ? LAWS_STATE_APP : LAWS_STATE_IDLE].all = ns;
	}
	add_row(s, LAWS_ROW_OVERFLOW, 0);
	add_row(s, LAWS_ROW_UNOWNED, 0);
	add_row(s, LAWS_ROW_SHARED, 0);
	add_row(s, LAWS_ROW_PROCESS, PID);
	add_row(s, LAWS_ROW_PROCESS, PID + 1);
}

static void add_traffic(size_t row, uint64_t bytes, uint64_t hooks_ns)
{
	struct counts counts = {};

	counts.counter[LAWS_C_TCP_TX_BYTES] = counts.counter[LAWS_C_TCP_TX_LOCAL_BYTES] = bytes;
	counts.state[LAWS_STATE_TCP_SEND].self = hooks_ns;
	counts_add(&end.snapshot.rows[row].counts, &counts);
	counts_add(&end.snapshot.cpus[1].counts, &counts);
}

/* For a second, the load keeps CPU 1 busy and CPU 0 is idle. */
static int set_up(void **state)
{
	make_reading(&start, START_NS);
	make_reading(&end, START_NS + NS_PER_S);
	add_traffic(OWN_ROW, 640, 50);
	end.load_bytes[TCP_SENT] = 640;
	end.load_cpu_ns = NS_PER_S;
	return 0;
}

static int tear_down(void **state)
{
	snapshot_free(&start.snapshot);
	snapshot_free(&end.snapshot);
	return 0;
}

static struct tally tally(void)
{
	const struct test_plan plan = { &(unsigned int){ 1 }, 1 };
	const struct cpu_time online[] = { { 0 }, { 1 } };

	return tally_make(&start, &end, &(struct tally_scope){ &plan, PID, online, 2 });
}

static void other_traffic_is_left_out(void **state)
{
	add_traffic(OTHER_ROW, 100000, 9000);
	assert_true(tally().has_row);
	assert_int_equal(tally().moved[TCP_SENT], 640);
	assert_int_equal(tally().counted[TCP_SENT], 640);
	assert_near(tally().hooks_ns, 50);
	assert_near(tally().time_error, 0);
	assert_near(tally().busy_error, 0);
}

static void bytes_that_the_row_or_the_host_lacks_are_missed(void **state)
{
	end.snapshot.cpus[1].counts.counter[LAWS_C_TCP_TX_BYTES] = 630;
	assert_int_equal(tally().counted[TCP_SENT], 630);
	end.snapshot.rows[OWN_ROW].counts.counter[LAWS_C_TCP_TX_BYTES] = 620;
	assert_int_equal(tally().counted[TCP_SENT], 620);
	assert_true(tally().has_row && !tally().lost_events);
	end.snapshot.lost_probes++;
	assert_true(tally().lost_events);
	end.snapshot.cpus[0].counts.counter[LAWS_C_ROWLESS]++;
	assert_false(tally().has_row);
}

static void time_that_one_cpu_loses_is_found(void **state)
{
	end.snapshot.cpus[0].counts.state[LAWS_STATE_IDLE].all += NS_PER_S / 200;
	end.snapshot.cpus[1].counts.state[LAWS_STATE_APP].all -= NS_PER_S / 100;
	assert_near(tally().time_error, 0.01);
	assert_int_equal(tally().worst_cpu, 1);
}

static void a_cpu_that_agrees_only_with_itself_is_found(void **state)
{
	end.snapshot.cpus[0] = start.snapshot.cpus[0];
	assert_near(tally().time_error, 1);
}

static void a_slewed_clock_is_no_error(void **state)
{
	end.slew_ns = NS_PER_S / 20;
	end.snapshot.cpus[0].counts.state[LAWS_STATE_IDLE].all -= end.slew_ns;
	end.snapshot.cpus[1].counts.state[LAWS_STATE_APP].all -= end.slew_ns;
	assert_near(tally().time_error, 0);
}

static void work_that_counts_as_idle_is_found(void **state)
{
	end.snapshot.cpus[1].counts.state[LAWS_STATE_APP].all -= NS_PER_S / 4;
	end.snapshot.cpus[1].counts.state[LAWS_STATE_IDLE].all += NS_PER_S / 4;
	assert_near(tally().time_error, 0);
	assert_near(tally().busy_error, 0.25);
}

static void a_restart_of_the_module_is_no_fault(void **state)
{
	assert_false(tally().interrupted);
	end.snapshot.watched_ns--;
	assert_true(tally().interrupted);
	end.snapshot.watched_ns++;
	end.snapshot.epoch++;
	assert_true(tally().interrupted);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(other_traffic_is_left_out),
		TEST(bytes_that_the_row_or_the_host_lacks_are_missed),
		TEST(time_that_one_cpu_loses_is_found),
		TEST(a_cpu_that_agrees_only_with_itself_is_found),
		TEST(a_slewed_clock_is_no_error),
		TEST(work_that_counts_as_idle_is_found),
		TEST(a_restart_of_the_module_is_no_fault),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
