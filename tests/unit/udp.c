// SPDX-License-Identifier: GPL-2.0-only
/* Tests that UDP is a transport of its own, and that changes for TCP are not credited with its time. */
#include "sender.h"

#define DATAGRAMS 500000
#define UDP_PAYLOAD (1200ULL * DATAGRAMS)

static const char *const tcp_changes[] = {
	"tso", "gro", "hw_gro", "big_tcp", "sendfile", "zerocopy_send", "zerocopy_receive",
	"tls", "toe", "rdma"
};

/* The idle CPU now sends datagrams, and is in the driver for half of that time. */
static void add_udp(void)
{
	struct counts *counts = &end.cpus[3].counts;

	start.has_udp = end.has_udp = true;
	end.states[LAWS_STATE_UDP_SEND].class = LAWS_CLASS_OVERHEAD;
	counts->state[LAWS_STATE_IDLE].all = 0;
	counts->state[LAWS_STATE_UDP_SEND].all = NS_PER_S;
	counts->counter[LAWS_C_UDP_TX_BYTES] = UDP_PAYLOAD;
	counts->counter[LAWS_C_UDP_TX_CALLS] = DATAGRAMS;
	end.links->flow.tx_bytes += UDP_PAYLOAD + 42ULL * DATAGRAMS;
	end.links->flow.tx_packets += DATAGRAMS;
	end.stack.packets_out += DATAGRAMS;
	sample(LAWS_STATE_UDP_SEND, PART_COPY, PER_SEND, 250);
	sample(LAWS_STATE_UDP_SEND, PART_PROTOCOL, PER_PACKET_OUT, 250);
	sample(LAWS_STATE_UDP_SEND, PART_DRIVER, PER_FRAME_OUT, 500);
}

static void use_only_udp(void)
{
	for (int nr = 1; nr <= 2; nr++)
		end.cpus[nr].counts = (struct counts){ .state[LAWS_STATE_IDLE].all = NS_PER_S };
	end.nr_samples = 1;
	end.links->flow = (struct flow){};
	end.stack = (struct stack_counts){};
	add_udp();
}

static void turn_offloads_off(void)
{
	set("eth0", "tso", "off");
	set("eth0", "gro", "off");
	set("eth0", "rx-gro-hw", "off");
	set("eth0", "mtu", "1500");
}

static void udp_has_its_own_bytes_and_time(void **state)
{
	const struct measurements *m;

	add_udp();
	judge("tso");
	m = &evaluation.report->measured;
	assert_near(m->bytes, PAYLOAD + UDP_PAYLOAD);
	assert_near(m->gamma, 1 / 3.0);
	assert_near(m->udp.o_ns, NS_PER_S);
	assert_near(m->tcp.o_ns, 2 * NS_PER_S);
	assert_near(m->udp.messages, DATAGRAMS);
	assert_near(measured_calls(m), PACKETS);
	assert_false(m->bytes_from_links);
}

static void udp_is_unknown_if_the_module_did_not_count_it(void **state)
{
	judge("tso");
	assert_true(isnan(evaluation.report->measured.udp.bytes));
	assert_non_null(strstr(printed, "\"udp_tx\": null"));
	assert_null(strstr(printed, "\"udp_tx\": 0"));
}

static void udp_beside_tcp_does_not_change_what_tcp_saves(void **state)
{
	static const char *const names[] = { "tso", "jumbo", "toe", "rdma", "zerocopy_send" };
	double alone[ARRAY_SIZE(names)];

	turn_offloads_off();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		alone[i] = judge(names[i])->cpus_freed;
	add_udp();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		assert_true(alone[i] > 0.5);
		assert_near(judge(names[i])->cpus_freed, alone[i]);
	}
}

static void udp_segmentation_is_first_the_application_s_and_then_the_nic_s(void **state)
{
	const struct prediction *gso;

	use_only_udp();
	set("eth0", "tx-udp-segmentation", "off");
	gso = judge("udp_gso");
	assert_near(gso->cpus_freed, 0.25 * (15 / 16.0 - 0.25));
	assert_int_equal(gso->effect.requirement, REQUIRES_APPLICATION);
	assert_true(gso->effect.opt_in);

	end.cpus[3].counts.counter[LAWS_C_UDP_TX_CALLS] = end.stack.packets_out = DATAGRAMS / 20;
	gso = judge("udp_gso");
	assert_true(gso->cpus_freed > 0.45);
	assert_string_equal(gso->effect.command, "ethtool -K eth0 tx-udp-segmentation on");
	assert_false(gso->effect.opt_in);
	set("eth0", "tx-udp-segmentation", "on");
	assert_int_equal(judge("udp_gso")->effect.applicability, ALREADY_IN_USE);
}

static void send_in_batches_of(uint64_t datagrams)
{
	end.cpus[3].counts.counter[LAWS_C_UDP_TX_CALLS] = DATAGRAMS / datagrams;
	end.stack.packets_out -= DATAGRAMS - DATAGRAMS / datagrams;
}

static void batches_are_recognised_if_the_link_counts_each_as_one_packet(void **state)
{
	use_only_udp();
	send_in_batches_of(10);
	end.links->flow.tx_packets = DATAGRAMS / 10;
	set("eth0", "tx-udp-segmentation", "on");
	assert_int_equal(judge("udp_gso")->effect.applicability, ALREADY_IN_USE);
}

static void batches_are_recognised_on_a_link_with_jumbo_frames(void **state)
{
	use_only_udp();
	send_in_batches_of(10);
	set("eth0", "mtu", "9001");
	set("eth0", "tx-udp-segmentation", "on");
	assert_int_equal(judge("udp_gso")->effect.applicability, ALREADY_IN_USE);
}

/* Datagrams of 6000 bytes take one frame each, beside TCP's far more numerous frames. */
static void jumbo_datagrams_are_no_batches(void **state)
{
	add_udp();
	send_in_batches_of(5);
	end.links->flow.tx_packets = FRAMES + DATAGRAMS / 5;
	set("eth0", "mtu", "9001");
	set("eth0", "tx-udp-segmentation", "on");
	assert_int_equal(judge("udp_gso")->effect.requirement, REQUIRES_APPLICATION);
}

/* A qdisc that paces holds the batches back, so the transmit softirq splits them. */
static void splitting_paced_batches_says_nothing_about_tso(void **state)
{
	const struct warnings *warnings = &evaluation.host.advice.warnings;

	add_udp();
	set("eth0", "tso", "on");
	set("eth0", "tx-udp-segmentation", "off [fixed]");
	end.states[LAWS_STATE_NET_TX].class = LAWS_CLASS_OVERHEAD;
	end.cpus[0].counts.state[LAWS_STATE_APP].all -= NS_PER_S / 5;
	end.cpus[0].counts.state[LAWS_STATE_NET_TX].all = NS_PER_S / 5;
	sample(LAWS_STATE_NET_TX, PART_SEGMENTATION, PER_FRAME_OUT, 200);
	judge("tso");
	assert_true(has_warning(warnings, "features_disagree"));
	send_in_batches_of(10);
	assert_int_equal(judge("tso")->effect.applicability, ALREADY_IN_USE);
	assert_false(has_warning(warnings, "features_disagree"));
}

/* Returns the CPUs that UDP segmentation frees, when a tenth of a CPU receives this many datagrams. */
static double freed_with_replies(uint64_t datagrams)
{
	struct counts *counts = &end.cpus[2].counts;

	counts->state[LAWS_STATE_IDLE].all = NS_PER_S - NS_PER_S / 10;
	counts->state[LAWS_STATE_UDP_RECV].all = NS_PER_S / 10;
	counts->counter[LAWS_C_UDP_RX_BYTES] = 50 * datagrams;
	counts->counter[LAWS_C_UDP_RX_CALLS] = datagrams;
	end.links->flow.rx_bytes = (50 + 42) * datagrams;
	end.links->flow.rx_packets = end.stack.packets_in = datagrams;
	return judge("udp_gso")->cpus_freed;
}

static void udp_segmentation_brings_fewer_acks_but_as_many_requests(void **state)
{
	double sending = 0.25 * (15 / 16.0 - 0.25);

	use_only_udp();
	set("eth0", "tx-udp-segmentation", "off");
	end.states[LAWS_STATE_UDP_RECV].class = LAWS_CLASS_OVERHEAD;
	sample(LAWS_STATE_UDP_RECV, PART_PROTOCOL, PER_RECEIVE, 100);
	assert_near(freed_with_replies(DATAGRAMS), sending);
	/* Seven of eight ACKs go, with the kernel's time and as much of the application's. */
	assert_near(freed_with_replies(DATAGRAMS / 2), sending + 2 * 0.1 * 7 / 8);
}

static void a_quic_server_is_offered_nothing_for_tcp(void **state)
{
	use_only_udp();
	turn_offloads_off();
	sample(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_UNKNOWN, 1000);
	for_each(name, tcp_changes, ARRAY_SIZE(tcp_changes))
		assert_int_equal(judge(*name)->effect.applicability, NOT_APPLICABLE);
	assert_near(judge("jumbo")->cpus_freed, 0);
	assert_near(judge("jumbo")->effect.link_gain, 0);
	assert_null(strstr(printed, "Expect a gain near"));
	assert_non_null(strstr(printed, "UDP_SEGMENT"));
}

static void softirq_time_is_udps_if_there_is_no_tcp(void **state)
{
	use_only_udp();
	end.states[LAWS_STATE_NET_RX].class = LAWS_CLASS_OVERHEAD;
	end.cpus[1].counts = (struct counts){ .state[LAWS_STATE_NET_RX].all = NS_PER_S };
	judge("tso");
	assert_near(measured_udp_share(&evaluation.report->measured), 1);
}

static void checksum_offload_helps_udp(void **state)
{
	use_only_udp();
	set("eth0", "tx-checksum-ipv4", "off");
	sample(LAWS_STATE_UDP_SEND, PART_COPY, PER_SEND, 0);
	sample(LAWS_STATE_UDP_SEND, PART_CHECKSUM, PER_SEND, 250);
	assert_near(judge("checksum")->cpus_freed, 0.25);
}

static void no_nic_is_offered_for_the_checksums_of_fragments(void **state)
{
	use_only_udp();
	set("eth0", "tx-checksum-ipv4", "on");
	set("eth0", "rx-checksum", "on");
	sample(LAWS_STATE_UDP_SEND, PART_COPY, PER_SEND, 0);
	sample(LAWS_STATE_UDP_SEND, PART_CHECKSUM, PER_SEND, 250);
	assert_near(judge("checksum")->cpus_freed, 0.25);
	end.cpus[3].counts.counter[LAWS_C_UDP_TX_CALLS] = end.stack.fragmented = DATAGRAMS / 5;
	end.stack.fragments_out = DATAGRAMS;
	assert_int_equal(judge("checksum")->effect.applicability, ALREADY_IN_USE);
}

/* Each datagram now takes five frames, and would take one. */
static void jumbo_frames_help_fragmented_datagrams(void **state)
{
	use_only_udp();
	turn_offloads_off();
	end.cpus[3].counts.counter[LAWS_C_UDP_TX_CALLS] = end.stack.fragmented = DATAGRAMS / 5;
	end.stack.fragments_out = DATAGRAMS;
	set("eth0", "maxmtu", "9000");
	assert_near(judge("jumbo")->cpus_freed, 0.75 * 4 / 5);
	assert_near(judge("jumbo")->cpus_freed_range.low, 0);
	assert_non_null(strstr(printed, "Expect a gain near the low estimate"));
	assert_non_null(
		strstr(evaluation.report->advice.decision.about_option, "may also gain nothing"));
}

static void a_gain_above_the_ideal_nic_s_is_explained(void **state)
{
	use_only_udp();
	set("eth0", "tx-udp-segmentation", "on");
	judge("udp_gso");
	assert_null(strstr(printed, "than an ideal NIC"));
	sample(LAWS_STATE_APP, PART_SYSCALL, PER_UNKNOWN, 1000);
	judge("udp_gso");
	assert_non_null(strstr(printed, "than an ideal NIC"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(udp_has_its_own_bytes_and_time),
		TEST(udp_is_unknown_if_the_module_did_not_count_it),
		TEST(udp_beside_tcp_does_not_change_what_tcp_saves),
		TEST(udp_segmentation_is_first_the_application_s_and_then_the_nic_s),
		TEST(udp_segmentation_brings_fewer_acks_but_as_many_requests),
		TEST(a_quic_server_is_offered_nothing_for_tcp),
		TEST(softirq_time_is_udps_if_there_is_no_tcp),
		TEST(checksum_offload_helps_udp),
		TEST(no_nic_is_offered_for_the_checksums_of_fragments),
		TEST(jumbo_frames_help_fragmented_datagrams),
		TEST(a_gain_above_the_ideal_nic_s_is_explained),
		TEST(batches_are_recognised_if_the_link_counts_each_as_one_packet),
		TEST(batches_are_recognised_on_a_link_with_jumbo_frames),
		TEST(jumbo_datagrams_are_no_batches),
		TEST(splitting_paced_batches_says_nothing_about_tso),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
