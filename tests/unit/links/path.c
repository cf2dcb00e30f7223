// SPDX-License-Identifier: GPL-2.0-only
/* Tests which devices' features and limits the rules are given, and which the commands name. */
#include "../sender.h"

#include "snapshot/snapshot_sum.h"

#define BOND 2 /* the sender's own link, eth0, becomes the bond in some tests */

/* Adds a device that carried @share of the link's traffic, and returns its id. */
static unsigned int add(struct link_sample device, double share)
{
	struct flow all = end.links->flow;

	start.links->id = end.links->id = end.links->index;
	device.id = device.index = 10 + end.nr_links;
	device.counted = true;
	device.virtual = device.kind;
	device.spare = device.kind || device.parent;
	*PUSH(start.links, start.nr_links) = device;
	device.flow = (struct flow){ (uint64_t)(share * (double)all.rx_bytes),
				     (uint64_t)(share * (double)all.tx_bytes),
				     (uint64_t)(share * (double)all.rx_packets),
				     (uint64_t)(share * (double)all.tx_packets) };
	*PUSH(end.links, end.nr_links) = device;
	return device.id;
}

static void make_bond(double first_share, double bond_share)
{
	strcpy(end.links->name, "bond0");
	end.links->kind = NETDEV_BOND;
	add((struct link_sample){ "p0", .parent = BOND, .master = BOND, .bond_share = bond_share },
	    first_share);
	add((struct link_sample){ "p1", .parent = BOND, .master = BOND, .bond_share = bond_share },
	    1 - first_share);
	set("bond0", "tso", "on");
	set("bond0", "rx-checksum", "off [fixed]");
}

static void set_ports(const char *name, const char *value)
{
	set("p0", name, value);
	set("p1", name, value);
}

static const char *command(const char *name)
{
	return judge(name)->effect.command;
}

static bool warns(const char *code)
{
	return has_warning(&evaluation.report->advice.warnings, code);
}

static void expect_purchase(const char *name, const char *reason)
{
	const struct effect *effect = &judge(name)->effect;

	assert_int_equal(effect->applicability, APPLICABLE);
	assert_int_equal(effect->requirement, REQUIRES_PURCHASE);
	assert_non_null(strstr(effect->reason, reason));
}

static void expect_in_place(const char *name)
{
	assert_int_equal(judge(name)->effect.applicability, ALREADY_IN_USE);
}

static void a_bonds_ports_decide_and_the_standby_is_named_too(void **state)
{
	make_bond(1, 0);
	set_ports("tso", "off");
	set_ports("rx-checksum", "on");
	set_ports("tx-checksum-ip-generic", "on");
	assert_string_equal(command("tso"), "ethtool -K p0 tso on; ethtool -K p1 tso on");
	assert_near(judge("tso")->cpus_freed, 1 - LEFT_BY_TSO);
	expect_in_place("checksum");
}

static void an_idle_standby_does_not_decide(void **state)
{
	make_bond(1, 0);
	set("p0", "tso", "on");
	set("p1", "tso", "off");
	expect_in_place("tso");
}

static void only_the_port_without_tso_has_frames_to_save(void **state)
{
	make_bond(0.75, 0.5);
	set("p0", "tso", "on");
	set("p1", "tso", "off");
	assert_string_equal(command("tso"), "ethtool -K p1 tso on");
	assert_near(judge("tso")->cpus_freed,
		    1 - driver_left(0.75 * PACKETS + 0.25 * FRAMES, PACKETS, 32768));
}

static void the_fullest_port_limits_a_hashed_bond(void **state)
{
	const struct measurements *m = &evaluation.host.measured;

	make_bond(1, 0.5);
	what_if.link_speed = 2 * 8.0 * (double)end.links->flow.tx_bytes;
	judge("tso");
	assert_near(m->limiting->utilization, 1);
	assert_string_equal(m->limiting->usage->fullest_port, "p0");
	assert_string_equal(evaluation.report->advice.verdict_code, "link_limited");
	assert_true(warns("uneven_bond"));

	end.links[1].flow.tx_bytes = end.links[2].flow.tx_bytes = end.links->flow.tx_bytes / 2;
	judge("tso");
	assert_near(m->limiting->utilization, 0.5);
	assert_false(warns("uneven_bond"));
}

static void two_wires_of_a_backup_bond_have_twice_its_speed(void **state)
{
	make_bond(0.5, 1);
	what_if.link_speed = 8.0 * (double)end.links->flow.tx_bytes;
	judge("tso");
	assert_near(evaluation.host.measured.limiting->utilization, 0.5);
	assert_false(warns("uneven_bond"));
}

static void a_team_whose_first_port_is_idle_still_decides(void **state)
{
	unsigned int idle = add((struct link_sample){ "eth1" }, 0);
	unsigned int team =
		add((struct link_sample){ "team0", .kind = NETDEV_UPPER, .lower = idle }, 1);

	end.links[0].master = end.links[1].master = team;
	set("eth0", "tso", "on");
	set("eth1", "tso", "on");
	set("team0", "tso", "off");
	assert_string_equal(command("tso"), "ethtool -K team0 tso on");
}

static void a_paravirtual_nics_speed_is_doubted_unless_it_is_given(void **state)
{
	end.links->speed = 16.0 * (double)end.links->flow.tx_bytes;
	what_if.link_speed = NAN;
	judge("tso");
	assert_false(warns("nominal_link_speed"));
	set("eth0", "driver", "vmxnet3");
	judge("tso");
	assert_true(warns("nominal_link_speed"));
	what_if.link_speed = 2 * end.links->speed;
	judge("tso");
	assert_false(warns("nominal_link_speed"));
}

static void the_sum_of_a_recording_keeps_the_ports(void **state)
{
	struct snapshot_sum sum = {};

	make_bond(0.9, 0.5);
	set_ports("tso", "off");
	/* A sum keeps only the states that have names. */
	for_each(info, end.states, LAWS_STATE_TCP_SEND + 1)
		strcpy(info->name, "state");
	snapshot_sum_add(&sum, &start, &end);
	snapshot_sum_finish(&sum);
	snapshot_move(&start, &sum.start);
	snapshot_move(&end, &sum.end);
	snapshot_sum_free(&sum);
	assert_string_equal(command("tso"), "ethtool -K p0 tso on; ethtool -K p1 tso on");
	assert_near(evaluation.host.measured.limiting->usage->tx_skew, 1.8);
}

static void a_vlan_can_turn_tso_off_but_one_that_follows_its_port_is_not_named(void **state)
{
	add((struct link_sample){ "eth0.7", .kind = NETDEV_UPPER, .lower = 2 }, 1);
	add((struct link_sample){ "idle", .kind = NETDEV_UPPER, .lower = 2 }, 0);
	set("eth0", "tso", "on");
	set("idle", "tso", "off");
	set("eth0.7", "tso", "off");
	assert_string_equal(command("tso"), "ethtool -K eth0.7 tso on");
	end.nr_settings = 0;
	set("eth0", "tso", "off");
	set("eth0.7", "tso", "off [requested on]");
	assert_string_equal(command("tso"), "ethtool -K eth0 tso on");
	snapshot_choose_link(&end, "eth0.7");
	assert_string_equal(command("tso"), "ethtool -K eth0 tso on");
}

static void a_tunnel_s_offload_is_a_setting_or_a_purchase_and_counts_once(void **state)
{
	const struct decision *decision = &evaluation.host.advice.decision;
	double freed;

	add((struct link_sample){ "ovl", .kind = NETDEV_UDP_TUNNEL }, 0.95);
	end.stack.packets_out += FRAMES - FRAMES / 20;
	set("eth0", "tso", "on");
	set("eth0", "tx-udp_tnl-segmentation", "off");
	freed = judge("tunnel_offload")->cpus_freed;
	assert_true(freed > 0.8);
	assert_near(decision->free->cpus_freed, freed);
	assert_string_equal(command("tunnel_offload"),
			    "ethtool -K eth0 tso on tx-udp_tnl-segmentation on");
	assert_null(strstr(judge("tunnel_offload")->effect.undo, "tso off"));
	assert_non_null(
		strstr(judge("tunnel_offload")->effect.undo, "tx-udp_tnl-segmentation off"));
	set("eth0", "tx-udp_tnl-segmentation", "off [fixed]");
	expect_purchase("tunnel_offload", "the tunnel ovl");
	set("eth0", "tx-udp_tnl-segmentation", "on");
	assert_int_equal(judge("tunnel_offload")->effect.applicability, ALREADY_IN_USE);
}

static void an_mtu_is_raised_from_the_bottom_up(void **state)
{
	make_bond(0.5, 0.5);
	add((struct link_sample){ "vlan7", .kind = NETDEV_UPPER, .lower = BOND }, 1);
	add((struct link_sample){ "ovl", .kind = NETDEV_UDP_TUNNEL }, 0.95);
	set_ports("mtu", "1500");
	set_ports("maxmtu", "9216");
	set("bond0", "mtu", "1500");
	set("vlan7", "mtu", "1500");
	set("ovl", "mtu", "1450");
	assert_string_equal(
		command("jumbo"),
		"ip link set bond0 mtu 9000; ip link set vlan7 mtu 9000; ip link set ovl mtu 8950");
	assert_string_equal(
		judge("jumbo")->effect.undo,
		"ip link set ovl mtu 1450; ip link set vlan7 mtu 1500; ip link set bond0 mtu 1500");
}

static void a_vf_in_a_pod_is_changed_there(void **state)
{
	add((struct link_sample){ "my pod/net1", .parent = 2 }, 0.5);
	add((struct link_sample){ "netns4/$(x)", .parent = 2 }, 0.5);
	set("eth0", "tso", "off");
	set("my pod/net1", "tso", "off");
	set("netns4/$(x)", "tso", "off");
	set("my pod/net1", "netns", "/run/netns/my pod");
	set("netns4/$(x)", "netns", "/proc/77/ns/net");
	assert_string_equal(command("tso"),
			    "ip netns exec my\\ pod ethtool -K net1 tso on; "
			    "nsenter --net=/proc/77/ns/net ethtool -K \\$\\(x\\) tso on");
	assert_false(warns("closed_namespace"));
}

static void a_port_that_could_not_be_entered_has_unknown_features(void **state)
{
	add((struct link_sample){ "pod/net1", .parent = 2 }, 1);
	set("eth0", "tso", "on");
	assert_int_equal(judge("tso")->effect.applicability, APPLICABILITY_UNKNOWN);
	assert_true(warns("closed_namespace"));
}

static void a_long_list_of_commands_ends_between_two(void **state)
{
	for (int i = 0; i < 60; i++) {
		struct link_sample vf = { .parent = 2 };

		APPEND(vf.name, "vf%d", i);
		add(vf, 1 / 60.0);
		set(vf.name, "tso", "off");
	}
	assert_non_null(strstr(command("tso"), " tso on # and the same for the other devices"));
}

static void traffic_beside_a_hidden_port_is_not_called_local(void **state)
{
	end.links->flow = (struct flow){};
	end.hidden_ports = 1;
	judge("tso");
	assert_near(evaluation.host.measured.wire_share, 1);
	assert_int_equal(evaluation.report->advice.decision.purchase, PURCHASE_UNKNOWN);
	assert_true(warns("hidden_links"));
	assert_false(warns("local_traffic"));
}

static void an_idle_hidden_port_changes_nothing(void **state)
{
	end.hidden_ports = 1;
	judge("tso");
	assert_non_null(evaluation.host.measured.limiting);
	assert_false(warns("hidden_links"));
}

static void the_flags_of_the_traffics_ip_version_decide(void **state)
{
	set("eth0", "tso", "on");
	set("eth0", "tx-tcp6-segmentation", "off");
	set("eth0", "rx-checksum", "on");
	set("eth0", "tx-checksum-ipv4", "on");
	set("eth0", "tx-checksum-ipv6", "off [fixed]");
	expect_in_place("tso");
	expect_in_place("checksum");

	/* IPv6 on loopback says nothing about the link. */
	end.stack.loopback_packets = end.stack.ipv6_packets_out = 9ULL * PACKETS;
	end.stack.packets_out += 9ULL * PACKETS;
	expect_in_place("tso");

	end.stack.ipv6_packets_out = end.stack.packets_out;
	assert_string_equal(command("tso"), "ethtool -K eth0 tso on");
	expect_purchase("checksum", "does not support");
}

static void a_tunnel_needs_its_own_flag(void **state)
{
	add((struct link_sample){ "ovl", .kind = NETDEV_UDP_TUNNEL }, 0.95);
	set("eth0", "tso", "on");
	set("eth0", "tx-gre-segmentation", "off");
	set("eth0", "tx-udp_tnl-segmentation", "off");
	assert_string_equal(command("tso"), "ethtool -K eth0 tso on tx-udp_tnl-segmentation on");
	strcpy(end.settings[2].value, "off [fixed]");
	expect_purchase("tso", "the tunnel ovl");
	sample(LAWS_STATE_TCP_SEND, PART_CHECKSUM, PER_FRAME_OUT, 5);
	set("eth0", "tx-checksum-ip-generic", "on");
	expect_purchase("checksum", "the tunnel ovl");
	strcpy(end.settings[2].value, "on");
	expect_in_place("tso");
	set("ovl", "tx-checksum-ip-generic", "off");
	assert_string_equal(command("tso"), "ethtool -K ovl tx on sg on tso on");
}

static void segment_in_software(enum laws_state state, uint64_t samples)
{
	sample(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, 1000 - samples);
	sample(state, PART_SEGMENTATION, PER_FRAME_OUT, samples);
}

static void a_tunnel_with_udp_checksums_needs_a_second_flag(void **state)
{
	add((struct link_sample){ "ovl", .kind = NETDEV_UDP_TUNNEL }, 0.95);
	set("eth0", "tso", "on");
	set("eth0", "tx-udp_tnl-segmentation", "on");
	set("eth0", "tx-udp_tnl-csum-segmentation", "off");
	expect_in_place("tso");
	segment_in_software(LAWS_STATE_TCP_SEND, 400);
	assert_string_equal(command("tso"),
			    "ethtool -K eth0 tso on tx-udp_tnl-csum-segmentation on");
}

static void the_samples_overrule_a_flag(void **state)
{
	set("eth0", "tso", "on");
	segment_in_software(LAWS_STATE_TCP_SEND, 5);
	expect_in_place("tso");
	assert_false(warns("features_disagree"));

	segment_in_software(LAWS_STATE_TCP_SEND, 400);
	expect_purchase("tso", "the samples show");
	assert_true(warns("features_disagree"));

	/* The same work, in a qdisc. */
	sample(LAWS_STATE_TCP_SEND, PART_SEGMENTATION, PER_FRAME_OUT, 0);
	sample(LAWS_STATE_TCP_SEND, PART_SEGMENTATION, PER_PACKET_OUT, 400);
	expect_purchase("tso", "the samples show");
}

static void the_decision_is_unknown_only_if_it_depends_on_the_flag(void **state)
{
	const struct decision *d;

	set("eth0", "tso", "on");
	segment_in_software(LAWS_STATE_TCP_SEND, 400);
	judge("tso");
	d = &evaluation.report->advice.decision;
	assert_int_equal(d->obstacle, OBSTACLE_DISAGREEMENT);
	what_if.link_speed = 8.0 * (double)end.links->flow.tx_bytes;
	judge("tso");
	assert_int_equal(evaluation.report->advice.decision.obstacle, OBSTACLE_LINK);
	assert_true(warns("features_disagree"));
}

static void tso_is_not_blamed_for_udp_or_an_encrypted_tunnel(void **state)
{
	set("eth0", "tso", "on");
	segment_in_software(LAWS_STATE_UDP_SEND, 400);
	judge("tso");
	assert_false(warns("features_disagree"));

	sample(LAWS_STATE_UDP_SEND, PART_SEGMENTATION, PER_FRAME_OUT, 0);
	segment_in_software(LAWS_STATE_TCP_SEND, 400);
	add((struct link_sample){ "wg0", .kind = NETDEV_ENCRYPTED_TUNNEL }, 0.95);
	assert_int_equal(judge("tso")->effect.applicability, NOT_APPLICABLE);
	assert_false(warns("features_disagree"));
}

/* Turns the sender into a receiver of full frames, without GRO. */
static double gro_gain(const char *mtu)
{
	uint64_t *counter = end.cpus[1].counts.counter;

	end.nr_settings = 0;
	set("eth0", "mtu", mtu);
	set("eth0", "gro", "off");
	end.links->flow = (struct flow){ PAYLOAD + 66ULL * FRAMES, 33ULL * FRAMES, FRAMES,
					 FRAMES / 2 };
	end.stack = (struct stack_counts){ FRAMES, FRAMES / 2, FRAMES / 2 };
	counter[LAWS_C_TCP_TX_BYTES] = counter[LAWS_C_TCP_TX_CALLS] = 0;
	counter[LAWS_C_TCP_RX_BYTES] = PAYLOAD;
	counter[LAWS_C_TCP_RX_CALLS] = PACKETS;
	sample(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, 0);
	sample(LAWS_STATE_TCP_SEND, PART_PROTOCOL, PER_PACKET_IN, 1000);
	return judge("gro")->likely.benefit;
}

static void a_jumbo_mtu_with_ordinary_peers_predicts_as_an_ordinary_one(void **state)
{
	double ordinary = gro_gain("1500");

	assert_true(ordinary > 0.2);
	assert_near(gro_gain("9001"), ordinary);
	assert_int_equal(judge("jumbo")->effect.applicability, NOT_APPLICABLE);
}

static void long_messages_show_any_mss(void **state)
{
	set("eth0", "mtu", "9001");
	for (uint64_t mss = 2000; mss < 9000; mss += 1737) {
		uint64_t segments = PAYLOAD / mss + PACKETS / 2;
		struct shape shape;

		/* This link counts whole packets. */
		end.links->flow.tx_packets = PACKETS;
		end.links->flow.tx_bytes = PAYLOAD + 66ULL * PACKETS;
		end.stack.segments_out = end.stack.data_segments_out = segments;
		judge("tso");
		shape_make(&shape, &evaluation.host.measured);
		assert_float_equal(shape.mss, (double)mss, 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_bonds_ports_decide_and_the_standby_is_named_too),
		TEST(an_idle_standby_does_not_decide),
		TEST(only_the_port_without_tso_has_frames_to_save),
		TEST(the_fullest_port_limits_a_hashed_bond),
		TEST(two_wires_of_a_backup_bond_have_twice_its_speed),
		TEST(a_team_whose_first_port_is_idle_still_decides),
		TEST(a_paravirtual_nics_speed_is_doubted_unless_it_is_given),
		TEST(the_sum_of_a_recording_keeps_the_ports),
		TEST(a_vlan_can_turn_tso_off_but_one_that_follows_its_port_is_not_named),
		TEST(a_tunnel_s_offload_is_a_setting_or_a_purchase_and_counts_once),
		TEST(an_mtu_is_raised_from_the_bottom_up),
		TEST(a_vf_in_a_pod_is_changed_there),
		TEST(a_port_that_could_not_be_entered_has_unknown_features),
		TEST(a_long_list_of_commands_ends_between_two),
		TEST(traffic_beside_a_hidden_port_is_not_called_local),
		TEST(an_idle_hidden_port_changes_nothing),
		TEST(the_flags_of_the_traffics_ip_version_decide),
		TEST(a_tunnel_needs_its_own_flag),
		TEST(a_tunnel_with_udp_checksums_needs_a_second_flag),
		TEST(the_samples_overrule_a_flag),
		TEST(the_decision_is_unknown_only_if_it_depends_on_the_flag),
		TEST(tso_is_not_blamed_for_udp_or_an_encrypted_tunnel),
		TEST(a_jumbo_mtu_with_ordinary_peers_predicts_as_an_ordinary_one),
		TEST(long_messages_show_any_mss),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
