// SPDX-License-Identifier: GPL-2.0-only
/* Hosts whose CPUs are not all there to use, and hosts whose work is not in bytes. */
#include "host.h"

static const struct measurements *const measured = &evaluation.host.measured;

/* Adds a CPU that was online for this share of the second, and busy in one state for part of that. */
static void add_cpu(bool reserved, double online, enum laws_state state, double busy)
{
	struct cpu_sample *cpu = snapshot_add_cpu(&end, end.nr_cpus);

	cpu->core = cpu->nr;
	cpu->reserved = reserved;
	cpu->watched_ns = llround(online * NS_PER_S);
	cpu->counts.state[state].all = llround(online * busy * NS_PER_S);
	cpu->counts.state[LAWS_STATE_IDLE].all = cpu->watched_ns - cpu->counts.state[state].all;
}

static void reserved_cpus_are_not_spare_unless_a_service_runs_there(void **state)
{
	build(&https);
	while (end.nr_cpus < 200)
		add_cpu(true, 1, LAWS_STATE_APP, 0);
	assert_int_equal(decide_again(), PURCHASE_TRIAL);
	assert_near(measured->busy, 14.0 / 16);
	assert_true(has_warning(&evaluation.host.advice.warnings, "reserved_cpus"));

	add_cpu(true, 1, LAWS_STATE_KERNEL, 0.25);
	decide_again();
	assert_near(measured->usable_cpus, 16.25);
	add_cpu(true, 1, LAWS_STATE_APP, 0.25);
	decide_again();
	assert_near(measured->usable_cpus, 17.25);

	/* That time was laws's own. */
	end.cpus[end.nr_cpus - 1].counts.state[LAWS_STATE_APP].self = NS_PER_S / 4;
	decide_again();
	assert_near(measured->usable_cpus, 16.5);
}

static void a_cpu_that_came_and_went_is_not_a_saturated_one(void **state)
{
	struct host h = https;

	h.cpus = 32;
	build(&h);
	add_cpu(false, 0.05, LAWS_STATE_APP, 1);
	assert_int_equal(decide_again(), PURCHASE_TRIAL);
	assert_near(measured->usable_cpus, 32.05);
}

/* 100,000 SYNs a second are answered, and none becomes a connection. The host also sends a few bytes. */
static void flood(double bytes)
{
	build(&(struct host){ 1, .app = 0.1, .bytes = bytes, .calls = ceil(bytes / 1000),
			      .speed = 10e9, .tso = "on" });
	end.states[LAWS_STATE_NET_RX].class = LAWS_CLASS_OVERHEAD;
	spend(LAWS_STATE_NET_RX, PART_PROTOCOL, PER_PACKET_IN, 0.9, &(struct host){ 1 });
	flow_add(&end.links->flow, (struct flow){ 7400000, 7400000, 100000, 100000 });
	end.stack.segments_out += 100000;
}

static void a_syn_flood_has_a_cost_for_each_attempt_and_no_gain(void **state)
{
	for (int bytes = 0; bytes < 1000000; bytes = 10 * bytes + 9) {
		flood(bytes);
		assert_int_equal(decide_again(), PURCHASE_NO);
		assert_true(says("SYN flood"));
		assert_float_equal(measured->o_cpus / measured_connections(measured) * 1e6, 9, 0.1);
		assert_unknown(evaluation.host.predicted.list->benefit.high);
		assert_int_equal(evaluation.host.advice.second_opinions.of[CHECK_bytes_disagree],
				 NULL);
	}
}

static void small_packets_that_are_forwarded_or_not_tcp_are_no_syn_flood(void **state)
{
	flood(0);
	end.stack.packets_in = end.stack.forwarded = 100000;
	decide_again();
	assert_false(measured->handshakes_only);
	flood(0);
	end.cpus->counts.counter[LAWS_C_NOT_TCP_NS] = end.cpus->counts.state[LAWS_STATE_NET_RX].all;
	decide_again();
	assert_false(measured->handshakes_only);
}

static void a_port_scan_is_not_the_work_of_a_busy_host(void **state)
{
	build(&(struct host){ 4, .app = 3.5, .protocol = 0.001, .speed = 10e9, .tso = "on" });
	end.cpus->counts.state[LAWS_STATE_NET_RX].all = 1000000;
	end.states[LAWS_STATE_NET_RX].class = LAWS_CLASS_OVERHEAD;
	flow_add(&end.links->flow, (struct flow){ 7400, 5400, 100, 100 });
	assert_int_equal(decide_again(), PURCHASE_UNKNOWN);
}

static void measuring_cannot_take_more_cpus_than_there_are(void **state)
{
	flood(0);
	end.cpus->counts.state[LAWS_STATE_APP].self = NS_PER_S / 2;
	decide_again();
	assert_near(measured->a_cpus + measured->o_cpus + measured->self_cpus, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(reserved_cpus_are_not_spare_unless_a_service_runs_there),
		TEST(a_cpu_that_came_and_went_is_not_a_saturated_one),
		TEST(a_syn_flood_has_a_cost_for_each_attempt_and_no_gain),
		TEST(small_packets_that_are_forwarded_or_not_tcp_are_no_syn_flood),
		TEST(a_port_scan_is_not_the_work_of_a_busy_host),
		TEST(measuring_cannot_take_more_cpus_than_there_are),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
