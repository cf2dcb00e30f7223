// SPDX-License-Identifier: GPL-2.0-only
#include "unit.h"

#include "output/output.h"

/* Each test describes one second on a made-up host. The snapshots start from zero. */
static struct snapshot start, end;
static struct cpu_list chosen;
static struct what_if what_if;
static struct report report;

static void spend(struct cpu_sample *cpu, enum laws_state id, double share)
{
	cpu->counts.state[id].all += llround(share * NS_PER_S);
	cpu->counts.state[LAWS_STATE_IDLE].all -= llround(share * NS_PER_S);
}

/* Each CPU spends these shares of its time, and they send @bytes between them. */
static void add_cpus(unsigned int count, double app, double network, double bytes)
{
	for (unsigned int i = 0; i < count; i++) {
		struct cpu_sample *cpu = PUSH(end.cpus, end.nr_cpus);

		cpu->nr = cpu->core = end.nr_cpus - 1;
		cpu->watched_ns = cpu->counts.state[LAWS_STATE_IDLE].all = NS_PER_S;
		spend(cpu, LAWS_STATE_APP, app);
		spend(cpu, LAWS_STATE_TCP_SEND, network);
		cpu->counts.counter[LAWS_C_TCP_TX_BYTES] = llround(bytes / count);
		cpu->counts.counter[LAWS_C_TCP_TX_CALLS] = llround(bytes / count / 1e5);
		*PUSH(start.cpus, start.nr_cpus) = (struct cpu_sample){ cpu->nr, .steal_ns = 1 };
	}
}

static struct link_sample *add_link(const char *name, double speed, double tx_bytes)
{
	struct link_sample *link = PUSH(end.links, end.nr_links);

	*link = (struct link_sample){ .index = end.nr_links, .counted = true, .speed = speed };
	append(link->name, sizeof(link->name), "%s", name);
	*PUSH(start.links, start.nr_links) = *link;
	link->flow.tx_bytes = llround(tx_bytes);
	return link;
}

/* Every report is also printed in every form, which must show no NaN. */
static void judge(void)
{
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	report_free(&report);
	interval_make(&report.interval, &start, &end, &chosen);
	report_make(&report, NULL, &what_if, false);

	text_report(out, &report, NULL, (struct style){});
	text_stat_line(out, &report, true);
	json_report(out, &report, NULL, false);
	fclose(out);
	assert_null(strcasestr(text, "nan"));
	assert_null(strcasestr(text, "inf"));
	assert_null(strchr(text, '\033'));
	free(text);
}

static bool warns(const char *code)
{
	return has_warning(&report.advice.warnings, code);
}

static double benefit(void)
{
	return predictions_nic(&report.predicted)->likely.benefit;
}

static int set_up(void **unused)
{
	start = end = (struct snapshot){ .has_ledger = true, .host = "web\033[0m" };
	end.time_ns = end.links_time_ns = end.watched_ns = NS_PER_S;
	end.states[LAWS_STATE_IDLE] = (struct state_info){ "idle", LAWS_CLASS_IDLE };
	end.states[LAWS_STATE_APP] = (struct state_info){ "app", LAWS_CLASS_APP };
	end.states[LAWS_STATE_TCP_SEND] = (struct state_info){ "tcp_send", LAWS_CLASS_OVERHEAD };
	chosen = (struct cpu_list){};
	what_if = (struct what_if){ NAN, NAN, NAN, NAN, NAN };
	return 0;
}

static int tear_down(void **unused)
{
	snapshot_free(&start);
	snapshot_free(&end);
	return 0;
}

static void a_busy_server_is_worth_a_trial(void **state)
{
	add_cpus(4, 0.6, 0.3, 1e9);
	add_link("eth0", 20e9, 1e9);
	judge();
	assert_near(report.measured.a, 2.4);
	assert_near(report.measured.o, 1.2);
	assert_near(report.measured.gamma, 2);
	assert_near(report.measured.sigma, 0.4 / 0.3);
	assert_near(benefit(), 0.5);
	assert_near(predictions_nic(&report.predicted)->cpus_freed, 1.2);
	assert_near(report.predicted.break_even_rate, 8e9 / 0.9);
	assert_string_equal(report.advice.verdict_code, "worth_a_trial");
	assert_int_equal(report.advice.warnings.count, 0);
}

static void a_gigabit_host_on_three_links(void **state)
{
	static const double speeds[] = { 10e9, 1e9, 100e6 }, sigmas[] = { 0.1, 1, 10 };

	/* 8 ns a byte is 1 Gb/s. */
	add_cpus(1, 0, 0.08, 1e7);
	add_link("eth0", NAN, 1e7);
	for (size_t i = 0; i < ARRAY_SIZE(speeds); i++) {
		what_if.link_speed = speeds[i];
		judge();
		assert_near(report.measured.sigma, sigmas[i]);
	}
}

static void a_full_link_gains_only_cpus(void **state)
{
	add_cpus(4, 0.3, 0.2, 1.2e9);
	add_link("eth0", 10e9, 1.2e9);
	judge();
	assert_near(benefit(), 0);
	assert_near(predictions_nic(&report.predicted)->cpus_freed, 0.8);
	assert_string_equal(report.advice.verdict_code, "link_limited");
}

static void a_heavy_application_gains_little(void **state)
{
	add_cpus(4, 0.9, 0.045, 1e8);
	add_link("eth0", 10e9, 1e8);
	judge();
	assert_near(benefit(), 0.05);
	assert_string_equal(report.advice.verdict_code, "small_gain");
}

static void a_host_with_room_is_told_so(void **state)
{
	add_cpus(4, 0.3, 0.2, 1e8);
	add_link("eth0", 10e9, 1e8);
	judge();
	assert_string_equal(report.advice.verdict_code, "headroom");
	assert_true(warns("not_saturated") && !warns("extrapolated"));

	add_cpus(12, 0, 0, 0);
	judge();
	assert_string_equal(report.advice.verdict_code, "light_load");
	assert_true(warns("extrapolated"));
}

static void a_nic_rate_caps_throughput_at_that_rate(void **state)
{
	add_cpus(4, 0.5, 0.5, 1e9);
	add_link("eth0", 100e9, 1e9);
	what_if.nic_rate = 10e9;
	what_if.beta = 0.5;
	judge();
	assert_near(benefit(), 0.25);
	assert_near(report.predicted.list[0].likely.benefit, 1);

	what_if.nic_rate = 4e9;
	judge();
	assert_near(benefit(), -0.5);
	assert_string_equal(report.advice.verdict_code, "slower");
}

static void an_unknown_speed_gives_a_bound(void **state)
{
	add_cpus(4, 0.6, 0.3, 1e9);
	add_link("eth0", NAN, 1e9);
	judge();
	assert_unknown(report.measured.sigma);
	assert_unknown(benefit());
	assert_near(predictions_nic(&report.predicted)->benefit.high, 0.5);
	assert_true(warns("unknown_link_speed"));

	end.links[0].speed = 7.5e9;
	judge();
	assert_unknown(report.measured.sigma);
	assert_true(warns("nominal_link_speed"));
}

static void the_fullest_link_with_a_tenth_of_the_bytes_limits(void **state)
{
	add_cpus(4, 0.6, 0.3, 1.01e9);
	add_link("main", 100e9, 0.8e9);
	add_link("second", 10e9, 0.2e9);
	add_link("mgmt", 0.1e9, 0.01e9);
	add_link("down", NAN, 0);
	judge();
	assert_string_equal(report.measured.limiting->usage->name, "second");
}

static void local_work_is_not_offloaded(void **state)
{
	add_cpus(1, 0.5, 0.4, 1e9);
	add_link("eth0", 100e9, 0.5e9);
	end.cpus[0].counts.counter[LAWS_C_TCP_TX_LOCAL_BYTES] = 500000000;
	end.cpus[0].counts.state[LAWS_STATE_TCP_SEND].local = 100000000;
	judge();
	assert_near(predictions_nic(&report.predicted)->ratios.share, 0.75);
	assert_near(benefit(), 0.5);

	end.cpus[0].counts.counter[LAWS_C_TCP_TX_LOCAL_BYTES] = 1000000000;
	end.links[0].flow.tx_bytes = 300;
	judge();
	assert_near(benefit(), 0);
	assert_string_equal(report.advice.verdict_code, "local_traffic");
}

static void traffic_between_containers_is_local_too(void **state)
{
	add_cpus(1, 0.5, 0.4, 1e9);
	add_link("eth0", NAN, 300);
	judge();
	assert_true(predictions_nic(&report.predicted)->benefit.high < 1e-6);
	assert_string_equal(report.advice.verdict_code, "local_traffic");
}

static void a_router_takes_its_bytes_from_the_links(void **state)
{
	add_cpus(1, 0.1, 0.8, 1000);
	add_link("eth0", 10e9, 1e8);
	judge();
	assert_near(report.measured.o, 8);
	assert_true(warns("bytes_from_links"));
}

static void headers_are_not_mistaken_for_other_traffic(void **state)
{
	add_cpus(1, 0.1, 0.8, 20e6);
	add_link("eth0", 10000000000, 86000000)->flow.tx_packets = 1000000;
	judge();
	assert_false(warns("bytes_from_links") || warns("not_tcp"));

	end.links[0].flow.tx_bytes += 30000000;
	judge();
	assert_true(warns("not_tcp"));
}

static void self_cost_and_steal_are_taken_out(void **state)
{
	add_cpus(1, 0.5, 0.5, 1e8);
	add_link("eth0", 10e9, 1e8);
	end.cpus[0].counts.state[LAWS_STATE_TCP_SEND].self = 100000000;
	end.cpus[0].steal_ns = 1 + 250000000;
	judge();
	assert_near(report.measured.a, 5 * 0.75);
	assert_near(report.measured.o, 4 * 0.75);
	assert_true(warns("steal"));
}

static void smt_gives_a_range(void **state)
{
	add_cpus(4, 0.1, 0.3, 1e9);
	add_link("eth0", 8e9 / 0.3, 1e9);
	end.cpus[2].core = 0;
	end.cpus[3].core = 1;
	judge();
	assert_near(predictions_nic(&report.predicted)->benefit.low, 1.0 / 3);
	assert_near(predictions_nic(&report.predicted)->benefit.high, 5.0 / 3);
	assert_true(warns("smt"));
}

static void a_new_epoch_or_a_reset_link_is_unknown(void **state)
{
	add_cpus(1, 0.5, 0.4, 1e9);
	add_link("eth0", 10e9, 1e9);
	start.links[0].flow.tx_bytes = 2000000000;
	judge();
	assert_unknown(report.measured.links[0].utilization);
	assert_unknown(benefit());
	assert_true(warns("link_unreadable"));

	end.epoch++;
	judge();
	assert_unknown(report.measured.bytes);
	assert_string_equal(report.advice.verdict_code, "gap");
}

static void a_trickle_is_not_judged(void **state)
{
	add_cpus(1, 0.01, 0.0001, 2000);
	add_link("eth0", 10e9, 3000);
	judge();
	assert_unknown(benefit());
	assert_unknown(predictions_nic(&report.predicted)->cpus_freed);
	assert_string_equal(report.advice.verdict_code, "little_traffic");
}

static void no_application_and_no_speed_is_unbounded(void **state)
{
	add_cpus(1, 0, 0.9, 1e9);
	add_link("eth0", NAN, 1e9);
	judge();
	assert_true(warns("unbounded"));
}

/* An adapter whose port sent @wire_bytes, of which the kernel posted @kernel_bytes. */
static struct verbs_sample *add_adapter(uint64_t wire_bytes, uint64_t kernel_bytes)
{
	struct port_sample port = { "mlx5_0", 1, .has_bytes = true, .has_packets = true };
	struct verbs_sample *verbs = PUSH(end.verbs, end.nr_verbs);

	*PUSH(start.ports, start.nr_ports) = port;
	port.flow = (struct flow){ .tx_bytes = wire_bytes, .tx_packets = wire_bytes / 4096 };
	*PUSH(end.ports, end.nr_ports) = port;
	add_link("mlx5_0/1", 100e9, (double)wire_bytes);

	start.has_rdma = end.has_rdma = true;
	end.states[LAWS_STATE_RDMA_CQ] = (struct state_info){ "rdma_cq", LAWS_CLASS_OVERHEAD };
	*verbs = (struct verbs_sample){ "mlx5_0" };
	verbs->counter[LAWS_R_TX_BYTES] = kernel_bytes;
	verbs->sizes[13] = kernel_bytes / 5000;
	return verbs;
}

static void rdma_bytes_come_from_the_kernel_or_the_port_never_both(void **state)
{
	struct verbs_sample *verbs;

	add_cpus(1, 0.2, 0.1, 1e8);
	verbs = add_adapter(1010000000, 1000000000);
	spend(&end.cpus[0], LAWS_STATE_RDMA_CQ, 0.25);
	judge();
	assert_near(report.measured.bytes, 1.1e9);
	assert_near(report.measured.rdma.o_ns / report.measured.rdma.bytes, 0.25);
	assert_near(report.measured.tcp.o_ns / report.measured.tcp.bytes, 1);
	assert_true(warns("rdma_completions") && !warns("rdma_bytes_estimated"));

	/* A peer's reads and writes pass the kernel by. */
	verbs->counter[LAWS_R_TX_BYTES] = 1000000;
	judge();
	assert_near(report.measured.rdma.bytes, 1.01e9);
	assert_true(warns("rdma_bytes_estimated") && !warns("polling"));
}

static void user_verbs_poll_unless_they_wait_for_events(void **state)
{
	struct verbs_sample *verbs;

	add_cpus(2, 0.95, 0, 0);
	verbs = add_adapter(1000000000, 0);
	judge();
	assert_unknown(report.measured.gamma);
	assert_unknown(benefit());
	assert_string_equal(report.advice.verdict_code, "polling");

	verbs->counter[LAWS_R_USER_EVENTS] = 10000;
	spend(&end.cpus[0], LAWS_STATE_RDMA_CQ, 0.019);
	judge();
	assert_near(report.measured.gamma, 100);
	assert_near(report.measured.sigma, 0.08 / 0.0095);
}

static void a_poller_that_moves_between_cpus_is_found(void **state)
{
	add_cpus(4, 0.24, 0, 0);
	add_adapter(1000000000, 0);
	judge();
	assert_string_equal(report.advice.verdict_code, "polling");
}

static void a_chosen_cpu_that_was_read_late_is_one_cpu(void **state)
{
	add_cpus(2, 0.5, 0.4, 1e9);
	chosen.given = chosen.has[1] = true;
	end.cpus[1].watched_ns -= NS_PER_S / 100;
	judge();
	assert_true(report.interval.cpus == 1);
	assert_near(report.interval.watched_s, 0.99);

	/* Now it was offline. */
	end.cpus[1].watched_ns = NS_PER_S / 2;
	judge();
	assert_near(report.interval.cpus, 0.5);
}

static void ipoib_is_not_rdma(void **state)
{
	add_cpus(1, 0.5, 0.4, 1e9);
	add_adapter(1010000000, 0);
	start.ports[0].has_netdev = end.ports[0].has_netdev = true;
	end.ports[0].netdev = end.ports[0].flow;
	end.ports[0].netdev.tx_bytes = 1000000000;
	judge();
	assert_near(report.measured.bytes, 1e9);
	assert_false(report.measured.has_rdma);
}

static void kretprobes_on_many_cpus_are_said_to_cost_more(void **state)
{
	struct hook_info *hook = PUSH(end.hooks, end.nr_hooks);

	*hook = (struct hook_info){ "inet_sendmsg", LAWS_HOOK_KRETPROBE, true };
	add_link("eth0", 200e9, 8e9);
	add_cpus(8, 0.6, 0.3, 4e9);
	for_each(cpu, end.cpus, end.nr_cpus)
		cpu->counts.counter[LAWS_C_TCP_TX_CALLS] = 250000;
	judge();
	assert_false(warns("shared_probes"));

	add_cpus(8, 0.6, 0.3, 4e9);
	judge();
	assert_true(warns("shared_probes"));

	hook->kind = LAWS_HOOK_FTRACE;
	judge();
	assert_false(warns("shared_probes"));

	hook->kind = LAWS_HOOK_KRETPROBE;
	for_each(cpu, end.cpus, end.nr_cpus)
		cpu->counts.counter[LAWS_C_TCP_TX_CALLS] = 5000;
	judge();
	assert_false(warns("shared_probes"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_busy_server_is_worth_a_trial, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_gigabit_host_on_three_links, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_full_link_gains_only_cpus, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_heavy_application_gains_little, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_host_with_room_is_told_so, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_nic_rate_caps_throughput_at_that_rate, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(an_unknown_speed_gives_a_bound, set_up, tear_down),
		cmocka_unit_test_setup_teardown(the_fullest_link_with_a_tenth_of_the_bytes_limits,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(local_work_is_not_offloaded, set_up, tear_down),
		cmocka_unit_test_setup_teardown(traffic_between_containers_is_local_too, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_router_takes_its_bytes_from_the_links, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(headers_are_not_mistaken_for_other_traffic, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(self_cost_and_steal_are_taken_out, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(smt_gives_a_range, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_new_epoch_or_a_reset_link_is_unknown, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_trickle_is_not_judged, set_up, tear_down),
		cmocka_unit_test_setup_teardown(no_application_and_no_speed_is_unbounded, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(
			rdma_bytes_come_from_the_kernel_or_the_port_never_both, set_up, tear_down),
		cmocka_unit_test_setup_teardown(a_poller_that_moves_between_cpus_is_found, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(a_chosen_cpu_that_was_read_late_is_one_cpu, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(user_verbs_poll_unless_they_wait_for_events, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(kretprobes_on_many_cpus_are_said_to_cost_more,
						set_up, tear_down),
		cmocka_unit_test_setup_teardown(ipoib_is_not_rdma, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
