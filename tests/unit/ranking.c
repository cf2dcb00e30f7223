// SPDX-License-Identifier: GPL-2.0-only
#include "sender.h"

static double gain(const char *name)
{
	return judge(name)->likely.benefit;
}

static void a_free_setting_comes_first_with_its_command(void **state)
{
	const struct prediction *tso;

	set("eth0", "tso", "off");
	tso = judge("tso");
	assert_near(tso->likely.benefit, 3 / (2 + LEFT_BY_TSO) - 1);
	assert_near(tso->cpus_freed, 1 - LEFT_BY_TSO);
	assert_true(tso->benefit.low < tso->likely.benefit - 0.02);
	assert_true(tso->benefit.high > tso->likely.benefit + 0.02);
	assert_ptr_equal(tso, predictions_find(&evaluation.report->predicted, PREDICTION_RULE));
	assert_true(tso[1].likely.benefit > tso->likely.benefit);
	assert_string_equal(evaluation.report->advice.try_first, "ethtool -K eth0 tso on");
	assert_non_null(
		strstr(evaluation.report->advice.verdict, "First, at no cost: turn on TSO."));
}

static void what_is_on_or_unknown_is_not_recommended(void **state)
{
	assert_int_equal(judge("tso")->effect.applicability, APPLICABILITY_UNKNOWN);
	assert_unknown(gain("tso"));
	set("eth0", "tso", "on");
	assert_int_equal(judge("tso")->effect.applicability, ALREADY_IN_USE);
	assert_unknown(gain("tso"));
	assert_null(evaluation.report->advice.try_first);
}

static void what_the_nic_lacks_is_a_purchase(void **state)
{
	set("eth0", "tso", "off [fixed]");
	assert_int_equal(judge("tso")->effect.requirement, REQUIRES_PURCHASE);
	assert_string_equal(judge("tso")->effect.command, "");
	assert_null(evaluation.report->advice.try_first);
}

static void the_link_caps_the_gain(void **state)
{
	set("eth0", "tso", "off");
	/* The CPUs allow 4/3 of today's load. */
	what_if.link_speed = 1.6 * 8 * 1514 * FRAMES;
	assert_near(gain("tso"), 1.6 * 3 / 4 - 1);
	assert_near(gain("faster_link"), 0);
	what_if.link_speed = 1.1 * 8 * 1514 * FRAMES;
	assert_near(gain("tso"), 0);
	assert_near(judge("tso")->benefit.high, 0);
	assert_near(gain("more_cpus"), 0);
	assert_near(gain("faster_link"), 4 / 3.3 - 1);
}

static void jumbo_frames_shrink_the_driver_s_work(void **state)
{
	set("eth0", "mtu", "1500");
	assert_near(gain("jumbo"),
		    3 / (2 + driver_left(FRAMES, PAYLOAD / 8948.0 + PACKETS / 2.0, 32768)) - 1);
	/* With TSO the link still counts the wire's frames, but the driver never saw them. */
	set("eth0", "tso", "on");
	assert_near(gain("jumbo"), 0);
	assert_true(judge("jumbo")->effect.link_gain > 0.03);
}

static void gro_leaves_the_receive_buffers_of_jumbo_frames(void **state)
{
	set("eth0", "mtu", "9000");
	set("eth0", "gro", "off");
	end.links->flow.rx_bytes = 9014 * end.links->flow.rx_packets;
	end.stack.acks_in = 0;
	assert_true(judge("gro")->effect.left[PART_PROTOCOL][PER_PACKET_IN] < 1);
	assert_near(judge("gro")->effect.left[PART_DRIVER][PER_BUFFER_IN], 1);
}

static void calibration_can_make_sendfile_slower(void **state)
{
	double driver = driver_left(FRAMES, FRAMES, 4096);

	assert_int_equal(judge("sendfile")->effect.applicability, NOT_APPLICABLE);
	read_files();
	/* Both copies go, and a frame for each header comes. Then 25,000 calls of 4 us, or 120. */
	end.calibration.sendfile_call = 4000;
	assert_near(judge("sendfile")->cpus_freed, 3 - driver - 1 / 40.0 - 0.1);
	end.calibration.sendfile_call = 120000;
	assert_near(judge("sendfile")->cpus_freed, 3 - driver - 1 / 40.0 - 3);
	assert_true(judge("sendfile")->benefit.high < 0);
	assert_non_null(strstr(printed, "costs 1.1"));
}

static void compression_makes_sendfile_useless(void **state)
{
	read_files();
	sample(LAWS_STATE_APP, PART_COMPRESSION, PER_UNKNOWN, 9000);
	assert_int_equal(judge("sendfile")->effect.applicability, NOT_APPLICABLE);
}

static void without_samples_nothing_is_ranked(void **state)
{
	sample(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, 20);
	sample(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, 20);
	assert_non_null(judge("tso"));
	sample(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, 20);
	assert_null(judge("tso"));
	assert_true(has_warning(&evaluation.report->advice.warnings, "few_samples"));
	end.sampling = SAMPLING_DENIED;
	assert_null(judge("tso"));
	assert_true(has_warning(&evaluation.report->advice.warnings, "no_samples"));
	assert_near(evaluation.report->measured.gamma, 0.5);
}

static void time_that_samples_missed_is_unclassified(void **state)
{
	sample(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, 0);
	sample(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, 2000);
	judge("tso");
	assert_float_equal(
		breakdown_part(&evaluation.report->measured.breakdown, PART_UNCLASSIFIED) /
			evaluation.report->measured.o,
		0.5, 0.03);
	assert_true(has_warning(&evaluation.report->advice.warnings, "unclassified"));
}

static void sample_subpart(enum work_part part, enum work_unit unit, enum work_subpart subpart,
			   uint64_t count)
{
	*sample_count_of(&end.samples, &end.nr_samples,
			 (struct work){ LAWS_STATE_TCP_SEND, part, unit, subpart }) = count;
}

static void subparts_are_shown_apart_and_scale_with_their_parts(void **state)
{
	const struct measurements *m = &evaluation.host.measured;
	double before;

	set("eth0", "tso", "off");
	before = gain("tso");
	assert_unknown(breakdown_subpart(&m->breakdown, SUBPART_IOMMU));

	sample(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, 0);
	sample(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, 0);
	sample_subpart(PART_COPY, PER_SEND, SUBPART_NONE, 750);
	sample_subpart(PART_COPY, PER_SEND, SUBPART_LOCKS, 250);
	sample_subpart(PART_DRIVER, PER_FRAME_OUT, SUBPART_NONE, 250);
	sample_subpart(PART_DRIVER, PER_FRAME_OUT, SUBPART_LOCKS, 250);
	sample_subpart(PART_DRIVER, PER_FRAME_OUT, SUBPART_ZEROING, 500);
	assert_near(gain("tso"), before);

	sample_subpart(PART_DRIVER, PER_FRAME_OUT, SUBPART_ZEROING, 0);
	sample_subpart(PART_DRIVER, PER_FRAME_OUT, SUBPART_IOMMU, 500);
	judge("tso");
	assert_near(breakdown_subpart(&m->breakdown, SUBPART_IOMMU) / m->o, 0.25);
	assert_near(breakdown_subpart(&m->breakdown, SUBPART_LOCKS) / m->o, 0.25);
	assert_near(breakdown_subpart(&m->breakdown, SUBPART_ZEROING), 0);
	assert_near(breakdown_part(&m->breakdown, PART_COPY) / m->o, 0.375);
	assert_near(breakdown_part(&m->breakdown, PART_DRIVER) / m->o, 0.125);
	assert_non_null(strstr(printed, "IOMMU 25%"));
}

static void tls_is_unknown_where_code_without_symbols_could_hide_it(void **state)
{
	set("eth0", "tls-hw-tx-offload", "off [fixed]");
	sample(LAWS_STATE_APP, PART_OPAQUE_CODE, PER_UNKNOWN, 30);
	assert_int_equal(judge("tls")->effect.applicability, NOT_APPLICABLE);
	sample(LAWS_STATE_APP, PART_OPAQUE_CODE, PER_UNKNOWN, 500);
	assert_int_equal(judge("tls")->effect.applicability, APPLICABILITY_UNKNOWN);
	assert_unknown(breakdown_part(&evaluation.host.measured.breakdown, PART_TLS_LIBRARY));
	assert_int_equal(judge("sendfile")->effect.applicability, NOT_APPLICABLE);
}

static void neither_interrupt_entry_nor_self_time_makes_other_work_unclassified(void **state)
{
	const struct measurements *m = &evaluation.host.measured;

	end.states[LAWS_STATE_NET_IRQ].class = LAWS_CLASS_OVERHEAD;
	sample(LAWS_STATE_TCP_SEND, PART_COPY, PER_SEND, 0);
	sample(LAWS_STATE_TCP_SEND, PART_DRIVER, PER_FRAME_OUT, 0);
	sample_subpart(PART_COPY, PER_SEND, SUBPART_NONE, 2000);
	*sample_count_of(&end.samples, &end.nr_samples,
			 (struct work){ LAWS_STATE_NET_IRQ, PART_DRIVER, PER_INTERRUPT,
					SUBPART_NONE }) = 600;
	judge("tso");
	assert_near(breakdown_part(&m->breakdown, PART_UNCLASSIFIED), 0);

	/* Half of the application time is laws's own, but its clock says nine tenths. */
	end.cpus[0].counts.state[LAWS_STATE_APP].self = 9 * NS_PER_S / 10;
	sample(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, 500);
	sample(LAWS_STATE_APP, PART_MEASURING, PER_UNKNOWN, 500);
	judge("tso");
	assert_near(breakdown_part(&m->breakdown, PART_UNCLASSIFIED), 0);

	sample_subpart(PART_COPY, PER_SEND, SUBPART_NONE, 1000);
	sample(LAWS_STATE_APP, PART_UNCLASSIFIED, PER_UNKNOWN, 1500);
	judge("tso");
	assert_float_equal(breakdown_part(&m->breakdown, PART_UNCLASSIFIED) / m->o, 0.5, 0.03);
}

static void some_cpus_do_not_inherit_the_others_tls(void **state)
{
	const struct breakdown *b = &evaluation.host.measured.breakdown;

	set("eth0", "tls-hw-tx-offload", "off [fixed]");
	end.cpus[3].counts.state[LAWS_STATE_IDLE].all = 0;
	end.cpus[3].counts.state[LAWS_STATE_APP].all = NS_PER_S;
	sample(LAWS_STATE_APP, PART_TLS_LIBRARY, PER_UNKNOWN, 1000);
	assert_true(judge("tls")->cpus_freed > 0.5);
	assert_false(has_warning(&evaluation.report->advice.warnings, "unknown_parts"));

	assert_null(parse_cpu_list("0-2", &chosen));
	assert_int_equal(judge("tls")->effect.applicability, APPLICABILITY_UNKNOWN);
	assert_unknown(breakdown_part(b, PART_TLS_LIBRARY));
	assert_true(has_warning(&evaluation.report->advice.warnings, "unknown_parts"));
	/* What nobody on the host does, these CPUs do not do either. */
	assert_near(breakdown_part(b, PART_FILE_COPY), 0);
	assert_int_equal(judge("sendfile")->effect.applicability, NOT_APPLICABLE);
}

static void a_link_s_name_stays_one_word(void **state)
{
	strcpy(start.links->name, "a;$(b)\033");
	memcpy(end.links->name, start.links->name, sizeof(end.links->name));
	set(end.links->name, "tso", "off");
	assert_string_equal(judge("tso")->effect.command, "ethtool -K a\\;\\$\\(b\\)\\\033 tso on");
}

static void names_are_found_as_people_type_them(void **state)
{
	assert_string_equal(catalogue_find(" HW-GRO")->name, "hw_gro");
	assert_string_equal(catalogue_find("Zero-copy send")->name, "zerocopy_send");
	assert_string_equal(catalogue_find("BIGTCP")->name, "big_tcp");
	assert_null(catalogue_find("ts"));
	assert_null(catalogue_find(""));
}

static void any_mix_gives_ordered_ranges(void **state)
{
	static const char *const features[] = { "tso", "gro", "rx-gro-hw", "rx-checksum",
						"tls-hw-tx-offload" };
	unsigned short seed[3] = { 7 };
	size_t judged = 0, nr_rules = 0;

	while (catalogue[nr_rules].name)
		nr_rules++;
	for (int round = 0; round < 300; round++) {
		tear_down(state);
		set_up(state);
		set("eth0", "mtu", "1500");
		for (size_t i = 0; i < ARRAY_SIZE(features); i++)
			set("eth0", features[i], nrand48(seed) % 2 ? "on" : "off");
		for (int i = 0; i < 20; i++)
			sample(i % 4 ? LAWS_STATE_TCP_SEND : LAWS_STATE_APP,
			       nrand48(seed) % NR_PARTS, nrand48(seed) % NR_UNITS,
			       nrand48(seed) % 500);
		end.links->flow.rx_bytes *= 1 + nrand48(seed) % 900;
		end.stack.acks_in = nrand48(seed) % PACKETS;
		end.has_stack = nrand48(seed) % 4;
		judge(catalogue[round % nr_rules].name);
		for (size_t i = 0; i < evaluation.report->predicted.count; i++) {
			const struct prediction *change = &evaluation.report->predicted.list[i];
			double likely = change->likely.benefit;

			if (!change->rule || change->effect.applicability)
				continue;
			assert_true(change->benefit.low > -1 && change->benefit.low <= likely);
			assert_true(likely <= change->benefit.high &&
				    isfinite(change->benefit.high));
			assert_true(change->cpus_freed_range.high <= 3);
			judged++;
		}
	}
	assert_true(judged > 2000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_free_setting_comes_first_with_its_command),
		TEST(what_is_on_or_unknown_is_not_recommended),
		TEST(what_the_nic_lacks_is_a_purchase),
		TEST(the_link_caps_the_gain),
		TEST(jumbo_frames_shrink_the_driver_s_work),
		TEST(gro_leaves_the_receive_buffers_of_jumbo_frames),
		TEST(calibration_can_make_sendfile_slower),
		TEST(compression_makes_sendfile_useless),
		TEST(without_samples_nothing_is_ranked),
		TEST(time_that_samples_missed_is_unclassified),
		TEST(subparts_are_shown_apart_and_scale_with_their_parts),
		TEST(tls_is_unknown_where_code_without_symbols_could_hide_it),
		TEST(neither_interrupt_entry_nor_self_time_makes_other_work_unclassified),
		TEST(some_cpus_do_not_inherit_the_others_tls),
		TEST(a_link_s_name_stays_one_word),
		TEST(names_are_found_as_people_type_them),
		TEST(any_mix_gives_ordered_ranges),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
