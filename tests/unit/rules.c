// SPDX-License-Identifier: GPL-2.0-only
/* Tests which hosts the rules for TLS, a DPU and sendfile apply to, and what they credit. */
#include "sender.h"

#include "offloads/workload.h"

#define ABSENT "off [fixed]"

/* Shares of the traffic, for a host whose sockets all use TLS. */
#define TLS(tx, rx, v13) \
	((struct peers){ .tls = 1, .ktls_tx = (tx), .ktls_rx = (rx), .ktls_13 = (v13) })

static struct prediction judge_with(const char *name, struct peers peers)
{
	struct workload w;

	judge(name);
	workload_begin(&w, &evaluation.report->predicted);
	w.measured.peers = peers;
	return workload_predict_rule(&w, catalogue_find(name), PREDICTION_RULE);
}

static enum applicability applicability_with(const char *name, struct peers peers)
{
	return judge_with(name, peers).effect.applicability;
}

static void set_tls_features(const char *tx, const char *rx)
{
	set("eth0", "tls-hw-tx-offload", tx);
	set("eth0", "tls-hw-rx-offload", rx);
}

/* The application's CPU is all in a TLS library. */
static void use_tls_library(void)
{
	sample(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, 0);
	sample(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_UNKNOWN, 1000);
}

/* The CPU that copied runs the kernel's ciphers instead. */
static void use_ciphers(enum work_unit unit)
{
	sample(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, 0);
	sample(LAWS_STATE_TCP_SEND, PART_CRYPTO, unit, 1000);
}

static void an_unknown_tls_version_is_a_candidate_with_conditions(void **state)
{
	struct prediction tls;

	set_tls_features(ABSENT, ABSENT);
	use_tls_library();
	tls = judge_with("tls", PEERS_UNKNOWN);
	assert_near(tls.cpus_freed, 0.9);
	assert_int_equal(tls.effect.requirement, REQUIRES_PURCHASE);
	assert_string_equal(tls.effect.needs, "kTLS; TLS 1.2");
	/* A socket without kTLS does not reveal its version. */
	assert_string_equal(judge_with("tls", TLS(0, 0, 0)).effect.needs, "kTLS; TLS 1.2");
}

static void handshakes_are_not_offloaded(void **state)
{
	set_tls_features(ABSENT, ABSENT);
	use_tls_library();
	end.cpus[1].counts.counter[LAWS_C_TCP_ACCEPTS] = PAYLOAD / 5000;
	assert_true(judge("tls")->benefit.high < 0.02);
}

static void a_library_beside_ktls_does_only_handshakes(void **state)
{
	set_tls_features(ABSENT, ABSENT);
	use_tls_library();
	use_ciphers(PER_SEND);
	assert_near(judge_with("tls", TLS(1, 0, 0)).cpus_freed, 0.75);
	assert_string_equal(judge_with("tls", TLS(1, 0, 0)).effect.needs, "");
	assert_near(judge_with("tls", PEERS_UNKNOWN).cpus_freed, 0.75);
	assert_string_equal(judge_with("tls", PEERS_UNKNOWN).effect.needs, "TLS 1.2");
}

static void tls_13_gains_nothing(void **state)
{
	set_tls_features(ABSENT, ABSENT);
	use_ciphers(PER_SEND);
	assert_near(judge_with("tls", TLS(1, 1, 0.6)).cpus_freed, 0.4 * 0.75);
	assert_int_equal(applicability_with("tls", TLS(1, 1, 1)), NOT_APPLICABLE);
	set("", "kernel", "7.3.8+deb13-amd64");
	assert_int_equal(applicability_with("tls", TLS(1, 1, 1)), NOT_APPLICABLE);
}

static void tls_13_is_unknown_on_a_newer_kernel(void **state)
{
	set_tls_features(ABSENT, ABSENT);
	use_ciphers(PER_SEND);
	set("", "kernel", "7.10.0");
	assert_int_equal(applicability_with("tls", TLS(1, 1, 1)), APPLICABILITY_UNKNOWN);
}

static void receive_offload_that_is_off_is_a_setting(void **state)
{
	struct prediction tls;

	set_tls_features("on", "off");
	use_ciphers(PER_RECEIVE);
	tls = judge_with("tls", TLS(1, 1, 0));
	assert_near(tls.cpus_freed, 0.75);
	assert_int_equal(tls.effect.requirement, REQUIRES_SETTING);
	assert_string_equal(tls.effect.command, "ethtool -K eth0 tls-hw-rx-offload on");
}

static void a_nic_that_only_sends_leaves_receiving_to_a_purchase(void **state)
{
	struct prediction tls;

	set_tls_features("on", ABSENT);
	use_tls_library();
	tls = judge_with("tls", TLS(0, 0, 0));
	assert_int_equal(tls.effect.requirement, REQUIRES_APPLICATION);
	assert_string_equal(tls.effect.command, "");

	/* Now a quarter of the payload is sent, and that is not the new card's gain. */
	end.links->flow.rx_bytes += 3 * PAYLOAD;
	end.cpus[1].counts.counter[LAWS_C_TCP_RX_BYTES] = 3 * PAYLOAD;
	tls = judge_with("tls", TLS(0, 0, 0));
	assert_int_equal(tls.effect.requirement, REQUIRES_PURCHASE);
	assert_near(tls.cpus_freed, 0.9 * 0.75);
}

static void tls_that_samples_do_not_show_is_unknown(void **state)
{
	struct peers offloaded = TLS(1, 0, 0);

	set_tls_features("on", "off");
	assert_int_equal(applicability_with("tls", TLS(0, 0, 0)), APPLICABILITY_UNKNOWN);
	assert_int_equal(applicability_with("tls", (struct peers){}), NOT_APPLICABLE);
	offloaded.ktls_hw_tx = 1;
	assert_int_equal(applicability_with("tls", offloaded), ALREADY_IN_USE);
}

static void other_ciphers_are_not_tls(void **state)
{
	set_tls_features(ABSENT, ABSENT);
	use_ciphers(PER_PACKET_OUT);
	assert_int_equal(judge("tls")->effect.applicability, NOT_APPLICABLE);
	assert_near(judge("dpu")->cpus_freed, 1);
	use_tls_library();
	assert_int_equal(applicability_with("tls", (struct peers){ .protocol = "SSH" }),
			 NOT_APPLICABLE);
}

static void a_dpu_does_not_run_the_host_s_sockets(void **state)
{
	use_tls_library();
	use_ciphers(PER_SEND);
	assert_near(judge("dpu")->benefit.high, 0);
}

/* Both CPUs of network overhead go to @state instead, and no socket has any traffic. */
static void move_overhead_to(enum laws_state state)
{
	end.states[state].class = LAWS_CLASS_OVERHEAD;
	for (size_t cpu = 1; cpu <= 2; cpu++) {
		end.cpus[cpu].counts = (struct counts){};
		end.cpus[cpu].counts.state[state].all = NS_PER_S;
	}
	end.nr_samples = 1;
	sample(state, PART_DRIVER, PER_FRAME_OUT, 2000);
	end.stack = (struct stack_counts){ .packets_in = FRAMES };
}

static void a_dpu_takes_forwarding_but_not_udp_sockets(void **state)
{
	move_overhead_to(LAWS_STATE_NET_RX);
	assert_int_equal(judge("dpu")->effect.applicability, APPLICABILITY_UNKNOWN);
	end.stack.delivered = FRAMES;
	assert_near(judge("dpu")->cpus_freed, 0);
	end.stack.delivered = FRAMES / 4;
	end.stack.forwarded = FRAMES - FRAMES / 4;
	assert_near(judge("dpu")->cpus_freed, 2 * 0.75 * 0.8);
	/* IP sees none of a bridge's packets. */
	end.stack = (struct stack_counts){};
	assert_near(judge("dpu")->cpus_freed, 2 * 0.8);
}

static void a_dpu_takes_virtio_unless_it_is_too_slow(void **state)
{
	move_overhead_to(LAWS_STATE_NET_VIRT);
	assert_near(judge("dpu")->cpus_freed, 2 * 0.8);
	assert_true(judge("dpu")->benefit.low > 0.3);
	what_if.nic_rate = 8.0 * 1514 * FRAMES;
	assert_near(judge("dpu")->likely.benefit, 3 / 4.0 - 1);
}

/* The CPU that was in the driver is in @state instead. */
static void replace_driver_with(enum laws_state state, const char *name, enum work_part part)
{
	end.states[state].class = LAWS_CLASS_OVERHEAD;
	snprintf(end.states[state].name, sizeof(end.states[state].name), "%s", name);
	end.cpus[2].counts = (struct counts){};
	end.cpus[2].counts.state[state].all = NS_PER_S;
	sample(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, 0);
	sample(state, part, PER_UNKNOWN, 1000);
}

static double share_that_rdma_moves(void)
{
	judge("rdma");
	return predictions_find(&evaluation.report->predicted, PREDICTION_RDMA)->ratios.share;
}

static void xdp_is_not_credited_to_rdma_or_a_tcp_engine(void **state)
{
	replace_driver_with(LAWS_STATE_NET_RX, "net_rx", PART_FILTERING);
	assert_near(judge("toe")->cpus_freed, 1);
	assert_near(share_that_rdma_moves(), 1);
	end.cpus[2].counts.counter[LAWS_C_NOT_TCP_NS] = NS_PER_S / 4 * 3;
	assert_near(judge("toe")->cpus_freed, 0.25);
	assert_near(share_that_rdma_moves(), 1.25 / 2);
}

static void tunnel_encryption_is_not_credited_to_tls_or_rdma(void **state)
{
	set_tls_features(ABSENT, ABSENT);
	judge("tls");
	assert_true(isnan(measured_tunnel_share(&evaluation.report->measured)));
	replace_driver_with(LAWS_STATE_NET_TUNNEL, "net_tunnel", PART_CRYPTO);
	/* A few handshakes, such as those of a monitoring agent, do not make this a TLS server. */
	sample(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_UNKNOWN, 10);
	assert_int_equal(judge("tls")->effect.applicability, NOT_APPLICABLE);
	assert_near(measured_tunnel_share(&evaluation.report->measured), 0.5);
	assert_non_null(strstr(printed, "is tunnel encryption"));
	assert_near(judge("toe")->cpus_freed, 0);
	assert_near(share_that_rdma_moves(), 0.5);
}

static void sendfile_is_not_for_databases_or_tls(void **state)
{
	read_files();
	assert_int_equal(applicability_with("sendfile", PEERS_UNKNOWN), APPLICABLE);
	assert_int_equal(applicability_with("sendfile", (struct peers){ .protocol = "Kafka" }),
			 APPLICABLE);
	assert_int_equal(applicability_with("sendfile", (struct peers){ .protocol = "MySQL" }),
			 NOT_APPLICABLE);
	assert_int_equal(applicability_with("sendfile", TLS(0, 0, 0)), NOT_APPLICABLE);
	assert_int_equal(applicability_with("sendfile", TLS(1, 0, 0)), APPLICABLE);
}

static void small_replies_are_files_only_on_a_web_server(void **state)
{
	read_files();
	end.cpus[1].counts.tx_sizes[16] = 0;
	end.cpus[1].counts.tx_sizes[10] = PACKETS;
	assert_int_equal(applicability_with("sendfile", PEERS_UNKNOWN), NOT_APPLICABLE);
	assert_int_equal(applicability_with("sendfile", (struct peers){ .protocol = "HTTP" }),
			 APPLICABLE);
}

static void reads_that_the_sends_do_not_explain_are_unknown(void **state)
{
	read_files();
	sample(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, 40);
	sample(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, 1960);
	assert_int_equal(judge("sendfile")->effect.applicability, APPLICABILITY_UNKNOWN);

	/* The reads now match the sends, but the application does much else. */
	sample(LAWS_STATE_APP, PART_FILE_COPY, PER_UNKNOWN, 40);
	sample(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, 960);
	assert_int_equal(judge("sendfile")->effect.applicability, APPLICABILITY_UNKNOWN);
	sample(LAWS_STATE_APP, PART_FILE_COPY, PER_UNKNOWN, 100);
	sample(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, 900);
	assert_int_equal(judge("sendfile")->effect.applicability, APPLICABLE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(an_unknown_tls_version_is_a_candidate_with_conditions),
		TEST(handshakes_are_not_offloaded),
		TEST(a_library_beside_ktls_does_only_handshakes),
		TEST(tls_13_gains_nothing),
		TEST(tls_13_is_unknown_on_a_newer_kernel),
		TEST(receive_offload_that_is_off_is_a_setting),
		TEST(a_nic_that_only_sends_leaves_receiving_to_a_purchase),
		TEST(tls_that_samples_do_not_show_is_unknown),
		TEST(other_ciphers_are_not_tls),
		TEST(a_dpu_does_not_run_the_host_s_sockets),
		TEST(a_dpu_takes_forwarding_but_not_udp_sockets),
		TEST(a_dpu_takes_virtio_unless_it_is_too_slow),
		TEST(xdp_is_not_credited_to_rdma_or_a_tcp_engine),
		TEST(tunnel_encryption_is_not_credited_to_tls_or_rdma),
		TEST(sendfile_is_not_for_databases_or_tls),
		TEST(small_replies_are_files_only_on_a_web_server),
		TEST(reads_that_the_sends_do_not_explain_are_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
