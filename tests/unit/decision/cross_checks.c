// SPDX-License-Identifier: GPL-2.0-only
/* Hosts on which two measurements disagree, and healthy hosts that only look so. */
#include "host.h"

#include "advice/fleet.h"

/* Plain HTTP, for which no card pays. */
static const struct host http = {
	16,	      .app = 10,    .copy = 2,	    .protocol = 1.5, .driver = 0.5,
	.bytes = 1e9, .calls = 6e4, .speed = 100e9, .tso = "on"
};

static bool warns(const char *code)
{
	return has_warning(&evaluation.host.advice.warnings, code);
}

/* The host's load lasts this long, so that a late counter matters less. */
static void lengthen(uint64_t seconds)
{
	end.time_ns = end.links_time_ns = end.watched_ns = seconds * NS_PER_S;
	for_each(cpu, end.cpus, end.nr_cpus) {
		struct counts second = cpu->counts;

		cpu->watched_ns = end.time_ns;
		for (uint64_t i = 1; i < seconds; i++)
			counts_add(&cpu->counts, &second);
	}
	for (uint64_t *count = &end.links->flow.rx_bytes, i = 0; i < 4; i++)
		count[i] *= seconds;
	for (uint64_t *count = (uint64_t *)&end.stack; count < (uint64_t *)(&end.stack + 1);
	     count++)
		*count *= seconds;
}

static void build_for(const struct host *h, uint64_t seconds)
{
	evaluation_free(&evaluation);
	build(h);
	lengthen(seconds);
}

/* Adds traffic that no socket moved, in bytes per second. */
static void carry(double rx, double tx, double frame_bytes)
{
	double seconds = (double)end.time_ns / NS_PER_S;

	flow_add(&end.links->flow, (struct flow){ llround(rx * seconds), llround(tx * seconds),
						  llround(rx * seconds / frame_bytes),
						  llround(tx * seconds / frame_bytes) });
}

static void scale_link(double factor)
{
	for (uint64_t *count = &end.links->flow.rx_bytes, i = 0; i < 4; i++)
		count[i] = llround((double)count[i] * factor);
}

static void assert_withheld(const char *code, const char *next_step)
{
	assert_int_equal(decide_again(), PURCHASE_UNKNOWN);
	assert_string_equal(obstacle_name(decision->obstacle), "disagreement");
	assert_null(decision->card);
	assert_true(warns(code) && says(next_step));
}

static void assert_agreement(void)
{
	decide_again();
	assert_false(warns("bytes_disagree") || warns("time_disagrees"));
}

static void traffic_that_bypasses_sockets_leaves_no_decision(void **state)
{
	struct host poller = { 4, .app = 3.5, .speed = 100e9, .tso = "on" };

	build_for(&http, 10);
	assert_int_equal(decide_again(), PURCHASE_NO);
	carry(0, 2e9, 1500);
	assert_withheld("bytes_disagree", "--xdp");

	/* A forwarder on DPDK: as much out as in, in frames that are all header. */
	build_for(&poller, 10);
	carry(1e8, 1e8, 64);
	assert_withheld("bytes_disagree", "--xdp");
}

static void a_decision_stands_if_it_does_not_depend_on_the_disagreement(void **state)
{
	build_for(&https, 10);
	carry(0, 1e9, 1500);
	assert_int_equal(decide_again(), PURCHASE_TRIAL);
	assert_true(warns("bytes_disagree"));

	/* At this price no card would pay, even if it took over all of the unseen work. */
	build_for(&http, 10);
	carry(0, 1e9, 1500);
	assert_withheld("bytes_disagree", "--xdp");
	what_if.server_cost = what_if.card_price = 1000;
	assert_int_equal(decide_again(), PURCHASE_NO);
	assert_true(warns("bytes_disagree"));
}

static void traffic_on_an_unseen_link_is_not_called_local(void **state)
{
	build_for(&https, 10);
	scale_link(0.001);
	assert_withheld("bytes_disagree", "--link");
	start.nr_links = end.nr_links = 0;
	assert_withheld("bytes_disagree", "--link");
	build_for(&https, 1);
	scale_link(0);
	assert_withheld("bytes_disagree", "measure for longer");

	/* A tenth of the TLS card's gain does not pay, and all of it does. */
	build_for(&https, 10);
	scale_link(0.1);
	assert_withheld("bytes_disagree", "--link");
	snapshot_choose_link(&end, "eth0");
	assert_agreement();
}

static void late_counters_are_no_disagreement(void **state)
{
	for (uint64_t seconds = 3; seconds < 100; seconds *= 2) {
		for (int late = -2; late <= 2; late++) {
			build_for(&http, seconds);
			scale_link(1 + late / (double)seconds);
			assert_agreement();
		}
	}
}

static void headers_retransmissions_and_forwarding_are_no_disagreement(void **state)
{
	struct host small = http;

	/* Requests of ten bytes and their ACKs, inside VXLAN over IPv6. */
	small.bytes = 10 * small.calls;
	build_for(&small, 60);
	carry(90 * small.calls, 90 * small.calls, INFINITY);
	assert_agreement();

	build_for(&http, 60);
	carry(0, 0.2e9, 1500);
	assert_agreement();

	build_for(&http, 60);
	carry(3e9, 3e9, 1500);
	assert_withheld("bytes_disagree", "--xdp");
	end.stack.forwarded = 60 * (3000000000 / 30000);
	assert_agreement();
	/* A bridge is in none of the IP counters. */
	end.stack.forwarded = 0;
	end.cpus->counts.counter[LAWS_C_RX_PACKETS] = 60 * (3000000000 / 30000);
	assert_agreement();
}

/* A host that moves no bytes through sockets, and is busy receiving packets. */
static void build_forwarder(void)
{
	static const struct host forwarder = { 4, .app = 0.2, .speed = 100e9, .tso = "on" };

	build_for(&forwarder, 1);
	end.states[LAWS_STATE_NET_RX].class = LAWS_CLASS_OVERHEAD;
	spend(LAWS_STATE_NET_RX, PART_PROTOCOL, PER_PACKET_IN, 3, &forwarder);
	lengthen(60);
}

/* IPVS with direct return sees little but ACKs. IP counts none as forwarded or as delivered. */
static void build_balancer(uint64_t added_header)
{
	uint64_t packets = 60 * 1000000ULL;

	build_forwarder();
	flow_add(&end.links->flow,
		 (struct flow){ 66 * packets, (66 + added_header) * packets, packets, packets });
	end.cpus->counts.counter[LAWS_C_RX_PACKETS] = end.stack.packets_in = packets;
	end.stack.delivered = end.stack.segments_out = 100;
}

static void a_balancer_that_passes_acks_on_is_no_syn_flood(void **state)
{
	build_balancer(0);
	assert_agreement();
	assert_false(says("SYN flood"));
	assert_true(evaluation.host.measured.bytes_from_links);
}

static void a_forwarder_may_add_a_tunnel_s_headers(void **state)
{
	build_balancer(70);
	assert_agreement();
}

static void choosing_cpus_hides_no_packets_from_the_comparison(void **state)
{
	build_forwarder();
	carry(1e9, 1e9, 1500);
	end.cpus->counts.counter[LAWS_C_RX_PACKETS] = end.links->flow.rx_packets;
	chosen = (struct cpu_list){ .given = true, .has[1] = true };
	assert_agreement();
}

/* The chosen CPU completes the handshakes, and another one serves a request on each connection. */
static void choosing_cpus_does_not_make_connections_look_empty(void **state)
{
	build_for(&http, 10);
	end.cpus[1].counts.counter[LAWS_C_TCP_ACCEPTS] = 10 * llround(http.calls);
	chosen = (struct cpu_list){ .given = true, .has[1] = true };
	decide_again();
	assert_false(evaluation.host.measured.handshakes_only);
}

/* The host's IP counters show none of a pod's packets as delivered. */
static void the_traffic_of_pods_does_not_excuse_other_traffic(void **state)
{
	build_for(&http, 60);
	end.cpus->counts.counter[LAWS_C_RX_PACKETS] = 3 * end.stack.delivered;
	end.stack.forwarded = 2 * end.stack.delivered;
	end.stack.delivered = 100;
	assert_agreement();
	carry(2e9, 0, 1500);
	assert_withheld("bytes_disagree", "--xdp");
}

static void a_trickle_of_rdma_does_not_stop_the_comparison(void **state)
{
	build_for(&http, 60);
	end.has_rdma = start.has_rdma = true;
	end.states[LAWS_STATE_RDMA_POST].class = LAWS_CLASS_OVERHEAD;
	end.cpus->counts.state[LAWS_STATE_RDMA_POST].all = 1000;
	assert_agreement();
	assert_true(evaluation.host.measured.has_rdma);
	carry(0, 2e9, 1500);
	assert_withheld("bytes_disagree", "--xdp");
}

/* Each subscriber reads every one of 10,000 datagrams a second. */
static void build_multicast_receiver(uint64_t subscribers)
{
	static const struct host receiver = { 4, .app = 2, .speed = 100e9, .tso = "on" };
	uint64_t *counter;

	build_for(&receiver, 1);
	start.has_udp = end.has_udp = true;
	end.states[LAWS_STATE_UDP_RECV].class = LAWS_CLASS_OVERHEAD;
	spend(LAWS_STATE_UDP_RECV, PART_COPY, PER_RECEIVE, 1, &receiver);
	counter = end.cpus->counts.counter;
	counter[LAWS_C_RX_PACKETS] = end.stack.packets_in = end.stack.delivered = 10000;
	counter[LAWS_C_UDP_RX_CALLS] = 10000 * subscribers;
	counter[LAWS_C_UDP_RX_BYTES] = 1200 * counter[LAWS_C_UDP_RX_CALLS];
	carry(1242e4, 0, 1242);
	lengthen(60);
}

static void a_multicast_datagram_crosses_the_link_once(void **state)
{
	for (uint64_t subscribers = 1; subscribers < 300; subscribers *= 4) {
		build_multicast_receiver(subscribers);
		assert_agreement();
		assert_false(warns("local_traffic") || warns("bytes_from_links"));
		assert_int_equal(decision->obstacle, OBSTACLE_SMALL_GAIN);
		scale_link(0.001);
		decide_again();
		assert_true(warns("bytes_disagree"));
	}
}

/* The stack splits each merged packet for a socket that does not use UDP_GRO. */
static void datagrams_that_arrive_merged_are_no_copies(void **state)
{
	build_multicast_receiver(1);
	end.cpus->counts.counter[LAWS_C_RX_PACKETS] /= 10;
	end.links->flow.rx_packets /= 10;
	assert_agreement();
	assert_near(measured_remote_bytes(&evaluation.host.measured), 1200e4);
}

static void unexplained_bytes_may_be_dropped_or_be_uncounted_udp(void **state)
{
	build_for(&http, 60);
	carry(2e9, 0, 1500);
	assert_withheld("bytes_disagree", "does not count UDP");
	start.has_udp = end.has_udp = true;
	assert_withheld("bytes_disagree", "nstat");
	assert_false(says("does not count UDP"));
}

/* The module takes this much of the network overhead for application time. */
static void miscount(double cpus)
{
	int64_t ns = llround(cpus * (double)end.time_ns / (double)end.nr_cpus);

	for_each(cpu, end.cpus, end.nr_cpus) {
		cpu->counts.state[LAWS_STATE_TCP_SEND].all -= ns;
		cpu->counts.state[LAWS_STATE_APP].all += ns;
	}
}

/* A card pays for this host, because its NIC cannot segment. */
static const struct host old_nic = { 4,
				     .app = 1,
				     .copy = 0.5,
				     .driver = 2,
				     .bytes = 1e9,
				     .calls = 2e4,
				     .speed = 100e9,
				     .tso = "off [fixed]" };

static void work_that_the_module_misses_leaves_no_decision(void **state)
{
	build_for(&old_nic, 10);
	miscount(0.2);
	assert_agreement();
	miscount(0.8);
	assert_int_equal(decide_again(), PURCHASE_TRIAL);
	assert_true(warns("time_disagrees"));
	miscount(1.3);
	assert_withheld("time_disagrees", "--no-module");
}

static void the_second_opinion_is_what_a_true_ledger_would_give(void **state)
{
	const struct second_opinions *others = &evaluation.host.advice.second_opinions;
	double truth;

	decide(&old_nic);
	truth = decision->card->likely.benefit;
	miscount(2);
	decide_again();
	assert_float_equal(others->of[CHECK_time_disagrees]->decision.card->likely.benefit, truth,
			   1e-3);
	miscount(-2.9);
	decide_again();
	assert_float_equal(others->of[CHECK_time_disagrees]->decision.card->likely.benefit, truth,
			   1e-3);
}

static void sampling_error_is_no_disagreement(void **state)
{
	unsigned short seed[3] = { 15 };

	for (int run = 0; run < 200; run++) {
		build_for(&http, 10);
		for_each(count, end.samples, end.nr_samples)
			count->samples = 0;
		/* Four of the host's fourteen busy CPUs are in network code. */
		for (int i = 0; i < 20 + run * 2; i++)
			end.samples[erand48(seed) < 4.0 / 14 ? 3 : 0].samples++;
		assert_agreement();
	}
}

/* A tier of plain HTTP hosts, of which some also send traffic that bypasses sockets. */
static enum purchase decide_tier(int healthy, int bypassing)
{
	struct fleet fleet = { &what_if };
	enum purchase purchase;

	for (int i = 0; i < healthy + bypassing; i++) {
		build_for(&http, 10);
		carry(0, i < bypassing ? 2e9 : 0, 1500);
		decide_again();
		fleet_add(&fleet, evaluation.report, "web");
	}
	fleet_finish(&fleet);
	purchase = fleet.tiers->decision.purchase;
	assert_int_equal(fleet.tiers->nr_unknown, bypassing);
	assert_int_equal(!!strstr(fleet.tiers->message, "disagree"), bypassing > 0);
	fleet_free(&fleet);
	return purchase;
}

static void a_tier_has_no_decision_only_if_that_depends_on_the_doubtful_hosts(void **state)
{
	assert_int_equal(decide_tier(3, 0), PURCHASE_NO);
	assert_int_equal(decide_tier(19, 1), PURCHASE_NO);
	assert_int_equal(decide_tier(2, 2), PURCHASE_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(traffic_that_bypasses_sockets_leaves_no_decision),
		TEST(a_decision_stands_if_it_does_not_depend_on_the_disagreement),
		TEST(traffic_on_an_unseen_link_is_not_called_local),
		TEST(late_counters_are_no_disagreement),
		TEST(headers_retransmissions_and_forwarding_are_no_disagreement),
		TEST(work_that_the_module_misses_leaves_no_decision),
		TEST(the_second_opinion_is_what_a_true_ledger_would_give),
		TEST(sampling_error_is_no_disagreement),
		TEST(a_tier_has_no_decision_only_if_that_depends_on_the_doubtful_hosts),
		TEST(a_balancer_that_passes_acks_on_is_no_syn_flood),
		TEST(a_forwarder_may_add_a_tunnel_s_headers),
		TEST(choosing_cpus_hides_no_packets_from_the_comparison),
		TEST(choosing_cpus_does_not_make_connections_look_empty),
		TEST(the_traffic_of_pods_does_not_excuse_other_traffic),
		TEST(a_trickle_of_rdma_does_not_stop_the_comparison),
		TEST(a_multicast_datagram_crosses_the_link_once),
		TEST(unexplained_bytes_may_be_dropped_or_be_uncounted_udp),
		TEST(datagrams_that_arrive_merged_are_no_copies),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
