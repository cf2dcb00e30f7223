// SPDX-License-Identifier: GPL-2.0-only
/* Tests which hosts the changes to the host and the application apply to, and what they credit. */
#include "../sender.h"

#include "offloads/workload.h"

static void overhead(enum laws_state state, enum work_part part, enum work_unit unit,
		     enum work_subpart subpart, uint64_t count)
{
	*sample_count_of(&end.samples, &end.nr_samples,
			 (struct work){ state, part, unit, subpart }) = count;
}

/* One CPU still copies. The CPU that was in the driver does this work instead. */
static void replace_driver(enum work_part part, enum work_unit unit, enum work_subpart subpart)
{
	end.nr_samples = 1;
	overhead(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, SUBPART_NONE, 1000);
	overhead(LAWS_STATE_TCP_SEND, part, unit, subpart, 1000);
}

static void use_idle_cpu(enum laws_state state, enum work_part part, enum work_unit unit)
{
	end.states[state].class = LAWS_CLASS_OVERHEAD;
	end.cpus[3].counts.state[LAWS_STATE_IDLE].all = 0;
	end.cpus[3].counts.state[state].all = NS_PER_S;
	overhead(state, part, unit, SUBPART_NONE, 1000);
}

static enum applicability applicability(const char *name)
{
	return judge(name)->effect.applicability;
}

static struct effect effect_with(const char *name, struct peers peers)
{
	struct workload w;

	judge(name);
	workload_begin(&w, &evaluation.report->predicted);
	w.measured.peers = peers;
	return workload_effect(&w, catalogue_find(name), SCENARIO_LIKELY);
}

static void none_is_offered_to_a_host_that_lacks_its_cost(void **state)
{
	static const char *const names[] = {
		"iommu_passthrough", "flow_steering",  "coalescing",
		"notrack",	     "ktls_sendfile",  "batching",
		"udp_gso",	     "tunnel_offload", "ipsec",
		"connection_reuse",
	};

	start.has_udp = end.has_udp = true;
	replace_driver(PART_DRIVER, PER_FRAME_OUT, SUBPART_NONE);
	set("eth0", "rx-usecs", "0");
	set("eth0", "rps_flow_cnt", "0");
	set("eth0", "esp-hw-offload", "off");
	set("eth0", "tx-udp-segmentation", "off");
	set("eth0", "tx-udp_tnl-segmentation", "off");
	for_each(name, names, ARRAY_SIZE(names))
		_assert_true(applicability(*name) == NOT_APPLICABLE, *name, __FILE__, __LINE__);
}

static void what_older_samples_cannot_show_is_unknown(void **state)
{
	assert_int_equal(applicability("iommu_passthrough"), APPLICABILITY_UNKNOWN);
	assert_int_equal(applicability("notrack"), APPLICABILITY_UNKNOWN);
	assert_int_equal(applicability("udp_gso"), APPLICABILITY_UNKNOWN);
	assert_non_null(strstr(printed, "\"weakens_security\": null"));
}

static void passthrough_removes_the_iommu_and_may_shorten_the_handlers(void **state)
{
	replace_driver(PART_DRIVER, PER_FRAME_OUT, SUBPART_IOMMU);
	assert_near(judge("iommu_passthrough")->cpus_freed, 1);
	assert_true(judge("iommu_passthrough")->effect.opt_in);
	assert_null(evaluation.report->advice.decision.free);

	use_idle_cpu(LAWS_STATE_NET_IRQ, PART_DRIVER, PER_INTERRUPT);
	assert_near(judge("iommu_passthrough")->cpus_freed, 1.5);
	assert_true(judge("iommu_passthrough")->cpus_freed_range.high >= 2);
	/* Samples of cycles would have shown the IOMMU in the handlers. */
	end.sampling = SAMPLING_CYCLES;
	assert_near(judge("iommu_passthrough")->cpus_freed, 1);
}

static const struct prediction *dpu_card(void)
{
	const struct predictions *p = &evaluation.host.predicted;

	return must((void *)FIND(x, p->list, p->count, x->card && !strcmp(x->name, "dpu")));
}

static void notrack_and_a_dpu_do_not_both_save_the_tracking(void **state)
{
	replace_driver(PART_FILTERING, PER_PACKET_OUT, SUBPART_CONNTRACK);
	assert_near(judge("notrack")->cpus_freed, 0.75);
	assert_near(dpu_card()->cpus_freed, 0.5);
	what_if.allowed = catalogue_bit(catalogue_find("notrack"));
	judge("notrack");
	assert_near(dpu_card()->cpus_freed, 0.5 * 0.25);
}

static void coalescing_spreads_interrupts_that_are_closer_than_its_delay(void **state)
{
	use_idle_cpu(LAWS_STATE_NET_RX, PART_DRIVER, PER_INTERRUPT);
	end.stack.polls = 80000;
	set("eth0", "sg", "off"); /* so that zero-copy is not the best option */
	assert_int_equal(applicability("coalescing"), NOT_APPLICABLE);
	set("eth0", "rx-usecs", "0");
	assert_near(judge("coalescing")->cpus_freed, 1 - 12.5 / 50);
	assert_string_equal(judge("coalescing")->effect.command, "ethtool -C eth0 rx-usecs 50");
	assert_string_equal(judge("coalescing")->effect.undo, "ethtool -C eth0 rx-usecs 0");
	assert_null(evaluation.report->advice.decision.free);
	assert_non_null(strstr(evaluation.report->advice.verdict, "'laws try coalescing'"));
	end.stack.polls = 10000;
	assert_near(judge("coalescing")->cpus_freed, 0);
	end.stack.polls = 0;
	assert_int_equal(applicability("coalescing"), APPLICABILITY_UNKNOWN);
	set("eth0", "rx-usecs", "adaptive");
	assert_int_equal(applicability("coalescing"), ALREADY_IN_USE);
}

static void steering_is_for_packets_that_arrive_on_another_cpu(void **state)
{
	double one_node;

	replace_driver(PART_PROTOCOL, PER_SEND, SUBPART_LOCKS);
	use_idle_cpu(LAWS_STATE_NET_RX, PART_PROTOCOL, PER_PACKET_IN);
	assert_int_equal(applicability("flow_steering"), APPLICABILITY_UNKNOWN);
	set("eth0", "rps_flow_cnt", "0");
	set("", "numa_nodes", "0");
	one_node = judge("flow_steering")->cpus_freed;
	assert_near(one_node, 0.5 + 0.125);
	assert_null(evaluation.report->advice.decision.free);
	set("", "numa_nodes", "0-1");
	assert_true(judge("flow_steering")->cpus_freed > one_node);
	set("eth0", "rps_flow_cnt", "4096");
	set("", "rps_sock_flow_entries", "32768");
	assert_int_equal(applicability("flow_steering"), ALREADY_IN_USE);
}

static void more_cpus_can_lower_throughput_where_locks_dominate(void **state)
{
	assert_near(judge("more_cpus")->likely.benefit, 1);
	replace_driver(PART_PROTOCOL, PER_SEND, SUBPART_LOCKS);
	assert_near(judge("more_cpus")->likely.benefit, 2 * 3 / 4.0 - 1);
	assert_true(judge("more_cpus")->benefit.low < 0);
}

static void ktls_moves_the_cipher_and_removes_both_copies(void **state)
{
	struct peers peers = PEERS_UNKNOWN;
	struct effect effect;

	read_files();
	assert_int_equal(applicability("ktls_sendfile"), NOT_APPLICABLE);
	sample(LAWS_STATE_APP, PART_FILE_COPY, PER_UNKNOWN, 500);
	sample(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_UNKNOWN, 500);
	sample(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, 500);
	sample(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, 1500);
	effect = effect_with("ktls_sendfile", peers);
	assert_int_equal(effect.applicability, APPLICABLE);
	assert_near(effect.left[PART_TLS_LIBRARY][PER_UNKNOWN], 0);
	assert_near(effect.left[PART_FILE_COPY][PER_UNKNOWN], 0);
	assert_near(effect.left[PART_COPY][PER_SEND], 0);
	assert_near(effect.cipher_ns, 0.5 * NS_PER_S / PAYLOAD);
	peers.tls = peers.ktls_tx = 1;
	assert_int_equal(effect_with("ktls_sendfile", peers).applicability, ALREADY_IN_USE);
}

/* The same bytes go in calls that each fill one frame. */
static void send_small_calls(void)
{
	end.cpus[1].counts.counter[LAWS_C_TCP_TX_CALLS] = FRAMES;
	end.cpus[1].counts.tx_sizes[16] = 0;
	end.cpus[1].counts.tx_sizes[11] = FRAMES;
	end.stack.packets_out = FRAMES;
	set("eth0", "tso", "on");
}

static void batching_saves_the_calls_and_at_most_half_of_the_application(void **state)
{
	send_small_calls();
	replace_driver(PART_PROTOCOL, PER_PACKET_OUT, SUBPART_NONE);
	assert_near(judge("batching")->cpus_freed, 15 / 16.0);
	replace_driver(PART_PROTOCOL, PER_SEND, SUBPART_NONE);
	assert_near(judge("batching")->cpus_freed, 15 / 16.0 + 0.5);
	assert_true(judge("batching")->cpus_freed_range.low < 0.75);
	assert_int_equal(
		effect_with("batching", (struct peers){ .protocol = "HTTP" }).applicability,
		NOT_APPLICABLE);
	end.cpus[1].counts.counter[LAWS_C_TCP_ACCEPTS] = FRAMES / 2;
	assert_int_equal(applicability("batching"), NOT_APPLICABLE);
}

static void requests_that_tcp_counts_as_acks_are_batched_too(void **state)
{
	struct counts *counts = &end.cpus[1].counts;

	send_small_calls();
	counts->counter[LAWS_C_TCP_RX_BYTES] = 50ULL * FRAMES;
	counts->counter[LAWS_C_TCP_RX_CALLS] = counts->rx_sizes[6] = FRAMES;
	end.links->flow.rx_bytes = (66 + 50ULL) * FRAMES;
	end.links->flow.rx_packets = end.stack.packets_in = end.stack.acks_in = FRAMES;
	assert_near(judge("batching")->effect.shape.in.packets, FRAMES / 16.0);
	assert_true(judge("batching")->effect.left[PART_PAGES][PER_BUFFER_IN] < 0.1);
}

static void reuse_saves_the_connections_and_the_handshakes(void **state)
{
	struct effect effect;

	end.cpus[1].counts.counter[LAWS_C_TCP_ACCEPTS] = PAYLOAD / 1000000;
	replace_driver(PART_PROTOCOL, PER_CONNECTION, SUBPART_NONE);
	assert_near(judge("connection_reuse")->cpus_freed, 0.99);
	assert_true(judge("connection_reuse")->cpus_freed_range.high > 1.7);
	sample(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_UNKNOWN, 1000);
	effect = judge("connection_reuse")->effect;
	assert_near(effect.left[PART_TLS_LIBRARY][PER_UNKNOWN], 1 - 0.99 / 2);

	/* What the samples can tell apart does not depend on the bytes per connection. */
	sample(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_CONNECTION, 1000);
	sample(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_BYTE, 1000);
	effect = judge("connection_reuse")->effect;
	assert_near(effect.left[PART_TLS_LIBRARY][PER_CONNECTION], 0.01);
	assert_near(effect.left[PART_TLS_LIBRARY][PER_BYTE], 1);

	/* With short connections, the records' other code takes no longer than their ciphers. */
	end.cpus[1].counts.counter[LAWS_C_TCP_ACCEPTS] = PAYLOAD / 500000;
	sample(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_BYTE, 10);
	effect = judge("connection_reuse")->effect;
	assert_near(effect.left[PART_TLS_LIBRARY][PER_UNKNOWN], 1 - 0.99 * 0.99);
}

static void reuse_also_saves_the_packets_of_slow_start(void **state)
{
	/* Each connection sends one reply, in ten packets. */
	end.cpus[1].counts.counter[LAWS_C_TCP_ACCEPTS] = PACKETS;
	end.stack.packets_out = 10ULL * PACKETS;
	set("eth0", "tso", "on");
	replace_driver(PART_PROTOCOL, PER_CONNECTION, SUBPART_NONE);
	assert_near(judge("connection_reuse")->effect.shape.out.packets, PACKETS);
}

static void ipsec_offload_is_not_for_wireguard_or_ktls(void **state)
{
	set("eth0", "esp-hw-offload", "off");
	replace_driver(PART_CRYPTO, PER_PACKET_OUT, SUBPART_NONE);
	assert_near(judge("ipsec")->cpus_freed, 1);
	assert_string_equal(judge("ipsec")->effect.command, "ethtool -K eth0 esp-hw-offload on");
	set("eth0", "esp-hw-offload", "off [fixed]");
	assert_int_equal(judge("ipsec")->effect.requirement, REQUIRES_PURCHASE);
	replace_driver(PART_CRYPTO, PER_UNKNOWN, SUBPART_NONE);
	assert_int_equal(applicability("ipsec"), NOT_APPLICABLE);
	replace_driver(PART_CRYPTO, PER_SEND, SUBPART_NONE);
	assert_int_equal(applicability("ipsec"), NOT_APPLICABLE);
}

static void receive_instead(void)
{
	struct counts *counts = &end.cpus[1].counts;

	*counts = (struct counts){ .state[LAWS_STATE_TCP_SEND].all = NS_PER_S };
	counts->counter[LAWS_C_TCP_RX_BYTES] = PAYLOAD;
	counts->counter[LAWS_C_TCP_RX_CALLS] = counts->rx_sizes[17] = PAYLOAD / 65536;
	end.links->flow = (struct flow){ PAYLOAD + 66ULL * FRAMES, 66, FRAMES, 1 };
	end.stack = (struct stack_counts){ PAYLOAD / 65536, 1, 1, .delivered = PAYLOAD / 65536 };
	set("eth0", "gro", "on");
}

static void mlx5_keeps_a_completion_for_each_frame(void **state)
{
	receive_instead();
	replace_driver(PART_DRIVER, PER_BUFFER_IN, SUBPART_NONE);
	set("eth0", "rx-gro-hw", "off");
	set("eth0", "driver", "bnxt_en");
	assert_true(judge("hw_gro")->cpus_freed > 0.5);
	assert_true(judge("hw_gro")->effect.risks & RISK_INTERRUPTS);
	set("eth0", "driver", "mlx5_core");
	assert_near(judge("hw_gro")->cpus_freed, 0);
	set("eth0", "rx-gro-hw", "off [requested on]");
	assert_int_equal(applicability("hw_gro"), NOT_APPLICABLE);
}

static void lro_is_only_for_a_host_that_forwards_nothing(void **state)
{
	receive_instead();
	set("eth0", "rx-gro-hw", "off [fixed]");
	set("eth0", "lro", "off");
	assert_string_equal(judge("hw_gro")->effect.command, "ethtool -K eth0 lro on");
	assert_string_equal(judge("hw_gro")->effect.undo, "ethtool -K eth0 lro off");
	end.stack.forwarded = 1;
	assert_int_equal(judge("hw_gro")->effect.requirement, REQUIRES_PURCHASE);
	assert_string_equal(judge("hw_gro")->effect.command, "");
}

static void big_tcp_keeps_to_the_limits_of_the_nic_and_of_sendfile(void **state)
{
	double copied;

	end.stack.packets_out = PAYLOAD / 65536;
	end.cpus[1].counts.tx_sizes[16] = 0;
	end.cpus[1].counts.tx_sizes[20] = PACKETS;
	replace_driver(PART_PROTOCOL, PER_PACKET_OUT, SUBPART_NONE);
	set("eth0", "tso", "on");
	assert_int_equal(applicability("big_tcp"), NOT_APPLICABLE);
	set("eth0", "gso_ipv4_max_size", "65536");
	set("eth0", "tso_max_size", "131072");
	copied = judge("big_tcp")->cpus_freed;
	assert_float_equal(copied, 0.5, 0.001);
	assert_string_equal(judge("big_tcp")->effect.command,
			    "ip link set eth0 gso_ipv4_max_size 131072 gro_ipv4_max_size 185000");
	assert_null(evaluation.report->advice.decision.free);

	overhead(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, SUBPART_NONE, 0);
	overhead(LAWS_STATE_TCP_SEND, PART_PAGES, PER_SEND, SUBPART_NONE, 1000);
	sample(LAWS_STATE_APP, PART_SPLICE, PER_UNKNOWN, 100);
	assert_float_equal(judge("big_tcp")->cpus_freed, 1 / 17.0, 0.001);
}

static void zero_copy_has_the_host_s_own_threshold_and_preconditions(void **state)
{
	struct counts *counts = &end.cpus[1].counts;

	counts->tx_sizes[16] = 0;
	counts->counter[LAWS_C_TCP_TX_CALLS] = counts->tx_sizes[13] = PAYLOAD / 4096;
	assert_near(judge("zerocopy_send")->cpus_freed, 0.9);
	/* A call now costs as much as copying its 4 KiB. */
	replace_driver(PART_PROTOCOL, PER_SEND, SUBPART_NONE);
	assert_int_equal(applicability("zerocopy_send"), NOT_APPLICABLE);

	receive_instead();
	replace_driver(PART_COPY, PER_RECEIVE, SUBPART_NONE);
	set("eth0", "mtu", "1500");
	assert_int_equal(applicability("zerocopy_receive"), NOT_APPLICABLE);
	set("eth0", "mtu", "9000");
	end.links->flow.rx_packets = PAYLOAD / 8192;
	assert_int_equal(judge("zerocopy_receive")->effect.requirement, REQUIRES_PURCHASE);
	set("eth0", "driver", "gve");
	assert_int_equal(judge("zerocopy_receive")->effect.requirement, REQUIRES_APPLICATION);
}

static void undoing_leaves_on_what_was_on(void **state)
{
	set("eth0", "tso", "off");
	assert_string_equal(judge("tso")->effect.undo, "ethtool -K eth0 tso off");
	assert_int_equal(judge("tso")->effect.risks, 0);
	set("eth0", "tx-tcp6-segmentation", "on");
	assert_string_equal(judge("tso")->effect.undo, "ethtool -K eth0 tx-tcp-segmentation off");
	set("eth0", "mtu", "1450");
	set("eth0", "maxmtu", "9000");
	assert_string_equal(judge("jumbo")->effect.undo, "ip link set eth0 mtu 1450");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(none_is_offered_to_a_host_that_lacks_its_cost),
		TEST(what_older_samples_cannot_show_is_unknown),
		TEST(passthrough_removes_the_iommu_and_may_shorten_the_handlers),
		TEST(notrack_and_a_dpu_do_not_both_save_the_tracking),
		TEST(coalescing_spreads_interrupts_that_are_closer_than_its_delay),
		TEST(steering_is_for_packets_that_arrive_on_another_cpu),
		TEST(more_cpus_can_lower_throughput_where_locks_dominate),
		TEST(ktls_moves_the_cipher_and_removes_both_copies),
		TEST(batching_saves_the_calls_and_at_most_half_of_the_application),
		TEST(reuse_saves_the_connections_and_the_handshakes),
		TEST(reuse_also_saves_the_packets_of_slow_start),
		TEST(requests_that_tcp_counts_as_acks_are_batched_too),
		TEST(ipsec_offload_is_not_for_wireguard_or_ktls),
		TEST(mlx5_keeps_a_completion_for_each_frame),
		TEST(lro_is_only_for_a_host_that_forwards_nothing),
		TEST(big_tcp_keeps_to_the_limits_of_the_nic_and_of_sendfile),
		TEST(zero_copy_has_the_host_s_own_threshold_and_preconditions),
		TEST(undoing_leaves_on_what_was_on),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
